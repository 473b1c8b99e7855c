/* The whole input is the path and query, so every mutation lands there. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const values[] = {"[[1,2],[3,4]]", "[[0.5],[],[2,3]]", "[\"a b\",\"7\"]"};
    char text[1024];
    for (size_t i = 0; i < 3 && size < sizeof text / 2; i++) {
        char *end = stpcpy(stpcpy(stpcpy(mempcpy(text, data, size), "\n{\"inputs\":["), values[i]), "]}");
        fuzz_request("POST", td_span(text, end), TD_HEADER_CONTENT_TYPE, td_str(TD_JSON_TYPE));
    }
    return 0;
}
