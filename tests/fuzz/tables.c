#include "tests/fuzz/tables.h"

#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

#define INPUTS_AND_OUTPUTS                                                                                             \
    "\"format\":1,\"steps\":[],\"outputs\":[\"f\",\"d\",\"i\",\"b\",\"s\",\"tags\",\"pair\",\"age\",\"ids\",\"any\"]," \
    "\"inputs\":{"                                                                                                     \
    "\"f\":{\"dtype\":\"float32\",\"shape\":[-1],\"default\":1},"                                                      \
    "\"d\":{\"dtype\":\"float64\",\"shape\":[-1],\"default\":1},"                                                      \
    "\"i\":{\"dtype\":\"int16\",\"shape\":[-1],\"default\":1,\"missing\":[-9,\"?\"]},"                                 \
    "\"b\":{\"dtype\":\"bool\",\"shape\":[-1],\"default\":true},"                                                      \
    "\"s\":{\"dtype\":\"string\",\"shape\":[-1],\"default\":\"x\"},"                                                   \
    "\"tags\":{\"dtype\":\"string\",\"ragged\":true,\"default\":[]},"                                                  \
    "\"pair\":{\"dtype\":\"float32\",\"shape\":[-1,2],\"default\":[0,0]},"                                             \
    "\"age\":{\"dtype\":\"int64\",\"shape\":[-1],\"default\":1,\"from\":\"/user/age\"},"                               \
    "\"ids\":{\"dtype\":\"int64\",\"ragged\":true,\"default\":[],\"from\":\"/events/*/id\"},"                          \
    "\"any\":{\"dtype\":\"int64\",\"default\":1}}"

/* scripts/fuzz gives each target a folder of its own. */
static void write_file(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    if (!file || fputs(text, file) < 0 || fclose(file)) abort();
}

void fuzz_load_table_pipelines(void) {
    static bool is_loaded;
    if (is_loaded) return;
    is_loaded = true;
    write_file("strict.json", "{" INPUTS_AND_OUTPUTS "}");
    write_file("lenient.json", "{\"extra_fields\":\"ignore\"," INPUTS_AND_OUTPUTS "}");
    write_file("rows.json", "{\"row_wise\":true," INPUTS_AND_OUTPUTS "}");
    if (td_service_swap_pipelines(fuzz_service(), ".", &(td_error){0}) != TD_OK) abort();
}
