#include "core/stored/declaration.h"

#include "core/op/sizes.h"
#include "core/tensor/ragged.h"

const char *const td_time_sort_names[] = {"any", "naive", "zoned", "duration", NULL};

td_phrase td_absence_text(const td_declaration *declaration) {
    if (!declaration->fallback.given) return td_phrase_of("the pipeline gives it no default");
    const td_path *path = &declaration->path;
    td_string column = path->depth == 1 ? path->keys[0] : declaration->name;
    return td_phrase_of("it is not optional; to allow that, export with inputs={%s: {\"optional\": true}}",
                        td_quote(column).text);
}

/* An empty list cannot show the axes below it, so they are taken from the type. */
static void add_hidden_axes(const td_tensor *type, td_tensor *tensor) {
    if (tensor->rank == 0 || tensor->shape[tensor->rank - 1] != 0) return;
    while (tensor->rank < type->rank) {
        int64_t declared = type->shape[tensor->rank];
        tensor->shape[tensor->rank++] = declared == TD_UNKNOWN_SIZE ? 0 : declared;
    }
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
    add_hidden_axes(type, tensor);
    if (td_has_type(tensor, type)) return td_tensor_check_size(tensor, arena, err);
    return td_fail(err, TD_ERR_SHAPE, &value->place, "input %s has shape %s, but the pipeline declares %s", name,
                   td_shape_text(tensor).text, td_shape_text(type).text);
}
