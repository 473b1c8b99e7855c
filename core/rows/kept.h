/* The fields that a job hands on from its records to its reply. */
#pragma once

#include "core/memory/buffer.h"

#include <strings.h>

/* A record's field, as it was sent. Its text is UTF-8. */
typedef struct {
    td_string text; /* NULL bytes if the record lacks it */
    bool is_json;   /* it is JSON other than a string. Else it is plain text, with no quotes or escapes. */
} td_kept_field;

/* Also if the record lacks it. */
static inline bool td_kept_is_null(td_kept_field field) {
    return !field.text.bytes || (field.is_json && td_string_is(field.text, "null"));
}

/* A reader of any format leaves them in td_inputs.kept_fields, from where the result takes them. */
typedef struct {
    const td_string *names; /* in the order asked for; all differ, and none is an output's */
    size_t count;
    const td_kept_field *fields; /* `count` for each record of the body, rejected ones too */
    td_buffer batches;           /* in place of `fields`, from a body in Arrow: see arrow/kept.h */
} td_kept_fields;

/* The JSON list that a body of columns gives for a kept name. */
typedef struct {
    td_string text;  /* NULL bytes if there is none */
    td_string below; /* what is left of the name, to be found inside each item */
} td_kept_list;

/* If a kept name is `key`, or goes on below it as "user.id" does below "user", leaves what follows in *name. */
static inline bool td_kept_name_pass(td_string *name, td_string key) {
    if (!key.size || name->size < key.size || memcmp(name->bytes, key.bytes, key.size) != 0) return false;
    bool goes_on = name->size > key.size;
    if (goes_on && (name->bytes[key.size] != '.' || name->size == key.size + 1)) return false;
    *name = td_span(name->bytes + key.size + goes_on, name->bytes + name->size);
    return true;
}

/* The same, whatever the key's letter case and outer spaces. As for inputs, that serves while the very name is absent.
 */
static inline bool td_kept_name_pass_similar(td_string *name, td_string key) {
    key = td_trim(key);
    if (!key.size || key.size > name->size || strncasecmp(key.bytes, name->bytes, key.size) != 0) return false;
    return td_kept_name_pass(name, (td_string){name->bytes, key.size});
}

/* Where a table has a kept field: in the column of that name, or else inside the cells of one, as "user.id" is in
 * "user". */
typedef struct {
    td_string name;
    size_t column, matches; /* more than one if that column's name is repeated */
    td_string below;        /* what is left of the name */
    bool is_exact;
} td_kept_column;

/* Call it for each of the table's columns. An exact name beats a similar one, and then a longer a shorter. */
static inline void td_kept_column_offer(td_kept_column *kept, size_t column, td_string name) {
    td_kept_column own = {kept->name, column, 1, kept->name};
    own.is_exact = td_kept_name_pass(&own.below, name);
    if (!own.is_exact && (kept->is_exact || !td_kept_name_pass_similar(&own.below, name))) return;
    if (!kept->matches || own.is_exact != kept->is_exact || own.below.size < kept->below.size)
        *kept = own;
    else if (own.below.size == kept->below.size)
        kept->matches++;
}

static inline td_kept_field td_kept_at(const td_kept_fields *kept, int64_t record, size_t position) {
    return kept->fields[(size_t)record * kept->count + position];
}
