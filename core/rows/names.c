#include "core/rows/names.h"

#include "core/base/names.h"

/* Follows a kept name down to a member that lies `depth` levels below the record's own. True also if it ends above. */
static bool follow_kept_name(td_string *name, const td_place *place, int depth) {
    const td_place *holder = place->parent;
    bool is_in_record = depth == 0 || !holder || (holder->parent && holder->parent->holds_rows);
    if (!is_in_record && !follow_kept_name(name, holder, depth - 1)) return false;
    return !name->size || (place->key.bytes && td_kept_name_pass(name, td_trim(place->key)));
}

/* Whether the member is a kept field, holds one, or lies in one. */
static bool is_kept(const td_read_options *options, const td_path_node *parent, const td_place *place) {
    for (size_t i = 0; i < options->kept_count; i++) {
        td_string name = options->kept_names[i];
        if (follow_kept_name(&name, place, parent->depth)) return true;
    }
    return false;
}

td_status td_check_extra_field(const td_inputs *inputs, const td_path_node *parent, const td_place *place) {
    if (parent->ignores_extra_fields || inputs->options.ignores_extra_fields) return TD_OK;
    if (is_kept(&inputs->options, parent, place)) return TD_OK;
    const td_stored *stored = inputs->stored;
    td_error_set(inputs->err, TD_ERR_ARG, place, "%s: pipeline %s has no input %s%s", td_place_text(place).text,
                 stored->name, parent->depth ? "that reads " : "", td_quote(place->key).text);
    int64_t named = parent->depth ? -1 : td_index_find(&stored->input_names, place->key);
    if (named >= 0)
        return td_error_append(inputs->err, " here; in a record, that input is read from %s",
                               td_excerpt(stored->inputs[named].path.written).text);
    td_hint hint = {.typed = place->key};
    for (size_t i = 0; i < parent->member_count; i++) td_hint_offer(&hint, parent->members[i].name);
    for (size_t i = 0; !parent->depth && i < inputs->options.kept_count; i++)
        if (!td_path_find(parent, inputs->options.kept_names[i])) td_hint_offer(&hint, inputs->options.kept_names[i]);
    return td_error_append(inputs->err, "%s", td_hint_text(&hint).text);
}

td_status td_match_field(const td_inputs *inputs, const td_path_node *parent, const td_place *place,
                         td_is_given *is_given, const void *context, const td_path_node **node) {
    TD_TRY(td_work_charge(&inputs->arena->work, TD_WORK_PER_NAME + place->key.size, inputs->err));
    const td_known_name *match;
    TD_TRY(td_match_similar_name(&parent->similar, place, is_given, context, &match, inputs->err));
    *node = match ? td_path_find(parent, match->name) : NULL;
    return *node ? TD_OK : td_check_extra_field(inputs, parent, place);
}

td_status td_match_columns(const td_inputs *inputs, const td_path_node *parent, const td_place *place,
                           td_path_member *columns, size_t count, bool *given) {
    bool in_struct = given; /* elsewhere a column's name is a cell, which no pointer leads to */
    if (!given) given = td_arena_zeroed(inputs->arena, inputs->stored->paths.node_count, sizeof *given, inputs->err);
    if (!given) return td_failure(inputs->err);
    for (size_t i = 0; i < count; i++)
        if (columns[i].node) given[columns[i].node->number] = true;
    for (size_t i = 0; i < count; i++) {
        if (columns[i].node || td_trim(columns[i].name).size == 0) continue;
        if (in_struct && !parent->depth && td_starts_with(columns[i].name, "__index_level_")) continue; /* pandas' */
        td_place column = {place, columns[i].name, .implied = !in_struct};
        TD_TRY(td_match_field(inputs, parent, &column, td_is_flagged, given, &columns[i].node));
    }
    return TD_OK;
}

td_status td_find_kept_column(const td_inputs *inputs, td_string name, const td_place *place,
                              const td_path_member *columns, size_t count, td_kept_column *kept) {
    TD_TRY(td_work_charge(&inputs->arena->work, count * TD_WORK_PER_NAME, inputs->err));
    *kept = (td_kept_column){name};
    for (size_t i = 0; i < count; i++) td_kept_column_offer(kept, i, columns[i].name);
    if (kept->matches == 1) return TD_OK;
    if (kept->matches)
        return td_fail(inputs->err, TD_ERR_ARG, place, "there are two columns %s to keep",
                       td_quote(columns[kept->column].name).text);
    td_hint hint = {.typed = name};
    for (size_t i = 0; i < count; i++) td_hint_offer(&hint, columns[i].name);
    return td_fail(inputs->err, TD_ERR_ARG, place, "there is no column %s to keep%s", td_quote(name).text,
                   td_hint_text(&hint).text);
}
