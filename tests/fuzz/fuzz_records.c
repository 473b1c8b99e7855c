/* Each input goes as JSON and as JSON Lines to pipelines with nested paths: "strict", and "lax" with extra fields.
 * Its body also goes to "rows", which is row-wise, and so can skip bad records. */
#include "core/job/pieces.h"
#include "tests/fuzz/pieces.h"

#include <stdio.h>
#include <stdlib.h>

static const char members[] =
    "\"format\":1,\"steps\":[],\"outputs\":[\"age\",\"city\",\"ids\",\"tags\",\"first\",\"points\",\"any\",\"flag\"],"
    "\"inputs\":{"
    "\"age\":{\"dtype\":\"float32\",\"from\":\"/user/age\",\"shape\":[-1],\"missing\":[-999,\"?\"]},"
    "\"city\":{\"dtype\":\"string\",\"from\":\"/user/home/city\",\"default\":\"\",\"missing\":[\"?\"]},"
    "\"ids\":{\"dtype\":\"int64\",\"from\":\"/events/*/id\",\"default\":[],\"item_default\":0},"
    "\"tags\":{\"dtype\":\"string\",\"from\":\"/events/*/id\",\"default\":[\"a\"],\"item_default\":\"\"},"
    "\"first\":{\"dtype\":\"uint8\",\"from\":\"/events/0/id\",\"default\":0},"
    "\"points\":{\"dtype\":\"float64\",\"from\":\"/events/*/at\",\"shape\":[-1,-1,2],\"default\":[]},"
    "\"any\":{\"dtype\":\"float16\",\"ragged\":true,\"default\":[]},"
    "\"flag\":{\"dtype\":\"bool\",\"default\":false}}";

/* scripts/fuzz gives each target a folder of its own. */
static void write_pipeline(const char *path, const char *more_members) {
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "{%s%s}", members, more_members) < 0 || fclose(file)) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool is_loaded;
    if (!is_loaded) {
        write_pipeline("strict.json", "");
        write_pipeline("lax.json", ",\"extra_fields\":\"ignore\"");
        write_pipeline("rows.json", ",\"row_wise\":true");
        if (td_service_swap_pipelines(fuzz_service(), ".", &(td_error){0}) != TD_OK) abort();
        is_loaded = true;
    }
    fuzz_request("POST", fuzz_input(data, size), TD_HEADER_CONTENT_TYPE, td_str(TD_JSON_TYPE));
    fuzz_request("POST", fuzz_input(data, size), TD_HEADER_CONTENT_TYPE, td_str("application/x-ndjson"));

    td_string body = fuzz_input(data, size);
    td_split(&body, '\n');
    if (!body.bytes) return 0;
    fuzz_post("/v1/pipelines/rows\n", body, TD_JSON_TYPE);
    fuzz_post("/v1/pipelines/rows?errors=skip\n", body, TD_JSON_TYPE);
    fuzz_post("/v1/pipelines/rows?errors=skip&layout=records\n", body, "application/x-ndjson");
    fuzz_pieces("rows", body, TD_JSON_LINES);
    return 0;
}
