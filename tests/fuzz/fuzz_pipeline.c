/* The input is a pipeline file, a NUL, and a request to it. */
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

/* The same body to the route of a step's values. Its size picks the step and the row. */
static void inspect(td_string request) {
    td_split(&request, '\n');
    if (!request.bytes) return;
    char *input;
    int size = asprintf(&input, "/v1/pipelines/p/values?step=%zu&row=%zu\n%.*s", request.size % 23, request.size % 2,
                        (int)request.size, request.bytes);
    if (size < 0) abort();
    fuzz_request("POST", (td_string){input, (size_t)size}, TD_HEADER_CONTENT_TYPE, td_str(TD_JSON_TYPE));
    free(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    td_string request = fuzz_input(data, size), text = td_split(&request, '\0');
    FILE *file = fopen("p.json", "w"); /* scripts/fuzz gives each target a folder of its own */
    if (!file || fwrite(text.bytes, 1, text.size, file) != text.size || fclose(file)) abort();
    fuzz_service()->reveals_constants = size % 2;
    td_error err;
    if (td_service_swap_pipelines(fuzz_service(), ".", &err) != TD_OK) return 0;
    fuzz_request("GET", td_str("/v1/pipelines/p"), TD_HEADER_ACCEPT, (td_string){0});
    fuzz_request("GET", td_str("/v2/models/p/config"), TD_HEADER_ACCEPT, (td_string){0});
    fuzz_request("GET", td_str("/v1/pipelines/p/steps"), TD_HEADER_ACCEPT, (td_string){0});
    if (!request.bytes) return 0;
    fuzz_request("POST", request, TD_HEADER_CONTENT_TYPE, td_str(TD_JSON_TYPE));
    inspect(request);
    return 0;
}
