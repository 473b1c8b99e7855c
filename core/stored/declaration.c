#include "core/stored/declaration.h"

#include "core/tensor/ragged.h"

static bool fits(const td_tensor *type, const td_tensor *tensor) {
    if (type->rank == TD_UNKNOWN_RANK) return true;
    if (type->rank != tensor->rank || (type->ragged && type->batch != -1 && type->batch != tensor->batch)) return false;
    for (int axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] != -1 && type->shape[axis] != tensor->shape[axis]) return false;
    return true;
}

td_status td_declaration_apply(const td_declaration *declaration, td_value *value, td_arena *arena, td_error *err) {
    const td_tensor *type = &declaration->type;
    td_tensor *tensor = &value->tensor;
    const char *name = declaration->name.bytes;
    if (value->bare) TD_TRY(td_value_declare(value, type->dtype, arena, err));
    if (tensor->dtype != type->dtype)
        return td_fail(err, TD_ERR_DTYPE, &value->place, "input %s is %s, but the pipeline declares it %s", name,
                       td_dtype_name(tensor->dtype), td_dtype_name(type->dtype));
    if (type->ragged) TD_TRY(td_view_as_sequences(tensor, name, &value->place, arena, err));
    if (tensor->ragged && !type->ragged)
        return td_fail(err, TD_ERR_SHAPE, &value->place,
                       "input %s is ragged (its rows differ in length), but the pipeline declares it dense", name);
    /* An empty list cannot show the sizes below it. */
    if (tensor->rank > 0 && tensor->shape[tensor->rank - 1] == 0)
        for (; tensor->rank < type->rank; tensor->rank++)
            tensor->shape[tensor->rank] = type->shape[tensor->rank] < 0 ? 0 : type->shape[tensor->rank];
    if (fits(type, tensor)) return td_tensor_check_size(tensor, arena, err);
    return td_fail(err, TD_ERR_SHAPE, &value->place, "input %s has shape %s, but the pipeline declares %s", name,
                   td_shape_text(tensor).text, td_shape_text(type).text);
}

td_status td_value_from_json(td_value *value, td_string text, td_string field, td_arena *arena, td_error *err) {
    TD_NEW(td_literal, literal, 1, arena, err);
    td_json json = td_json_open(text, arena, err);
    TD_TRY(td_literal_scan(&json, &value->place, field, literal));
    return td_value_from_literal(value, literal, err);
}

/* Writes a scalar as lists with the type's extents from `axis` on; any size becomes 1. */
static td_status spread(td_json *json, td_buffer *text, td_string scalar, const td_tensor *type, int axis) {
    if (axis >= type->rank) return td_buffer_append(text, scalar.bytes, scalar.size, json->arena, json->err);
    TD_TRY(td_buffer_append(text, "[", 1, json->arena, json->err));
    for (int64_t i = 0; i < (type->shape[axis] < 0 ? 1 : type->shape[axis]); i++) {
        TD_TRY(td_buffer_append(text, ",", i > 0, json->arena, json->err));
        TD_TRY(spread(json, text, scalar, type, axis + 1));
    }
    return td_buffer_append(text, "]", 1, json->arena, json->err);
}

static td_status try_default(td_json *json, const td_place *place, td_declaration *declaration, bool as_row) {
    td_tensor type = declaration->type;
    if (type.ragged && type.rank == TD_UNKNOWN_RANK) type = (td_tensor){.ragged = true, .rank = 1, .shape = {-1}};
    td_string written = declaration->written_default;
    td_buffer text = {0};
    TD_TRY(td_buffer_append(&text, "[", as_row, json->arena, json->err));
    TD_TRY(spread(json, &text, written, &type, *written.bytes == '[' ? TD_MAX_RANK : as_row && !type.ragged));
    TD_TRY(td_buffer_append(&text, "]", as_row, json->arena, json->err));
    declaration->fallback = td_span(text.bytes + as_row, text.bytes + text.size - as_row);
    declaration->fallback_is_row = as_row;

    td_declaration one_row = *declaration;
    one_row.type.batch = -1;
    td_value value = {.place = *place};
    TD_TRY(td_value_from_json(&value, td_buffer_text(&text), (td_string){0}, json->arena, json->err));
    return td_declaration_apply(&one_row, &value, json->arena, json->err);
}

