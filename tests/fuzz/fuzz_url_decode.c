/* An input is the text, which need not be UTF-8. */
#include "tests/fuzz/operator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t yes = 1;
    td_value plus = {.name = td_str("plus"), .tensor = {.dtype = TD_BOOL, .data = &yes}};
    for (size_t count = 0; count < 2; count++)
        fuzz_operator("UrlDecode", fuzz_input(data, size), (td_values){&plus, count});
    return 0;
}
