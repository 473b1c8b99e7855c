/* Runs one operator with no request around it, so that its text ends where the fuzzer's input does, and a read past the
 * end shows. */
#pragma once

#include "core/ops/registry.h"
#include "core/pipeline/pipeline.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static inline td_value fuzz_text_value(const char *name, td_string *text) {
    return (td_value){.name = td_str(name), .tensor = {.dtype = TD_STRING, .data = text}};
}

/* Aborts unless it succeeds or refuses, keeps UTF-8 text UTF-8, and gives all memory back. */
static inline void fuzz_operator(const char *name, td_string text, td_values args) {
    td_memory *memory = &fuzz_service()->memory;
    td_arena arena = td_arena_make(memory, 16 << 20);
    td_value x = fuzz_text_value("x", &text);
    td_values outputs;
    td_error err = {0};
    td_status status =
        td_run_op(td_ops[td_op_position(td_str(name))], (td_values){&x, 1}, args, &outputs, &arena, &err);
    if (status == TD_OK && outputs.items->tensor.dtype == TD_STRING &&
        !td_is_utf8(*(const td_string *)outputs.items->tensor.data) && td_is_utf8(text))
        abort();
    td_arena_release(&arena);
    if ((status != TD_OK && !td_is_refusal(status)) || atomic_load(&memory->in_use)) abort();
}
