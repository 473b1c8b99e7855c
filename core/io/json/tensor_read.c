#include "core/io/json/tensor_read.h"

#include "core/tensor/ragged.h"

#include <inttypes.h>

static td_status read_bare(const td_value *value, td_dtype dtype, unsigned flags, td_tensor *out, td_arena *arena,
                           td_error *err) {
    const td_literal *literal = td_literal_of(value);
    td_place data = td_place_key(&value->place, "data");
    out->dtype = dtype;
    TD_TRY(td_tensor_alloc(out, arena, err));
    return td_literal_read(literal, literal->is_data ? &data : &value->place, dtype, flags, out->data, arena, err);
}

td_status td_value_set_shape(td_value *value, const int64_t *extents, int rank, td_error *err) {
    if (rank > TD_MAX_RANK)
        return td_fail(err, TD_ERR_SHAPE, &value->place, "%s has rank %d, and the most is %d",
                       td_place_text(&value->place).text, rank, TD_MAX_RANK);
    value->tensor = (td_tensor){.rank = rank};
    memcpy(value->tensor.shape, extents, (size_t)rank * sizeof *extents);
    return TD_OK;
}

static void set_sequences(td_tensor *tensor, int64_t batch, const int64_t *offsets) {
    tensor->ragged = true;
    tensor->batch = batch;
    tensor->offsets = offsets;
    tensor->shape[0] = offsets[batch];
}

/* A value with the shape that the literal's nesting gives, and its place already set. The literal must last. */
static td_status value_from_literal(td_value *value, td_literal *literal, td_error *err) {
    literal->bare.read = read_bare;
    value->bare = &literal->bare;
    if (!literal->offsets) return td_value_set_shape(value, literal->extents, literal->depth, err);
    TD_TRY(td_value_set_shape(value, literal->extents + 1, literal->depth - 1, err));
    set_sequences(&value->tensor, literal->extents[0], literal->offsets);
    return TD_OK;
}

td_status td_json_read_dtype(td_json *json, const td_place *place, td_dtype *dtype) {
    td_string name;
    TD_TRY(td_json_string(json, place, &name));
    return td_dtype_parse(name, place, dtype, json->err);
}

td_status td_json_read_shape(td_json *json, const td_place *place, int64_t lowest, td_json_shape *shape) {
    td_literal list;
    if (td_json_peek(json) != '[') return td_json_fail_type(json, place, "a list of sizes");
    TD_TRY(td_literal_scan(json, place, &list));
    if (list.depth != 1 || list.count > TD_MAX_NESTING)
        return td_fail(json->err, TD_ERR_SHAPE, place, "%s must be a flat list, for a rank of at most %d",
                       td_place_text(place).text, TD_MAX_RANK);
    shape->rank = (int)list.count;
    TD_TRY(td_literal_read(&list, place, TD_INT64, TD_READ_DECLARED, shape->extents, json->arena, json->err));
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] < lowest)
            return td_fail(json->err, TD_ERR_SHAPE, place, "%s[%d] is %" PRId64 ", which is negative",
                           td_place_text(place).text, axis, shape->extents[axis]);
    return TD_OK;
}

/* Lists that are empty hide the extents below them. */
static bool nesting_fits(const td_literal *data, const td_json_shape *shape, bool ragged) {
    if (data->depth > shape->rank || (data->offsets && !ragged)) return false;
    for (int level = 0; level < data->depth; level++)
        if (data->extents[level] != shape->extents[level] && !(ragged && level == 1)) return false;
    return data->depth == shape->rank || (data->depth > 0 && data->extents[data->depth - 1] == 0 && !data->count);
}

static td_status apply_even_sequences(td_value *value, const td_literal *data, td_arena *arena, td_error *err) {
    td_tensor even = {.rank = 2, .shape = {data->extents[0], data->depth > 1 ? data->extents[1] : 0}};
    TD_TRY(td_view_as_sequences(&even, "data", &value->place, arena, err));
    set_sequences(&value->tensor, even.batch, even.offsets);
    return TD_OK;
}

static td_status apply_shape(td_value *value, const td_literal *data, const td_json_shape *shape,
                             const td_place *shape_place, td_arena *arena, td_error *err) {
    bool ragged = shape->rank > 1 && shape->extents[1] == -1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] < 0 && axis != 1)
            return td_fail(err, TD_ERR_SHAPE, shape_place,
                           "%s[%d] is -1; only the second size may be, where it marks sequences",
                           td_place_text(shape_place).text, axis);
    int first = ragged ? 1 : 0; /* the first two axes of sequences are one axis of rows */
    TD_TRY(td_value_set_shape(value, shape->extents + first, shape->rank - first, err));
    bool flat = !ragged && data->depth <= 1;
    if (!flat && !nesting_fits(data, shape, ragged))
        return td_fail(err, TD_ERR_SHAPE, shape_place, "%s is %s but the data is nested as %s",
                       td_place_text(shape_place).text, td_extents_text(shape->extents, shape->rank, false).text,
                       td_extents_text(data->extents, data->depth, data->offsets).text);
    if (ragged && data->offsets) set_sequences(&value->tensor, data->extents[0], data->offsets);
    if (ragged && !data->offsets) TD_TRY(apply_even_sequences(value, data, arena, err));

    uint64_t needed = td_tensor_size_if(&value->tensor, 1);
    if (needed != data->count)
        return td_fail(err, TD_ERR_SHAPE, shape_place, "%s is %s, for %s%" PRIu64 " values, but the data has %zu",
                       td_place_text(shape_place).text, td_extents_text(shape->extents, shape->rank, false).text,
                       needed == UINT64_MAX ? "over " : "", needed, data->count);
    return td_tensor_check_size(&value->tensor, arena, err);
}

