#include "api/run/query.h"

#include "core/base/names.h"

static td_status read_layout(td_job *job, td_string text) {
    static const char *const layouts[] = {"nested", "flat", NULL};
    int layout = td_name_index(text, layouts);
    job->flat = layout == 1;
    if (layout >= 0) return TD_OK;
    return td_fail(job->err, TD_ERR_ARG, NULL, "layout must be nested or flat, not %s", td_quote(text).text);
}

td_status td_query_decode(td_job *job) {
    const td_request *request = &job->exchange->request;
    bool has_layout = false;
    for (size_t i = 0; i < request->query_count; i++) {
        td_pair pair = request->query[i];
        if (!pair.value.bytes) pair.value = td_str("");
        if (!pair.key.size && !pair.value.size) continue; /* a stray & */
        if (td_string_is(pair.key, "layout")) {
            if (has_layout) return td_fail(job->err, TD_ERR_ARG, NULL, "layout is given twice");
            has_layout = true;
            TD_TRY(read_layout(job, pair.value));
        } else if (td_string_is(pair.key, "op") || td_string_is(pair.key, "args")) {
            TD_TRY(td_job_read_field_text(job, (td_field)td_name_index(pair.key, td_field_names), pair.value));
        } else {
            TD_TRY(td_job_add_text_arg(job, &(td_place){&td_place_args, pair.key, 0}, pair.value));
        }
    }
    return TD_OK;
}