static td_status check_default(td_json *json, const td_place *parent, td_declaration *declaration) {
    enum { LARGEST_DEFAULT = 1 << 20 };
    td_place place = td_place_key(parent, "default");
    uint64_t count = 1;
    for (int axis = 0; axis < declaration->type.rank; axis++)
        if (declaration->type.shape[axis] > 0) count = td_size_mul(count, (uint64_t)declaration->type.shape[axis]);
    if (count > LARGEST_DEFAULT)
        return td_fail(json->err, TD_ERR_TOO_LARGE, &place, "%s would have over %d elements",
                       td_place_text(&place).text, LARGEST_DEFAULT);
    td_status status = td_declares_rows(declaration) ? try_default(json, &place, declaration, true) : TD_ERR_SHAPE;
    if (status == TD_ERR_SHAPE) status = try_default(json, &place, declaration, false);
    return status == TD_ERR_SHAPE ? td_error_prefix(json->err, "%s does not fit: ", td_place_text(&place).text)
                                  : status;
}

enum { DTYPE, SHAPE, RAGGED, DEFAULT, DESCRIPTION };

typedef struct {
    td_declaration *declaration;
    unsigned seen;
    td_json_shape shape;
} declaration_object;

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"dtype", "shape", "ragged", "default", "description", NULL};
    declaration_object *object = context;
    td_declaration *declaration = object->declaration;
    int key;
    TD_TRY(td_json_key(place, keys, &object->seen, &key, json->err));
    switch (key) {
    case DTYPE: return td_json_read_dtype(json, place, &declaration->type.dtype);
    case SHAPE: return td_json_read_shape(json, place, -1, &object->shape);
    case RAGGED: return td_json_bool(json, place, &declaration->type.ragged);
    case DESCRIPTION: return td_json_string(json, place, &declaration->description);
    default:
        if (td_json_peek(json) == '{') return td_json_fail_type(json, place, "a value or a list");
        return td_json_skip(json, &declaration->written_default);
    }
}

/* Sequences are declared as replies show them, [B,-1,...], or by the shape of their concatenated rows. */
static td_status set_shape(td_tensor *type, const td_json_shape *shape, const td_place *place, td_error *err) {
    int by_sequence = type->ragged && shape->rank > 1 && shape->extents[1] == -1;
    if (type->ragged && !by_sequence && (shape->rank == 0 || shape->extents[0] != -1))
        return td_fail(err, TD_ERR_SHAPE, place, "%s is ragged, so its shape must start with [-1,-1",
                       td_place_text(place).text);
    td_value sized = {.place = *place};
    TD_TRY(td_value_set_shape(&sized, shape->extents + by_sequence, shape->rank - by_sequence, err));
    type->rank = sized.tensor.rank;
    memcpy(type->shape, sized.tensor.shape, sizeof type->shape);
    if (by_sequence) type->batch = shape->extents[0];
    return TD_OK;
}

td_status td_declaration_read(td_json *json, const td_place *place, td_declaration *declaration) {
    TD_NEW(char, name, place->key.size + 1, json->arena, json->err); /* terminated, for messages */
    memcpy(name, place->key.bytes, place->key.size);
    *declaration = (td_declaration){.name = {name, place->key.size}, .type = {.rank = TD_UNKNOWN_RANK, .batch = -1}};
    declaration_object object = {.declaration = declaration};
    TD_TRY(td_json_object(json, place, visit_member, &object));
    if (!(object.seen >> DTYPE & 1))
        return td_fail(json->err, TD_ERR_ARG, place, "%s has no \"dtype\"", td_place_text(place).text);
    if (object.seen >> SHAPE & 1) TD_TRY(set_shape(&declaration->type, &object.shape, place, json->err));
    return declaration->written_default.bytes ? check_default(json, place, declaration) : TD_OK;
}
