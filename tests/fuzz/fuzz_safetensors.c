#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_request("POST", fuzz_input(data, size), TD_HEADER_CONTENT_TYPE, td_str("application/x-safetensors"));
    return 0;
}
