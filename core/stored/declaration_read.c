#include "core/stored/declaration_read.h"

#include "core/stored/default.h"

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
    case SHAPE: return td_json_read_shape(json, place, TD_UNKNOWN_SIZE, &object->shape);
    case RAGGED: return td_json_bool(json, place, &declaration->type.ragged);
    case DESCRIPTION: return td_json_string(json, place, &declaration->description);
    default:
        if (td_json_peek(json) == '{') return td_json_fail_type(json, place, "a value or a list");
        return td_json_skip(json, &declaration->fallback.written);
    }
}

/* Sequences are declared as replies show them, [B,-1,...], or by the shape of their concatenated rows. */
static td_status set_shape(td_tensor *type, const td_json_shape *shape, const td_place *place, td_error *err) {
    const int64_t *extents = shape->extents;
    int rank = shape->rank;
    if (type->ragged && rank > 1 && extents[1] == TD_UNKNOWN_SIZE) {
        type->batch = *extents++;
        rank--;
    }
    if (type->ragged && (rank == 0 || extents[0] != TD_UNKNOWN_SIZE))
        return td_fail(err, TD_ERR_SHAPE, place, "%s is ragged, so its shape must start with [-1,-1",
                       td_place_text(place).text);
    td_value sized = {.place = *place};
    TD_TRY(td_value_set_shape(&sized, extents, rank, err));
    type->rank = rank;
    memcpy(type->shape, sized.tensor.shape, sizeof type->shape);
    return TD_OK;
}

td_status td_declaration_read(td_json *json, const td_place *place, td_declaration *declaration) {
    TD_NEW(char, name, place->key.size + 1, json->arena, json->err);
    memcpy(name, place->key.bytes, place->key.size);
    *declaration =
        (td_declaration){.name = {name, place->key.size}, .type = {.rank = TD_UNKNOWN_RANK, .batch = TD_UNKNOWN_SIZE}};
    declaration_object object = {.declaration = declaration};
    TD_TRY(td_json_object(json, place, visit_member, &object));
    if (!td_json_has_key(object.seen, DTYPE))
        return td_fail(json->err, TD_ERR_ARG, place, "%s has no \"dtype\"", td_place_text(place).text);
    if (td_json_has_key(object.seen, SHAPE)) TD_TRY(set_shape(&declaration->type, &object.shape, place, json->err));
    if (!td_json_has_key(object.seen, DEFAULT)) return TD_OK;
    return td_default_read(declaration, &(td_place){place, td_str("default"), 0}, json->arena, json->err);
}
