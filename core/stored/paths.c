#include "core/stored/paths.h"

#include <stdlib.h>

static bool is_star(td_string key) {
    return td_string_is(key, "*");
}

/* In a pointer, ~1 stands for / and ~0 for ~. */
static td_status unescape(td_string *key, const td_place *place, td_arena *arena, td_error *err) {
    if (!memchr(key->bytes, '~', key->size)) return TD_OK;
    TD_NEW(char, plain, key->size, arena, err);
    size_t size = 0;
    for (const char *at = key->bytes, *end = at + key->size; at < end; at++) {
        plain[size++] = *at;
        if (*at != '~') continue;
        if (++at == end || (*at != '0' && *at != '1'))
            return td_fail(err, TD_ERR_ARG, place, "%s has a lone ~; write ~0 for ~ and ~1 for / inside a name",
                           td_place_text(place).text);
        plain[size - 1] = *at == '1' ? '/' : '~';
    }
    *key = (td_string){plain, size};
    return TD_OK;
}

td_status td_path_read(td_json *json, const td_place *place, td_path *path) {
    td_string written;
    TD_TRY(td_json_string(json, place, &written));
    if (!td_starts_with(written, "/"))
        return td_fail(json->err, TD_ERR_ARG, place, "%s is %s, but must be a JSON Pointer such as \"/user/age\"",
                       td_place_text(place).text, td_quote(written).text);
    TD_NEW(td_string, keys, TD_DEEPEST_PATH, json->arena, json->err);
    int depth = 0, list_depth = -1;
    for (td_string rest = {written.bytes + 1, written.size - 1}; rest.bytes; depth++) {
        if (depth == TD_DEEPEST_PATH)
            return td_fail(json->err, TD_ERR_ARG, place, "%s is over %d levels deep", td_place_text(place).text,
                           TD_DEEPEST_PATH);
        keys[depth] = td_split(&rest, '/');
        TD_TRY(unescape(&keys[depth], place, json->arena, json->err));
        if (!is_star(keys[depth])) continue;
        if (list_depth >= 0 || depth == 0)
            return td_fail(json->err, TD_ERR_ARG, place,
                           "%s may have one *, after the name of a list, as in \"/events/*/id\"",
                           td_place_text(place).text);
        list_depth = depth;
    }
    *path = (td_path){written, keys, depth, list_depth < 0 ? depth : list_depth};
    return TD_OK;
}

td_status td_path_of_name(td_string name, td_path *path, td_arena *arena, td_error *err) {
    TD_NEW(td_string, key, 1, arena, err);
    *key = name;
    *path = (td_path){.keys = key, .depth = 1, .list_depth = 1};
    return TD_OK;
}

typedef struct {
    const td_declaration *inputs;
    size_t node_count;
    td_buffer dotted; /* of td_path_member */
    td_arena *arena;
    td_error *err;
} builder;

