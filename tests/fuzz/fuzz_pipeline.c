/* The input is a pipeline file, a NUL, and a request to it. */
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    td_string request = fuzz_input(data, size), text = td_split(&request, '\0');
    FILE *file = fopen("p.json", "w"); /* scripts/fuzz gives each target a folder of its own */
    if (!file || fwrite(text.bytes, 1, text.size, file) != text.size || fclose(file)) abort();
    td_error err;
    if (td_service_load_pipelines(fuzz_service(), ".", &err) != TD_OK) return 0;
    fuzz_request("GET", td_str("/v1/pipelines/p"), TD_HEADER_ACCEPT, (td_string){0});
    fuzz_request("GET", td_str("/v2/models/p/config"), TD_HEADER_ACCEPT, (td_string){0});
    if (request.bytes) fuzz_request("POST", request, TD_HEADER_CONTENT_TYPE, td_str(TD_JSON_TYPE));
    return 0;
}
