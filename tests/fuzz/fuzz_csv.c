/* The input is a CSV body. It goes to a pipeline with each kind of column, as CSV or as TSV. */
#include "tests/fuzz/pieces.h"
#include "tests/fuzz/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_load_table_pipelines();
    fuzz_post("/v1/pipelines/strict\n", fuzz_input(data, size), "text/csv");
    fuzz_post("/v1/pipelines/lenient\n", fuzz_input(data, size), "text/tab-separated-values");
    fuzz_post("/v1/pipelines/rows?errors=skip\n", fuzz_input(data, size), "text/csv");
    fuzz_pieces("rows", fuzz_input(data, size), ',');
    return 0;
}
