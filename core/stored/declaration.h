/* What a stored pipeline says about one of its inputs. */
#pragma once

#include "core/io/json/tensor_read.h"

typedef struct {
    td_string name, description;
    td_tensor type; /* -1 is any size, in `shape` and `batch`; the rank may be TD_UNKNOWN_RANK */
    td_string written_default;
    td_string fallback;   /* the default as JSON, with its full shape; NULL bytes if there is none */
    bool fallback_is_row; /* it stands for one record, not for the whole input */
} td_declaration;

td_status td_declaration_read(td_json *json, const td_place *place, td_declaration *declaration);

/* Reads a bare value as the declared dtype, views it as sequences if those are declared, and checks it. */
td_status td_declaration_apply(const td_declaration *declaration, td_value *value, td_arena *arena, td_error *err);
/* A value, with its name and place set, from JSON text made of checked pieces. `field` is as in td_literal. */
td_status td_value_from_json(td_value *value, td_string text, td_string field, td_arena *arena, td_error *err);

/* Whether the first axis counts records. */
static inline bool td_declares_rows(const td_declaration *declaration) {
    const td_tensor *type = &declaration->type;
    return type->ragged || type->rank == TD_UNKNOWN_RANK || (type->rank > 0 && type->shape[0] == -1);
}
