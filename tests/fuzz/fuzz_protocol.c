/* The input starts with a line for Inference-Header-Content-Length; an empty one leaves the header out. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    td_string input = fuzz_input(data, size), length = td_split(&input, '\n');
    if (input.bytes) fuzz_request("POST", input, TD_HEADER_INFERENCE_LENGTH, length.size ? length : (td_string){0});
    return 0;
}
