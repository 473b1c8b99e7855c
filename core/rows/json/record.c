#include "core/rows/json/record.h"

#include "core/io/json/quick_element.h"
#include "core/numbers/single.h"
#include "core/rows/json/cell.h"

/* Records mostly have the same keys in the same order. So each object's members are remembered, and one comparison with
 * the last object's text then passes a comma, a key and a colon, and knows the node. */
typedef struct {
    td_string lead; /* from the end of the value before, or from the brace, to this member's value */
    td_string key;
    const td_path_node *node; /* NULL if no field has exactly its name */
    bool is_similar;          /* to a field's name */

    /* Set if the member is plain: one input reads it, as a single value. */
    td_column *column;
    td_node_state *state;
    td_dtype dtype;
    bool screens_values; /* as missing */
} member;

enum { MOST_REMEMBERED = 16 << 10 }; /* members of one object */

/* True only if some text follows it. */
static inline bool starts_with_lead(const char *at, const char *end, td_string lead) {
    if ((size_t)(end - at) <= lead.size) return false;
    if (lead.size < 8) return memcmp(at, lead.bytes, lead.size) == 0;
    /* Comparisons of a fixed size need no call. The last may overlap the one before it. */
    size_t last = lead.size - 8;
    for (size_t i = 0; i < last; i += 8)
        if (memcmp(at + i, lead.bytes + i, 8) != 0) return false;
    return memcmp(at + last, lead.bytes + last, 8) == 0;
}

static bool has_one_reader(const td_path_node *node) {
    return node->input_count == 1 && node->reader_count == 1;
}

static void note_if_plain(td_records *records, member *found) {
    if (!found->node || !has_one_reader(found->node)) return;
    td_column *column = &records->columns[found->node->inputs[0]];
    if (!column->rank_is_fixed || column->row.rank != 0) return;
    found->column = column;
    found->state = &records->nodes[found->node->number];
    found->dtype = column->input->type.dtype;
    found->screens_values = td_screens_values(column->input);
}

/* The hot loop. Reads the members from `position` on for as long as they are plain, are as expected, and have usual
 * values. Returns the position of the first other one, which it leaves untouched. */
static size_t read_plain_members(td_records *records, const td_buffer *known, size_t position, td_json *json) {
    const member *members = (const member *)known->bytes;
    size_t count = known->size / sizeof *members;
    const char *at = json->at, *end = json->end;
    int64_t record = records->count;
    uint64_t scope = records->scope;
    for (; position < count; position++) {
        const member *expected = &members[position];
        td_column *column = expected->column;
        if (!column || column->rows != record || !starts_with_lead(at, end, expected->lead)) break;
        if ((size_t)(column->end - column->free) <= sizeof(td_string)) break;
        const char *next = td_quick_element(at + expected->lead.size, end, expected->dtype, column->free, 0);
        if (!next || next == end || (*next != ',' && *next != '}')) break;
        if (expected->screens_values && td_needs_full_rules(column->input, column->free)) break;
        column->free += td_dtype_size(expected->dtype);
        column->rows++;
        expected->state->seen_in = scope;
        at = next;
    }
    json->at = at;
    return position;
}

static td_status remember(td_records *records, td_buffer *known, size_t position, const member *found) {
    size_t count = known->bytes ? known->size / sizeof *found : 0;
    if (position < count) {
        ((member *)known->bytes)[position] = *found;
        return TD_OK;
    }
    /* A lone record would only pay for it. */
    if (records->last_scope == 1 || position > count || position >= MOST_REMEMBERED) return TD_OK;
    return td_buffer_append(known, found, sizeof *found, records->arena, records->err);
}

/* Moves to the value of the member that `place` counts to, and sets the place's key; or passes the closing brace. */
static td_status find_member(td_records *records, const td_path_node *object, td_json *json, td_place *place,
                             member *found, bool *more) {
    const char *start = json->at;
    TD_TRY(td_json_advance(json, '}', place->index == 0, more));
    if (!*more) return TD_OK;
    TD_TRY(td_json_member_key(json, &place->key));
    td_json_peek(json);
    *found = (member){td_span(start, json->at), place->key, td_path_find(object, place->key)};
    found->is_similar = !found->node && td_has_similar_name(&object->similar, place->key);
    if (!found->node && !found->is_similar) TD_TRY(td_check_extra_field(records->inputs, object, place));
    note_if_plain(records, found);
    return remember(records, &records->nodes[object->number].members, (size_t)place->index, found);
}

