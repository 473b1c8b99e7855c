/* The one rule for a record's fields and a table's columns that have no input's exact name. One that differs from an
 * absent field's only in letter case or outer spaces is read as that field. One that differs in spaces, "_", "-" or "."
 * too is refused. Any other is an extra field. */
#pragma once

#include "core/rows/inputs.h"

/* For a member of `parent` that td_path_find does not know. Gives the node that it stands for, or NULL if it is passed
 * over. `is_given` takes a node's number. */
td_status td_match_field(const td_inputs *inputs, const td_path_node *parent, const td_place *place,
                         td_is_given *is_given, const void *context, const td_path_node **node);

/* Gives a node to each of a table's columns, or a struct's fields, that stands for one and has none yet. A column with
 * no name is left alone. `given` has a flag for each node: NULL, or those that the table holds inside other columns. */
td_status td_match_columns(const td_inputs *inputs, const td_path_node *parent, const td_place *place,
                           td_path_member *columns, size_t count, bool *given);

/* Whether a member of `parent` with this name is read, or may be read or refused for its likeness to one that is. */
static inline bool td_may_be_field(const td_path_node *parent, td_string name) {
    return td_path_find(parent, name) || td_has_similar_name(&parent->similar, name);
}

/* For a member of `parent` that no input reads: OK if the job ignores those. */
td_status td_check_extra_field(const td_inputs *inputs, const td_path_node *parent, const td_place *place);

/* Refuses a table that has no such column, or two. */
td_status td_find_kept_column(const td_inputs *inputs, td_string name, const td_place *place,
                              const td_path_member *columns, size_t count, td_kept_column *kept);
