/* An input is three lines: a zone, a format and a text. An empty zone or format is left out. */
#include "tests/fuzz/operator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    td_string text = fuzz_input(data, size), zone = td_split(&text, '\n');
    if (!text.bytes) return 0;
    td_string format = td_split(&text, '\n'), unit = td_str(size % 2 ? "s" : "ns");
    if (!text.bytes) return 0;

    td_value args[3] = {fuzz_text_value("unit", &unit)};
    size_t arg_count = 1;
    if (zone.size) args[arg_count++] = fuzz_text_value("timezone", &zone);
    if (format.size) args[arg_count++] = fuzz_text_value("format", &format);
    fuzz_operator("ParseTime", text, (td_values){args, arg_count});
    return 0;
}
