/* The input is an Arrow stream or file. It goes to a pipeline with each kind of column. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char type[] = "application/vnd.apache.arrow.stream";
    fuzz_load_table_pipelines();
    fuzz_post("/v1/pipelines/lenient\n", fuzz_input(data, size), type);
    fuzz_post("/v1/pipelines/rows?errors=skip&layout=records&keep=key,user\n", fuzz_input(data, size), type);
    fuzz_post("/v1/pipelines/rows?errors=skip&keep=key,user\n", fuzz_input(data, size), type);
    fuzz_post("/v1/pipelines/rows?errors=skip&keep=user.age\n", fuzz_input(data, size), type);
    return 0;
}
