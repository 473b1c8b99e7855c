#include "core/load/audience.h"

#include "core/load/load.h"
#include "core/ops/registry.h"

static bool is_in_range(const char *at) {
    return td_starts_with(td_str(at), "/inputs/") && strstr(at + strlen("/inputs/"), "/range");
}

static bool lies_among_values(const td_error *err) {
    td_string at = td_str(err->at);
    bool is_in_check = err->source[0] != '\0';
    return is_in_check || td_starts_with(at, "/constants") || td_starts_with(at, "/example") ||
           strstr(err->at, "/args") || is_in_range(err->at);
}

/* Whether it is about the file's keys, names, declarations or types, and so has no value to quote. */
static bool is_about_structure(const td_error *err) {
    if (td_starts_with(td_str(err->at), "/inputs") && !lies_among_values(err)) return true;
    if (err->code == TD_ERR_VALUE || err->code == TD_ERR_MALFORMED || lies_among_values(err)) return false;
    return !err->op || err->code == TD_ERR_SHAPE || err->code == TD_ERR_DTYPE;
}

/* Operators quote their values as text, so a number is a position or a size. */
static bool is_number_or_name(const td_error *err, size_t number, td_string text, const void *op) {
    return (err->pieces[number].is_number && !(err->op && err->code == TD_ERR_VALUE)) || td_is_fixed_name(op, text);
}

static td_status conceal(td_error *err) {
    int position = err->op ? td_op_position(td_str(err->op)) : -1;
    if (!is_about_structure(err) && td_error_conceal(err, is_number_or_name, position < 0 ? NULL : td_ops[position]))
        td_error_append(err, "; tensord check shows what is hidden");
    return td_failure(err);
}

td_status td_load_pipeline_for(td_audience audience, td_stored *stored, const td_folder *folder, const char *file_name,
                               td_arena *arena, td_error *err) {
    td_status status = td_load_pipeline(stored, folder, file_name, arena, err);
    if (audience == TD_FOR_OWNER) return status;
    if (status != TD_OK) return conceal(err);
    stored->warnings.items = stored->warnings.concealed;
    td_pipeline *pipeline = &stored->pipeline;
    return td_secrecy_find(&pipeline->secrecy, (td_steps){pipeline->steps, pipeline->step_count},
                           pipeline->variable_count, pipeline->slot_count, pipeline->outputs, arena, err);
}
