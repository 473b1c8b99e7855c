/* What a stored pipeline says about one of its inputs. */
#pragma once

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

typedef struct {
    td_string name; /* followed by a NUL, for messages */
    td_string description;
    td_tensor type; /* TD_UNKNOWN_SIZE is any size, in `shape` and `batch`; the rank may be TD_UNKNOWN_RANK */
    td_default fallback;
} td_declaration;

/* Reads a bare value as the declared dtype, views it as sequences if those are declared, and checks it. */
td_status td_declaration_apply(const td_declaration *declaration, td_value *value, td_arena *arena, td_error *err);

/* Whether the first axis counts records. */
static inline bool td_declares_rows(const td_declaration *declaration) {
    const td_tensor *type = &declaration->type;
    return type->ragged || type->rank == TD_UNKNOWN_RANK || (type->rank > 0 && type->shape[0] == TD_UNKNOWN_SIZE);
}