static int compare_keys(td_string a, td_string b) {
    int order = memcmp(a.bytes, b.bytes, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Puts each path before those that continue it, so the inputs at and below any node lie together. */
static int compare_paths(const void *first, const void *second, void *inputs) {
    size_t i = *(const size_t *)first, j = *(const size_t *)second;
    const td_path *a = &((const td_declaration *)inputs)[i].path, *b = &((const td_declaration *)inputs)[j].path;
    for (int level = 0; level < a->depth && level < b->depth; level++) {
        int order = compare_keys(a->keys[level], b->keys[level]);
        if (order) return order;
    }
    return a->depth != b->depth ? a->depth - b->depth : (i > j) - (i < j);
}

static const td_path *path_of(const builder *b, const td_path_node *node, size_t input) {
    return &b->inputs[node->inputs[input]].path;
}

static td_status add_dotted_name(builder *b, const td_path_node *node) {
    const td_string *keys = path_of(b, node, 0)->keys;
    td_buffer name = {0};
    for (int level = 0; level < node->depth; level++) {
        if (level) TD_TRY(td_buffer_append(&name, ".", 1, b->arena, b->err));
        TD_TRY(td_buffer_append(&name, keys[level].bytes, keys[level].size, b->arena, b->err));
    }
    td_path_member member = {td_buffer_text(&name), node};
    return td_buffer_append(&b->dotted, &member, sizeof member, b->arena, b->err);
}

static int compare_members(const void *first, const void *second) {
    const td_path_member *a = first, *b = second;
    int order = compare_keys(a->name, b->name);
    if (order) return order;
    if (a->node->depth != b->node->depth) return a->node->depth - b->node->depth;
    return a->node->number > b->node->number ? 1 : -1;
}

/* As a JSON Pointer writes one: with no leading zero. */
static bool is_position(td_string key) {
    return td_parse_digits(key, &(uint64_t){0}) && (key.size == 1 || *key.bytes != '0');
}

static td_status add_known_name(builder *b, td_buffer *known, td_string name, td_string proper, size_t id) {
    return td_buffer_append(known, &(td_known_name){name, proper, id}, sizeof(td_known_name), b->arena, b->err);
}

/* A top-level field also goes by its inputs' names, as the column "Home City" does by Home_City. */
static td_status set_similar_names(builder *b, td_path_node *node) {
    td_buffer known = {0};
    for (const td_path_member *member = node->members; member < node->members + node->member_count; member++) {
        const td_path_node *field = member->node;
        if (!is_position(member->name)) TD_TRY(add_known_name(b, &known, member->name, member->name, field->number));
        for (size_t i = 0; field->depth == 1 && i < field->reader_count; i++) {
            td_string input = b->inputs[field->inputs[i]].name;
            if (!td_string_equal(input, member->name))
                TD_TRY(add_known_name(b, &known, input, member->name, field->number));
        }
    }
    node->similar = td_similar_names_of(&known);
    return TD_OK;
}

static td_status set_similar_inputs(builder *b, td_paths *paths, size_t count) {
    td_buffer known = {0};
    for (size_t i = 0; i < count; i++) {
        const td_declaration *input = &b->inputs[i];
        TD_TRY(add_known_name(b, &known, input->name, input->name, i));
        if (input->path.depth == 1 && !td_string_equal(*input->path.keys, input->name))
            TD_TRY(add_known_name(b, &known, *input->path.keys, input->name, i));
    }
    paths->similar_inputs = td_similar_names_of(&known);
    return TD_OK;
}

/* Of members with one name, the least deep stays: a real key "a.b" is not the dotted name of /a/b. */
static td_status set_members(builder *b, td_path_node *node, const td_buffer *all) {
    size_t count = all->size / sizeof(td_path_member);
    if (count == 0) return TD_OK;
    td_path_member *members = (td_path_member *)all->bytes;
    qsort(members, count, sizeof *members, compare_members);
    TD_NEW(td_string, names, count, b->arena, b->err);
    for (size_t i = 0; i < count; i++) {
        if (node->member_count && td_string_equal(names[node->member_count - 1], members[i].name)) continue;
        names[node->member_count] = members[i].name;
        members[node->member_count++] = members[i];
    }
    node->members = members;
    TD_TRY(set_similar_names(b, node));
    int64_t repeated;
    return td_index_build_names(&node->member_names, names, node->member_count, &repeated, b->arena, b->err);
}

/* Sets has_positions and has_names, and says whether there is a "*" too. */
static bool classify_keys_below(const builder *b, td_path_node *node) {
    bool has_star = false;
    for (size_t i = node->reader_count; i < node->input_count; i++) {
        td_string key = path_of(b, node, i)->keys[node->depth];
        has_star |= is_star(key);
        node->has_positions |= is_position(key);
        node->has_names |= !is_star(key) && !is_position(key);
    }
    return has_star;
}

/* The node has its inputs, its depth and what it inherits. */
static td_status build_below(builder *b, td_path_node *node) {
    node->number = b->node_count++;
    while (node->reader_count < node->input_count && path_of(b, node, node->reader_count)->depth == node->depth)
        node->reader_count++;
    if (node->depth > 1 && !node->within_items) TD_TRY(add_dotted_name(b, node));
    bool has_star = classify_keys_below(b, node);
    /* An item that is read both by "*" and by its position has fields that one of the two readings does not know. */
    bool lenient = (has_star && node->has_positions) || node->ignores_extra_fields;

    td_buffer members = {0};
    for (size_t first = node->reader_count, end; first < node->input_count; first = end) {
        td_string key = path_of(b, node, first)->keys[node->depth];
        for (end = first + 1; end < node->input_count; end++)
            if (!td_string_equal(path_of(b, node, end)->keys[node->depth], key)) break;
        bool is_items = node->depth > 0 && is_star(key);
        TD_NEW(td_path_node, child, 1, b->arena, b->err);
        *child = (td_path_node){.depth = node->depth + 1,
                                .within_items = node->within_items || is_items,
                                .inputs = node->inputs + first,
                                .input_count = end - first,
                                .ignores_extra_fields = lenient};
        TD_TRY(build_below(b, child));
        if (is_items)
            node->items = child;
        else
            TD_TRY(td_buffer_append(&members, &(td_path_member){key, child}, sizeof(td_path_member), b->arena, b->err));
    }
    if (node->depth == 0) TD_TRY(td_buffer_append(&members, b->dotted.bytes, b->dotted.size, b->arena, b->err));
    return set_members(b, node, &members);
}

td_status td_paths_build(td_paths *paths, const td_declaration *inputs, size_t count, bool ignores_extra_fields,
                         td_arena *arena, td_error *err) {
    TD_NEW(size_t, order, count, arena, err);
    for (size_t i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, compare_paths, (void *)inputs);
    TD_NEW(td_path_node, root, 1, arena, err);
    *root = (td_path_node){.inputs = order, .input_count = count, .ignores_extra_fields = ignores_extra_fields};
    builder b = {.inputs = inputs, .arena = arena, .err = err};
    TD_TRY(build_below(&b, root));
    *paths = (td_paths){root, b.node_count};
    return set_similar_inputs(&b, paths, count);
}
