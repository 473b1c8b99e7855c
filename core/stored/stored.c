#include "core/stored/stored.h"

#include "core/base/fingerprint.h"
#include "core/io/file.h"
#include "core/stored/constants.h"
#include "core/stored/declaration_read.h"
#include "core/stored/steps.h"
#include "core/stored/variable.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    td_stored *stored;
    td_folder folder;
    unsigned seen;
    td_buffer declarations, constants, files;
    td_pipeline_source source;
} loader;

/* First, since nothing else in a file of another format means what it seems to. */
static td_status check_format(td_json json) {
    td_string format;
    TD_TRY(td_json_look_ahead(json, "format", &format));
    if (!format.bytes)
        return td_fail(json.err, TD_ERR_ARG, NULL, "it has no \"format\"; add \"format\": %d", TD_PIPELINE_FORMAT);
    if (td_string_is(format, "1") || td_string_is(format, "1.0")) return TD_OK;
    if (td_starts_with(format, "\""))
        return td_fail(json.err, TD_ERR_ARG, NULL, "format is the string %s; write it with no quotes: \"format\": %d",
                       td_excerpt(format).text, TD_PIPELINE_FORMAT);
    return td_fail(json.err, TD_ERR_ARG, NULL, "format %s is not supported: this tensord reads format %d",
                   td_excerpt(format).text, TD_PIPELINE_FORMAT);
}

static td_status append_declaration(td_json *json, const td_place *place, void *context) {
    td_declaration *declaration = td_buffer_grow(context, sizeof *declaration, json->arena, json->err);
    return declaration ? td_declaration_read(json, place, declaration) : td_failure(json->err);
}

static td_status append_constant(td_json *json, const td_place *place, void *context) {
    loader *l = context;
    td_value *constant = td_buffer_grow(&l->constants, sizeof *constant, json->arena, json->err);
    return constant ? td_constant_read(json, place, &l->folder, &l->files, constant) : td_failure(json->err);
}

static td_status read_extra_fields(td_json *json, const td_place *place, td_stored *stored) {
    td_string rule;
    TD_TRY(td_json_string(json, place, &rule));
    stored->ignores_extra_fields = td_string_is(rule, "ignore");
    if (stored->ignores_extra_fields || td_string_is(rule, "error")) return TD_OK;
    return td_fail(json->err, TD_ERR_ARG, place, "extra_fields must be \"ignore\" or \"error\", not %s",
                   td_quote(rule).text);
}

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    enum { FORMAT, DESCRIPTION, INPUTS, CONSTANTS, STEPS, OUTPUTS, EXTRA_FIELDS, ROW_WISE, METADATA, CHECKS, EXAMPLE };
    static const char *const keys[] = {"format",       "description", "inputs",   "constants", "steps",   "outputs",
                                       "extra_fields", "row_wise",    "metadata", "checks",    "example", NULL};
    static const td_place constants_place = {.key = {"constants", 9}};
    loader *l = context;
    int key;
    TD_TRY(td_json_key(place, keys, &l->seen, &key, json->err));
    switch (key) {
    case FORMAT: return td_json_skip(json, NULL);
    case DESCRIPTION: return td_json_string(json, place, &l->stored->description);
    case INPUTS: return td_json_object(json, &td_place_inputs, append_declaration, &l->declarations);
    case CONSTANTS: return td_json_object(json, &constants_place, append_constant, l);
    case STEPS: return td_json_read_steps(json, &l->source);
    case OUTPUTS: return td_json_read_outputs(json, &l->source);
    case ROW_WISE: return td_json_bool(json, place, &l->stored->row_wise);
    case EXTRA_FIELDS: return read_extra_fields(json, place, l->stored);
    case METADATA: return td_json_skip(json, &l->stored->metadata);
    case CHECKS:
        if (td_json_peek(json) != '[') return td_json_fail_type(json, place, "an array");
        return td_json_skip(json, &l->stored->checks);
    default:
        if (td_json_peek(json) != '{') return td_json_fail_type(json, place, "a request's body");
        return td_json_skip(json, &l->stored->example);
    }
}

/* In proportion to the files, so that a few bytes cannot take the machine's memory at a reload. */
static size_t fold_memory_of(const td_stored *stored) {
    enum { FOR_ANY_PIPELINE = 32 << 20, FOR_EACH_BYTE = 8 };
    size_t memory = FOR_ANY_PIPELINE;
    for (size_t i = 0; i < stored->files.file_count; i++) memory += FOR_EACH_BYTE * stored->files.files[i].content.size;
    return memory;
}

