#include "core/embed/include/tensord.h"

#include "core/describe/failure.h"
#include "core/embed/keep.h"
#include "core/rows/arrow/read.h"

#include <stdio.h>
#include <stdlib.h>

/* A tensord_pipeline is a td_loaded, under a name that callers cannot look into. */
static const td_loaded *loaded_of(const tensord_pipeline *pipeline) {
    return (const td_loaded *)pipeline;
}

/* Callers allocate this struct, so a program that was compiled against an earlier header relies on its layout. */
_Static_assert(offsetof(tensord_error, code) == 1024 && sizeof(tensord_error) == 1320, "tensord_error keeps its ABI");

static void report(const td_error *err, tensord_error *error) {
    if (!error) return;
    (void)snprintf(error->message, sizeof error->message, "%s", td_error_message(err).text);
    (void)snprintf(error->code, sizeof error->code, "%s", td_failure_name(td_failure(err)));
    (void)snprintf(error->place, sizeof error->place, "%s", err->at);
    td_utf8_repair(error->message);
    td_utf8_repair(error->place);
    error->record = err->record;
    error->step = err->step;
    error->line = err->line;
}

const char *tensord_version(void) {
    return TD_VERSION;
}

tensord_pipeline *tensord_load(const char *path, tensord_error *error) {
    td_loaded *loaded = NULL;
    td_error err = {0};
    if (td_loaded_from_path(path, &loaded, &err) == TD_OK) return (tensord_pipeline *)loaded;
    report(&err, error);
    return NULL;
}

static td_status load_files(const tensord_file *files, size_t count, td_loaded **loaded, td_error *err) {
    if (count == 0) return td_fail(err, TD_ERR_ARG, NULL, "no files are given; the first must be NAME.json");
    td_named_file *named = calloc(count, sizeof *named);
    if (!named) return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory left for %zu files", count);
    for (size_t i = 0; i < count; i++)
        named[i] = (td_named_file){td_str(files[i].name), {files[i].size ? files[i].data : "", files[i].size}};
    td_status status = td_loaded_from_files(named, count, loaded, err);
    free(named);
    return status;
}

tensord_pipeline *tensord_load_files(const tensord_file *files, size_t count, tensord_error *error) {
    td_loaded *loaded = NULL;
    td_error err = {0};
    if (load_files(files, count, &loaded, &err) == TD_OK) return (tensord_pipeline *)loaded;
    report(&err, error);
    return NULL;
}

void tensord_free(tensord_pipeline *pipeline) {
    td_loaded_release((td_loaded *)pipeline);
}

const char *tensord_pipeline_version(const tensord_pipeline *pipeline) {
    return td_loaded_stored(loaded_of(pipeline))->version;
}

const char *tensord_describe(const tensord_pipeline *pipeline) {
    return td_loaded_description(loaded_of(pipeline)).bytes;
}

static bool caller_wants_stop(void *context) {
    const tensord_run_options *options = context;
    return options->should_stop(options->context) != 0;
}

static td_status run_batch(td_run *run, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                           unsigned flags) {
    unsigned unknown = flags & ~(unsigned)TENSORD_IGNORE_EXTRA_COLUMNS;
    if (unknown) return td_fail(&run->err, TD_ERR_ARG, NULL, "libtensord %s has no flag %#x", TD_VERSION, unknown);
    run->job.inputs.options.ignores_extra_fields = flags & TENSORD_IGNORE_EXTRA_COLUMNS;
    TD_TRY(td_read_arrow(&run->job.inputs, schema, batch));
    return td_run_execute(run);
}

int tensord_run(const tensord_pipeline *pipeline, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                const tensord_run_options *options, struct ArrowSchema *result_schema, struct ArrowArray *result,
                tensord_error *error) {
    tensord_run_options chosen = options ? *options : (tensord_run_options){0};
    *result_schema = (struct ArrowSchema){0};
    *result = (struct ArrowArray){0};
    td_run run;
    td_run_start(&run, loaded_of(pipeline), chosen.should_stop ? caller_wants_stop : NULL, &chosen);
    td_status status = run_batch(&run, schema, batch, chosen.flags);
    if (status == TD_OK) status = td_run_to_arrow(&run, result_schema, result);
    if (td_run_explain(&run, status) != TD_OK) report(&run.err, error);
    td_run_end(&run);
    return status == TD_OK ? 0 : -1;
}
