/* What a stored pipeline says about one of its inputs. */
#pragma once

#include "core/base/calendar.h"
#include "core/io/json/tensor_read.h"

/* The shape of one record's value: none for a single value. A sequence's first extent is its length. */
typedef struct {
    int rank;
    int64_t extents[TD_MAX_NESTING];
} td_row_shape;

static inline td_row_shape td_row_shape_of(const td_literal *literal) {
    td_row_shape shape = {.rank = literal->depth};
    memcpy(shape.extents, literal->extents, sizeof shape.extents);
    return shape;
}

typedef struct {
    bool given;
    bool is_row;       /* it stands for one record, not for the whole input */
    td_string written; /* as in the file */
    td_tensor tensor;  /* a batch of that one record, or the whole input */
    td_row_shape row;
} td_default;

/* Where an input's value lies in a record. */
typedef struct {
    td_string written;     /* the JSON Pointer of "from"; NULL bytes if the place is the input's name */
    const td_string *keys; /* "*" stands for each item of a list */
    int depth;
    int list_depth; /* the keys before the "*"; `depth` if there is none */
} td_path;

enum { TD_DEEPEST_PATH = 16 };

/* The values that "missing" lists. */
typedef struct {
    td_string written;
    td_tensor values;       /* a vector of those that the input's dtype holds */
    const td_string *texts; /* the others */
    size_t text_count;
} td_missing;

/* See range.h. */
typedef struct {
    td_string written;
    const void *bounds; /* two elements of the input's dtype; NULL if it has no range */
    td_tensor exempt;   /* a vector of the distinct values outside them that are a default or stand for a gap */
} td_range;

/* Where an input may be absent, and so take its default. A null takes the default in any case. */
typedef enum { TD_REQUIRED, TD_OPTIONAL_IN_RECORDS, TD_OPTIONAL } td_presence;

/* The only kind of time that an input with a unit takes. */
typedef enum { TD_ANY_TIME, TD_NAIVE_TIME, TD_ZONED_TIME, TD_DURATION } td_time_sort;

extern const char *const td_time_sort_names[];

/* Whose reading of CSV an input follows. */
typedef enum { TD_OWN_CSV, TD_PANDAS_CSV, TD_POLARS_CSV } td_csv_dialect;

typedef struct {
    td_string name; /* followed by a NUL, for messages */
    td_string description;
    td_tensor type; /* TD_UNKNOWN_SIZE is any size, in `shape` and `batch`; the rank may be TD_UNKNOWN_RANK */
    td_default fallback;
    td_default item_fallback; /* "item_default", whose tensor is a scalar */
    td_path path;
    td_missing missing;
    td_range range;
    td_presence presence;
    td_time_unit unit;        /* of the counts that steps get */
    td_time_unit number_unit; /* of the numbers that callers send */
    td_time_sort time;
    bool refuses_bare_numbers;
    bool null_is_not_absent; /* in a JSON record. A table has only null to say that a row lacks a value. */
    td_csv_dialect csv;
    uint32_t csv_gap_words; /* see gap_words.h */
} td_declaration;

/* Whether the input gathers one value from each item of a list. */
static inline bool td_reads_items(const td_declaration *declaration) {
    return declaration->path.list_depth < declaration->path.depth;
}

/* Whether its default stands for the whole input, and not for one record. */
static inline bool td_has_whole_default(const td_declaration *declaration) {
    return declaration->fallback.given && !declaration->fallback.is_row;
}

/* Whether a record that lacks the field takes the default. */
static inline bool td_record_may_lack(const td_declaration *declaration) {
    return declaration->fallback.is_row && declaration->presence != TD_REQUIRED;
}

/* Whether no number can be taken as it stands, since it is refused or counts in another unit. */
static inline bool td_screens_numbers(const td_declaration *declaration) {
    return declaration->refuses_bare_numbers || declaration->number_unit != declaration->unit;
}

/* The end of a message about an input that is absent and must not be: why, and how to allow it. */
td_phrase td_absence_text(const td_declaration *declaration);

/* Reads a bare value as the declared dtype, views it as sequences if those are declared, and checks it. */
td_status td_declaration_apply(const td_declaration *declaration, td_value *value, td_arena *arena, td_error *err);

/* Whether it is dense and has one axis. A list of one item then passes for that item, as a column of shape
 * [N,1] does. */
static inline bool td_declares_vector(const td_declaration *declaration) {
    return declaration->type.rank == 1 && !declaration->type.ragged;
}

/* Whether the first axis counts records. */
static inline bool td_declares_rows(const td_declaration *declaration) {
    const td_tensor *type = &declaration->type;
    return type->ragged || type->rank == TD_UNKNOWN_RANK || (type->rank > 0 && type->shape[0] == TD_UNKNOWN_SIZE);
}