static td_status make_counters(td_stored *stored, td_arena *arena, td_error *err) {
    td_pipeline *pipeline = &stored->pipeline;
    const td_steps steps = {pipeline->steps, pipeline->step_count};
    TD_TRY(td_origins_find(&pipeline->origins, steps, pipeline->variable_count, pipeline->slot_count, arena, err));
    TD_TRY(td_miss_counters_make(&pipeline->miss_counters, steps, pipeline->origins, arena, err));
    TD_NEW(atomic_uint_least64_t, misses, pipeline->miss_counters.count, arena, err);
    stored->misses = misses;
    TD_NEW(atomic_uint_least64_t, defaults_used, stored->input_count, arena, err);
    stored->defaults_used = defaults_used;
    TD_NEW(atomic_uint_least64_t, out_of_range, stored->input_count, arena, err);
    stored->out_of_range = out_of_range;
    TD_NEW(atomic_uint_least64_t, records, 1, arena, err);
    stored->records = records;
    TD_NEW(atomic_uint_least64_t, work_per_byte, 1, arena, err);
    stored->work_per_byte = work_per_byte;
    return TD_OK;
}

static td_status compile(loader *l, td_arena *arena, td_error *err) {
    td_stored *stored = l->stored;
    stored->inputs = (const td_declaration *)l->declarations.bytes;
    stored->input_count = l->declarations.size / sizeof(td_declaration);
    TD_NEW(td_value, variables, stored->input_count, arena, err);
    for (size_t i = 0; i < stored->input_count; i++)
        TD_TRY(td_variable_of(&stored->inputs[i], stored->row_wise, &variables[i], err));
    l->source.row_wise = stored->row_wise;
    l->source.variables = (td_values){variables, stored->input_count};
    l->source.constants = td_values_in(&l->constants);
    l->source.fold_memory = fold_memory_of(stored);
    TD_TRY(td_values_index(l->source.variables, &stored->input_names, arena, err));
    TD_TRY(
        td_paths_build(&stored->paths, stored->inputs, stored->input_count, stored->ignores_extra_fields, arena, err));
    TD_TRY(td_pipeline_compile(&stored->pipeline, &l->source, arena, err));
    return make_counters(stored, arena, err);
}

/* Each file's fingerprint is chained to the digest of those before it. Clients pin the result, so it never changes. */
static void set_version(td_stored *stored) {
    uint64_t digest = 0;
    for (size_t i = 0; i < stored->files.file_count; i++) {
        td_string content = stored->files.files[i].content;
        uint64_t chain[] = {digest, td_fingerprint64(content.bytes, content.size)};
        digest = td_fingerprint64((const char *)chain, sizeof chain);
    }
    (void)snprintf(stored->version, sizeof stored->version, "%016" PRIx64, digest);
}

static td_status read_own_file(loader *l, td_string file_name, td_string *text, td_arena *arena, td_error *err) {
    size_t name_size = file_name.size - (td_has_extension(file_name, ".json") ? strlen(".json") : 0);
    TD_NEW(char, name, name_size + 1, arena, err);
    TD_NEW(char, lasting, file_name.size, arena, err);
    memcpy(lasting, file_name.bytes, file_name.size);
    l->stored->name = strncat(name, file_name.bytes, name_size);
    td_named_file file = {.name = {lasting, file_name.size}};
    TD_TRY(td_folder_read(&l->folder, file_name, &file.content, arena, err));
    *text = file.content;
    return td_buffer_append(&l->files, &file, sizeof file, arena, err);
}

/* An empty list shows nothing. */
static bool has_checks(const td_stored *stored) {
    return stored->checks.bytes && memchr(stored->checks.bytes, '{', stored->checks.size);
}

static td_status compile_file(td_stored *stored, const td_folder *folder, td_string file_name,
                              const td_op *const *own_ops, td_arena *arena, td_error *err) {
    *stored = (td_stored){0};
    loader l = {.stored = stored, .folder = *folder, .source.own_ops = own_ops};
    td_file_cache own = {0};
    if (!folder->loaded) l.folder.loaded = &own;
    td_string text;
    TD_TRY(read_own_file(&l, file_name, &text, arena, err));
    TD_TRY(td_json_check(text, arena, err));
    td_json json = td_json_open(text, arena, err);
    TD_TRY(check_format(json));
    TD_TRY(td_json_object(&json, NULL, visit_member, &l));
    stored->files.files = (const td_named_file *)l.files.bytes;
    stored->files.file_count = l.files.size / sizeof(td_named_file);
    set_version(stored);
    TD_TRY(compile(&l, arena, err));
    return td_warnings_find(&stored->warnings, &stored->pipeline, &l.source, has_checks(stored), arena, err);
}

td_status td_stored_compile(td_stored *stored, const td_folder *folder, const char *file_name, td_arena *arena,
                            td_error *err) {
    return compile_file(stored, folder, td_str(file_name), NULL, arena, err);
}

td_status td_stored_compile_again(td_stored *copy, const td_stored *stored, const td_op *const *own_ops,
                                  td_arena *arena, td_error *err) {
    return compile_file(copy, &stored->files, stored->files.files[0].name, own_ops, arena, err);
}
