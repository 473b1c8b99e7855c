#include "core/embed/loaded.h"

#include "core/describe/pipeline_description.h"
#include "core/embed/process.h"
#include "core/io/file.h"
#include "core/io/json/tensor_write.h"
#include "core/load/load.h"
#include "core/pipeline/narrowing.h"

#include <limits.h>
#include <stdlib.h>

struct td_loaded {
    td_arena arena;
    td_stored stored;
    td_string description;
};

static td_status describe(td_loaded *loaded, td_error *err) {
    const td_warnings *warnings = &loaded->stored.warnings;
    td_output out = {.arena = &loaded->arena, .err = err};
    td_output_text(&out, "{");
    td_write_pipeline_members(&out, &loaded->stored);
    td_output_text(&out, ",\"warnings\":[");
    for (size_t i = 0; i < warnings->count; i++) {
        if (i) td_output_text(&out, ",");
        td_json_write_string(&out, td_str(warnings->items[i]));
    }
    td_output_text(&out, "]}");
    TD_TRY(td_output_finish(&out));

    TD_NEW(char, text, td_output_size(&out) + 1, &loaded->arena, err);
    loaded->description = (td_string){text, td_output_size(&out)};
    td_output_join(&out, text);
    return TD_OK;
}

static td_status fill(td_loaded *loaded, const td_folder *folder, td_string file_name, td_error *err) {
    if (!td_has_extension(file_name, ".json") || !td_is_utf8(file_name))
        return td_fail(err, TD_ERR_ARG, NULL, "a pipeline's file is called NAME.json, in UTF-8");
    TD_NEW(char, terminated, file_name.size + 1, &loaded->arena, err);
    memcpy(terminated, file_name.bytes, file_name.size);
    TD_TRY(td_load_pipeline(&loaded->stored, folder, terminated, &loaded->arena, err));
    return describe(loaded, err);
}

static td_status load(const td_folder *folder, td_string file_name, td_loaded **out, td_error *err) {
    td_loaded *loaded = malloc(sizeof *loaded);
    if (!loaded) return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory for a pipeline");
    *loaded = (td_loaded){.arena = td_process_pipeline_arena()};
    if (fill(loaded, folder, file_name, err) != TD_OK) {
        td_loaded_release(loaded);
        return td_failure(err);
    }
    *out = loaded;
    return TD_OK;
}

td_status td_loaded_from_path(const char *path, td_loaded **out, td_error *err) {
    *out = NULL;
    /* A link stands for the file that it leads to, beside which the constants lie. */
    char real[PATH_MAX];
    if (!realpath(path, real)) return td_fail_to_read(path, err);
    char *slash = strrchr(real, '/');
    *slash = '\0';
    td_folder folder = {.path = slash == real ? "/" : real};
    if (load(&folder, td_str(slash + 1), out, err) == TD_OK) return TD_OK;
    return td_error_within(err, "%s", path);
}

td_status td_loaded_from_files(const td_named_file *files, size_t count, td_loaded **out, td_error *err) {
    *out = NULL;
    if (count == 0) return td_fail(err, TD_ERR_ARG, NULL, "no file was given: the first is the pipeline, NAME.json");
    if (load(&(td_folder){.files = files, .file_count = count}, files[0].name, out, err) == TD_OK) return TD_OK;
    return td_error_within(err, "%s", td_excerpt(files[0].name).text);
}

td_status td_loaded_narrow(const td_loaded *whole, const td_string *labels, size_t count, td_loaded **out,
                           td_error *err) {
    td_loaded *loaded = *out = malloc(sizeof *loaded);
    if (!loaded) return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory for a pipeline");
    *loaded = (td_loaded){td_process_pipeline_arena(), whole->stored};
    if (td_pipeline_narrow(&loaded->stored.pipeline, labels, count, &loaded->arena, err) == TD_OK &&
        describe(loaded, err) == TD_OK)
        return TD_OK;
    td_loaded_release(loaded);
    *out = NULL;
    return td_failure(err);
}

const td_stored *td_loaded_stored(const td_loaded *loaded) {
    return &loaded->stored;
}

td_string td_loaded_description(const td_loaded *loaded) {
    return loaded->description;
}

void td_loaded_release(td_loaded *loaded) {
    if (!loaded) return;
    td_arena_release(&loaded->arena);
    free(loaded);
}
