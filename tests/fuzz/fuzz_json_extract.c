/* An input is a line with a pointer, and then a document. */
#include "tests/fuzz/operator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    td_string document = fuzz_input(data, size), pointer = td_split(&document, '\n');
    if (!document.bytes) return 0;
    static const char *const dtypes[] = {"string", "int64", "uint8", "float32", "bool"};
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        td_string dtype = td_str(dtypes[i]);
        td_value args[] = {fuzz_text_value("pointer", &pointer), fuzz_text_value("dtype", &dtype)};
        fuzz_operator("JsonExtract", document, (td_values){args, 2});
    }
    return 0;
}