static td_status read_below(td_records *records, const td_path_node *node, td_json *json, const td_place *place);

static inline td_status give_to_input(td_records *records, const td_path_node *node, size_t input, td_json *json,
                                      const td_place *place) {
    if (node->within_items) return td_read_json_item(&records->columns[input], json, place);
    td_column *column;
    TD_TRY(td_records_column(records, input, &column));
    bool is_own_null = column->input->null_is_not_absent && !records->inputs->is_table && td_json_peek(json) == 'n';
    return is_own_null ? td_read_json_null(column, json, place) : td_read_json_row(column, json, place);
}

/* For a place that several inputs read, or that inputs lie below. Each reading starts from the same text. */
static td_status read_shared(td_records *records, const td_path_node *node, td_json *json, const td_place *place) {
    const char *start = json->at;
    for (size_t i = 0; i < node->reader_count; i++) {
        json->at = start;
        TD_TRY(give_to_input(records, node, node->inputs[i], json, place));
    }
    if (node->input_count == node->reader_count) return TD_OK;
    json->at = start;
    return read_below(records, node, json, place);
}

TD_INLINE td_status read_field(td_records *records, const td_path_node *node, td_json *json, const td_place *place) {
    td_node_state *state = &records->nodes[node->number];
    if (state->seen_in == records->scope)
        return td_fail(json->err, TD_ERR_ARG, place, "%s is given twice", td_place_text(place).text);
    state->seen_in = records->scope;
    if (!has_one_reader(node)) return read_shared(records, node, json, place);
    return give_to_input(records, node, node->inputs[0], json, place);
}

td_status td_read_json_field(td_records *records, const td_path_node *node, td_json *json, const td_place *place) {
    return read_field(records, node, json, place);
}

static td_status note_progress(td_json *json, const char **since) {
    const char *start = *since;
    *since = json->at;
    return td_json_progress(json, start);
}

/* A member whose meaning depends on which fields the rest of its object has. */
typedef struct {
    td_string key;
    const char *value;
    const td_path_node *node;
} similar_member;

/* All are matched before any is read, so that two for one field count as that field given twice. */
static td_status read_similar_members(td_records *records, const td_path_node *object, td_json json,
                                      const td_place *parent) {
    const td_buffer *waiting = &records->nodes[object->number].similar;
    similar_member *members = (similar_member *)waiting->bytes, *end = members + waiting->size / sizeof *members;
    for (similar_member *m = members; m < end; m++)
        TD_TRY(td_match_field(records->inputs, object, &(td_place){parent, m->key}, td_is_in_scope, records, &m->node));
    for (const similar_member *m = members; m < end; m++) {
        json.at = m->value;
        if (m->node) TD_TRY(td_read_json_field(records, m->node, &json, &(td_place){parent, m->key}));
    }
    return TD_OK;
}

static td_status read_object(td_records *records, const td_path_node *object, td_json *json, const td_place *parent) {
    const td_buffer *known = &records->nodes[object->number].members;
    td_buffer *similar = &records->nodes[object->number].similar;
    similar->size = 0;
    const char *noted = json->at;
    for (td_place place = {.parent = parent};; place.index++) {
        if (known->size && td_suits_quick_readers(json))
            place.index = (int64_t)read_plain_members(records, known, (size_t)place.index, json);
        member found;
        size_t position = (size_t)place.index;
        const member *expected = position * sizeof found < known->size ? (const member *)known->bytes + position : NULL;
        if (expected && starts_with_lead(json->at, json->end, expected->lead)) {
            json->at += expected->lead.size;
            place.key = expected->key;
            found.node = expected->node;
            found.is_similar = expected->is_similar;
        } else {
            bool more;
            TD_TRY(find_member(records, object, json, &place, &found, &more));
            if (!more) return similar->size ? read_similar_members(records, object, *json, parent) : TD_OK;
            TD_TRY(note_progress(json, &noted));
        }
        if (found.is_similar)
            TD_TRY(td_buffer_append(similar, &(similar_member){place.key, json->at}, sizeof(similar_member),
                                    records->arena, records->err));
        TD_TRY(found.node ? read_field(records, found.node, json, &place) : td_json_skip(json, NULL));
    }
}

/* The place of an input's value inside an item, whether the item has one or not. */
static td_status add_missing_item(td_column *column, const td_place *item) {
    const td_path *path = &column->input->path;
    td_place chain[TD_DEEPEST_PATH];
    const td_place *place = item;
    for (int level = path->list_depth + 1; level < path->depth; level++) {
        chain[level] = (td_place){place, path->keys[level]};
        place = &chain[level];
    }
    return td_column_add_missing_item(column, td_str("an absent value"), place);
}

