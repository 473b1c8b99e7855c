/* Every JSON form of a tensor. */
#pragma once

#include "core/io/json/literal.h"
#include "core/io/values.h"

/* Fills all but the name. `place` is copied, so only its parents must last. */
td_status td_json_read_value(td_json *json, const td_place *place, td_value *value);
/* The same for a declared input: see td_value_declare_unless_gaps. */
td_status td_json_read_value_with_gaps(td_json *json, const td_place *place, td_value *value);
/* Appends to a buffer of td_value, named by the place's key: a td_json_visit. */
td_status td_json_append_value(td_json *json, const td_place *place, void *values);

typedef struct {
    int rank;
    int64_t extents[TD_MAX_NESTING];
} td_json_shape;

/* Makes the tensor dense with these extents, unless they are too many. */
td_status td_value_set_shape(td_value *value, const int64_t *extents, int rank, td_error *err);
td_status td_json_read_dtype(td_json *json, const td_place *place, td_dtype *dtype);
/* Extents are at least `lowest`. */
td_status td_json_read_shape(td_json *json, const td_place *place, int64_t lowest, td_json_shape *shape);
/* A bare value from an object's "data", which must last, and its "shape", which may be NULL. The data, flat or nested,
 * must fit the shape; [B,-1,...] makes it ragged. */
td_status td_value_from_members(td_value *value, td_literal *data, const td_json_shape *shape, td_arena *arena,
                                td_error *err);

typedef td_status td_declare(td_value *value, td_dtype dtype, td_arena *arena, td_error *err);
/* Reads a bare value as `dtype` for good. */
td_declare td_value_declare;
/* But leaves it bare if it may have a null or NaN that `dtype` cannot hold, for its input's declaration to fill. */
td_declare td_value_declare_unless_gaps;

/* Of a bare value that was read from JSON. */
static inline const td_literal *td_literal_of(const td_value *value) {
    return (const td_literal *)value->bare;
}
