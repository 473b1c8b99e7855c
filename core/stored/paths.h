/* The places in a record that a pipeline's inputs read, as one tree, so that a record is walked once. */
#pragma once

#include "core/stored/declaration.h"
#include "core/stored/similar.h"

/* Reads "from", a JSON Pointer. */
td_status td_path_read(td_json *json, const td_place *place, td_path *path);
td_status td_path_of_name(td_string name, td_path *path, td_arena *arena, td_error *err);

typedef struct td_path_node td_path_node;

/* A name for a node, among those of one object. */
typedef struct {
    td_string name;
    const td_path_node *node;
} td_path_member;

struct td_path_node {
    size_t number; /* counts the nodes of the tree from 0, the root */
    int depth;
    bool within_items; /* it is a "*", or lies below one */

    /* Positions among the declarations: first the `reader_count` inputs that read this very place, then those that
     * read below it. */
    const size_t *inputs;
    size_t reader_count, input_count;

    /* Those of the root are also a table's columns. They include each nested place under its dotted name, user.age,
     * as pandas.json_normalize gives it. */
    const td_path_member *members;
    size_t member_count;
    td_index member_names;
    td_similar_names similar;  /* to the members' names, and at the root to those of their inputs. Ids are numbers. */
    bool has_positions;        /* a member's name is a number, so the value may be a list */
    bool has_names;            /* one is not, so it must be an object */
    const td_path_node *items; /* the "*" below it, or NULL */
    bool ignores_extra_fields;
};

typedef struct {
    const td_path_node *root;
    size_t node_count;
    td_similar_names similar_inputs; /* to the inputs' names, and to those of their fields. Ids are positions. */
} td_paths;

td_status td_paths_build(td_paths *paths, const td_declaration *inputs, size_t count, bool ignores_extra_fields,
                         td_arena *arena, td_error *err);

/* NULL if no input reads it. */
static inline const td_path_node *td_path_find(const td_path_node *node, td_string name) {
    int64_t found = node->member_count ? td_index_find(&node->member_names, name) : -1;
    return found < 0 ? NULL : node->members[found].node;
}