/* Every input below the "*" gets an item from each, so that parallel lists stay aligned. */
static td_status read_item(td_records *records, const td_path_node *items, td_json *json, const td_place *place) {
    uint64_t outer = records->scope;
    records->scope = ++records->last_scope;
    TD_TRY(read_field(records, items, json, place));
    records->scope = outer;
    for (size_t i = items->reader_count; i < items->input_count; i++) {
        td_column *column = &records->columns[items->inputs[i]];
        if (column->items == place->index) TD_TRY(add_missing_item(column, place));
    }
    return TD_OK;
}

typedef struct {
    td_records *records;
    const td_path_node *list;
} list_reader;

static td_status visit_item(td_json *json, const td_place *place, void *context) {
    const list_reader *reader = context;
    const td_path_node *list = reader->list, *by_position = NULL;
    if (list->has_positions) {
        char digits[TD_NUMBER_ROOM];
        by_position = td_path_find(list, td_span(digits, td_format_int64(digits, place->index)));
    }
    if (!list->items && !by_position) return td_json_skip(json, NULL);
    const char *start = json->at;
    if (by_position) TD_TRY(read_field(reader->records, by_position, json, place));
    if (!list->items) return TD_OK;
    json->at = start;
    return read_item(reader->records, list->items, json, place);
}

static td_status read_list(td_records *records, const td_path_node *list, td_json *json, const td_place *place) {
    size_t gathering = list->items ? list->items->input_count : 0;
    td_column *column;
    for (size_t i = 0; i < gathering; i++) TD_TRY(td_records_column(records, list->items->inputs[i], &column));
    TD_TRY(td_json_array(json, place, visit_item, &(list_reader){records, list}));
    for (size_t i = 0; i < gathering; i++) TD_TRY(td_column_end_items(&records->columns[list->items->inputs[i]]));
    return TD_OK;
}

static td_status read_below(td_records *records, const td_path_node *node, td_json *json, const td_place *place) {
    char first = td_json_peek(json);
    if (first == '{' && !node->items) return read_object(records, node, json, place);
    if (first == '[' && !node->has_names) return read_list(records, node, json, place);
    bool is_list_due = first != '[' && (node->items || !node->has_names);
    if (first != 'n' && first != 'N') return td_json_fail_type(json, place, is_list_due ? "a list" : "an object");
    TD_TRY(td_json_skip(json, NULL)); /* null, or pandas' NaN */
    return node->within_items ? TD_OK : td_records_miss(records, node);
}

td_status td_read_json_record(td_records *records, td_json *json, const td_place *place) {
    if (td_json_peek(json) != '{') return td_json_fail_type(json, place, "an object");
    return read_object(records, records->stored->paths.root, json, place);
}

typedef struct {
    const td_stored *stored;
    td_string found;
} field_search;

/* Gives the key that `visit` finds among an object's members. The job's error stays, unless a limit is reached. */
static td_status search_object(td_json json, td_json_visit *visit, const td_stored *stored, td_string *found) {
    td_error *err = json.err, own = {0};
    json.err = &own;
    field_search search = {stored};
    td_status status = td_json_peek(&json) == '{' ? td_json_object(&json, NULL, visit, &search) : TD_OK;
    *found = search.found;
    if (status == TD_OK || td_is_refusal(status)) return TD_OK;
    *err = own;
    return status;
}

static td_status visit_field(td_json *json, const td_place *place, void *context) {
    field_search *search = context;
    if (td_may_be_field(search->stored->paths.root, place->key)) search->found = place->key;
    return td_json_skip(json, NULL);
}

td_status td_holds_fields(td_json json, const td_stored *stored, bool *holds) {
    if (td_json_peek(&json) == '[') json.at++;
    td_string field;
    TD_TRY(search_object(json, visit_field, stored, &field));
    *holds = field.bytes;
    return TD_OK;
}

static td_status visit_holder(td_json *json, const td_place *place, void *context) {
    field_search *search = context;
    bool holds = false;
    if (!search->found.bytes) TD_TRY(td_holds_fields(*json, search->stored, &holds));
    if (holds) search->found = place->key;
    return td_json_skip(json, NULL);
}

td_status td_find_fields_below(td_json json, const td_stored *stored, td_string *holder) {
    return search_object(json, visit_holder, stored, holder);
}
