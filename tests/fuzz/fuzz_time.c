/* An input is three lines: a zone, a format and a text. An empty zone or format is left out. The text ends where the
 * input does, so that a read past its end shows. */
#include "core/ops/registry.h"
#include "core/pipeline/pipeline.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static td_value text_value(const char *name, td_string *text) {
    return (td_value){.name = td_str(name), .tensor = {.dtype = TD_STRING, .data = text}};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    td_string text = fuzz_input(data, size), zone = td_split(&text, '\n');
    if (!text.bytes) return 0;
    td_string format = td_split(&text, '\n'), unit = td_str(size % 2 ? "s" : "ns");
    if (!text.bytes) return 0;

    td_value x = text_value("x", &text), args[3] = {text_value("unit", &unit)};
    size_t arg_count = 1;
    if (zone.size) args[arg_count++] = text_value("timezone", &zone);
    if (format.size) args[arg_count++] = text_value("format", &format);

    td_memory *memory = &fuzz_service()->memory;
    td_arena arena = td_arena_make(memory, 1 << 20);
    td_values outputs;
    td_error err = {0};
    td_status status = td_run_op(td_ops[td_op_position(td_str("ParseTime"))], (td_values){&x, 1},
                                 (td_values){args, arg_count}, &outputs, &arena, &err);
    td_arena_release(&arena);
    if ((status != TD_OK && !td_is_refusal(status)) || atomic_load(&memory->in_use)) abort();
    return 0;
}