td_status td_value_from_members(td_value *value, td_literal *data, const td_json_shape *shape, td_arena *arena,
                                td_error *err) {
    td_place shape_place = td_place_key(&value->place, "shape");
    if (shape)
        TD_TRY(apply_shape(value, data, shape, &shape_place, arena, err));
    else
        TD_TRY(value_from_literal(value, data, err));
    data->bare.read = read_bare;
    data->is_data = true;
    value->bare = &data->bare;
    return TD_OK;
}

td_status td_value_declare(td_value *value, td_dtype dtype, td_arena *arena, td_error *err) {
    TD_TRY(value->bare->read(value, dtype, TD_READ_DECLARED, &value->tensor, arena, err));
    value->bare = NULL;
    return TD_OK;
}

td_status td_value_declare_unless_gaps(td_value *value, td_dtype dtype, td_arena *arena, td_error *err) {
    bool may_have_gaps = !td_dtype_in(dtype, TD_ANY_FLOAT) && value->bare->has & (TD_HAS_NULL | TD_HAS_FLOAT);
    if (!may_have_gaps) return td_value_declare(value, dtype, arena, err);
    ((td_literal *)value->bare)->has_no_floats = true;
    return TD_OK;
}

enum { DTYPE, SHAPE, DATA, LENGTHS, OFFSETS };

typedef struct {
    unsigned seen;
    td_dtype dtype;
    td_json_shape shape;
    td_literal *data;
    td_value splits; /* lengths or offsets */
    td_literal splits_literal;
} tensor_object;

static bool has(const tensor_object *object, int key) {
    return td_json_has_key(object->seen, key);
}

static td_status visit_tensor_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"dtype", "shape", "data", "lengths", "offsets", NULL};
    tensor_object *object = context;
    int key;
    TD_TRY(td_json_key(place, keys, &object->seen, &key, json->err));
    switch (key) {
    case DTYPE: return td_json_read_dtype(json, place, &object->dtype);
    case SHAPE: return td_json_read_shape(json, place, -1, &object->shape);
    case DATA: return td_literal_scan(json, place, object->data);
    default:
        if (has(object, LENGTHS) && has(object, OFFSETS))
            return td_fail(json->err, TD_ERR_ARG, place, "%s has both lengths and offsets; give one",
                           td_place_text(place->parent).text);
        object->splits = (td_value){.place = *place};
        TD_TRY(td_literal_scan(json, place, &object->splits_literal));
        TD_TRY(value_from_literal(&object->splits, &object->splits_literal, json->err));
        return td_value_declare(&object->splits, TD_INT64, json->arena, json->err);
    }
}

static td_status read_tensor_object(td_json *json, td_value *value, td_literal *data, td_declare *declare) {
    tensor_object object;
    object.seen = 0;
    object.data = data;
    TD_TRY(td_json_object(json, &value->place, visit_tensor_member, &object));
    if (!has(&object, DATA))
        return td_fail(json->err, TD_ERR_ARG, &value->place, "%s has no \"data\"", td_place_text(&value->place).text);

    TD_TRY(td_value_from_members(value, data, has(&object, SHAPE) ? &object.shape : NULL, json->arena, json->err));
    const td_value *splits = &object.splits;
    if (has(&object, LENGTHS))
        TD_TRY(td_split_by_lengths(&value->tensor, td_place_text(&value->place).text, &splits->tensor, &splits->place,
                                   json->arena, json->err));
    if (has(&object, OFFSETS))
        TD_TRY(td_split_by_offsets(&value->tensor, td_place_text(&value->place).text, &splits->tensor, &splits->place,
                                   json->arena, json->err));
    return has(&object, DTYPE) ? declare(value, object.dtype, json->arena, json->err) : TD_OK;
}

static td_status read_value(td_json *json, const td_place *place, td_value *value, td_declare *declare) {
    TD_NEW(td_literal, literal, 1, json->arena, json->err);
    *value = (td_value){.name = value->name, .place = *place};
    if (td_json_peek(json) == '{') return read_tensor_object(json, value, literal, declare);
    TD_TRY(td_literal_scan(json, place, literal));
    return value_from_literal(value, literal, json->err);
}

td_status td_json_read_value(td_json *json, const td_place *place, td_value *value) {
    return read_value(json, place, value, td_value_declare);
}

td_status td_json_read_value_with_gaps(td_json *json, const td_place *place, td_value *value) {
    return read_value(json, place, value, td_value_declare_unless_gaps);
}

td_status td_json_append_value(td_json *json, const td_place *place, void *values) {
    td_value *value = td_buffer_grow(values, sizeof *value, json->arena, json->err);
    if (!value) return td_failure(json->err);
    value->name = place->key;
    return td_json_read_value(json, place, value);
}
