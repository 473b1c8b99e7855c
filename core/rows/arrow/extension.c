#include "core/rows/arrow/extension.h"

#include "core/json/cursor.h"

enum { BYTES_OF_128_BITS = 16 };

/* What the known types say in their metadata, a JSON object. Each is a value as it is written, or empty. */
typedef struct {
    td_string shape, permutation, freq, type_name, vendor_name;
} parameters;

/* Metadata is a count of pairs, and then each key and each value after its size; counts and sizes are int32. */
static td_string take_sized(const char **at) {
    int32_t size;
    memcpy(&size, *at, sizeof size);
    td_string text = {*at + sizeof size, size < 0 ? 0 : (size_t)size};
    *at = text.bytes + text.size;
    return text;
}

static td_string metadata_at(const struct ArrowSchema *schema, const char *wanted) {
    int32_t pairs;
    memcpy(&pairs, schema->metadata, sizeof pairs);
    const char *at = schema->metadata + sizeof pairs;
    for (int32_t i = 0; i < pairs; i++) {
        td_string key = take_sized(&at), value = take_sized(&at);
        if (td_string_is(key, wanted)) return value;
    }
    return td_str("");
}

static td_status visit_parameter(td_json *json, const td_place *place, void *context) {
    parameters *found = context;
    if (td_string_is(place->key, "shape")) return td_json_skip(json, &found->shape);
    if (td_string_is(place->key, "permutation")) return td_json_skip(json, &found->permutation);
    if (td_string_is(place->key, "freq")) return td_json_skip(json, &found->freq);
    if (td_string_is(place->key, "type_name")) return td_json_skip(json, &found->type_name);
    return td_json_skip(json, td_string_is(place->key, "vendor_name") ? &found->vendor_name : NULL);
}

static td_string inside(td_string text, const char *opening) {
    return td_starts_with(text, opening) ? (td_string){text.bytes + 1, text.size - 2} : td_str("");
}

/* Gives their count, which is 0 if the text is no list of whole numbers. */
static int parse_axes(td_string list, uint64_t axes[TD_MAX_RANK]) {
    int count = 0;
    for (td_string rest = inside(list, "["); rest.bytes; count++)
        if (count == TD_MAX_RANK || !td_parse_digits(td_trim(td_split(&rest, ',')), &axes[count])) return 0;
    return count;
}

/* The shape is the stored one. Logical axis i is stored axis permutation[i]. */
static bool read_tensor(const parameters *given, size_t items, td_arrow_tensor *tensor) {
    uint64_t shape[TD_MAX_RANK], order[TD_MAX_RANK], strides[TD_MAX_RANK], size = 1;
    const int rank = parse_axes(given->shape, shape);
    for (int axis = rank - 1; axis >= 0; axis--) {
        order[axis] = (uint64_t)axis;
        strides[axis] = size;
        size = td_size_mul(size, shape[axis]);
    }
    if (rank == 0 || size == 0 || size != items) return false;
    bool has_order = given->permutation.size && !td_string_is(given->permutation, "null");
    if (has_order && parse_axes(given->permutation, order) != rank) return false;
    *tensor = (td_arrow_tensor){.rank = rank, .size = (int64_t)size};
    bool is_taken[TD_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        uint64_t stored = order[axis];
        if (stored >= (uint64_t)rank || is_taken[stored]) return false;
        is_taken[stored] = true;
        tensor->shape[axis] = (int64_t)shape[stored];
        tensor->strides[axis] = (int64_t)strides[stored];
        tensor->is_permuted |= stored != (uint64_t)axis;
    }
    return true;
}

int64_t td_arrow_stored_position(const td_arrow_tensor *tensor, int64_t position) {
    int64_t within = 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        within += position % tensor->shape[axis] * tensor->strides[axis];
        position /= tensor->shape[axis];
    }
    return position * tensor->size + within;
}

/* Returns false if the type is not known, or does not have this storage. Only a tensor has its `tensor` filled. */
static bool apply(td_string name, const parameters *given, td_arrow_layout *layout, td_arrow_tensor *tensor) {
    const bool has_128_bits = layout->kind == TD_ARROW_FIXED_TEXT && layout->width == BYTES_OF_128_BITS;
    if (td_string_is(name, "arrow.json") || td_string_is(name, "pandas.interval")) return true;
    if (td_string_is(name, "arrow.uuid")) {
        layout->meaning = TD_ARROW_UUID;
        return has_128_bits;
    }
    if (td_string_is(name, "arrow.bool8")) {
        layout->meaning = TD_ARROW_BYTE_BOOL;
        return layout->kind == TD_ARROW_NUMBER && layout->dtype == TD_INT8;
    }
    if (td_string_is(name, "pandas.period")) {
        layout->meaning = TD_ARROW_PERIOD;
        return layout->kind == TD_ARROW_NUMBER && layout->dtype == TD_INT64 &&
               td_parse_period(inside(given->freq, "\""), &layout->period);
    }
    if (td_string_is(name, "arrow.fixed_shape_tensor")) {
        if (layout->kind != TD_ARROW_FIXED_LIST || !read_tensor(given, layout->width, tensor)) return false;
        *layout = (td_arrow_layout){TD_ARROW_FIXED_LIST, (size_t)tensor->shape[0], .tensor = tensor};
        return true;
    }
    bool is_duckdbs = td_string_is(name, "arrow.opaque") && td_string_is(given->vendor_name, "\"DuckDB\"");
    bool is_unsigned = td_string_is(given->type_name, "\"uhugeint\"");
    *layout = (td_arrow_layout){TD_ARROW_DECIMAL, BYTES_OF_128_BITS, .is_unsigned = is_unsigned};
    return is_duckdbs && has_128_bits && (is_unsigned || td_string_is(given->type_name, "\"hugeint\""));
}

td_status td_arrow_apply_extension(const struct ArrowSchema *schema, const td_place *place, td_arrow_layout *layout,
                                   td_arena *arena, td_error *err) {
    if (!schema->metadata) return TD_OK;
    td_string name = metadata_at(schema, "ARROW:extension:name");
    if (!name.size) return TD_OK;
    td_string text = metadata_at(schema, "ARROW:extension:metadata"), none = td_str("");
    parameters given = {none, none, none, none, none};
    td_json json = {text.bytes, text.bytes, text.bytes + text.size, arena, err};
    td_status status =
        td_starts_with(td_trim(text), "{") ? td_json_object(&json, NULL, visit_parameter, &given) : TD_OK;
    if (!td_is_refusal(status)) TD_TRY(status);
    TD_NEW(td_arrow_tensor, tensor, 1, arena, err);
    if (status == TD_OK && !schema->dictionary && apply(name, &given, layout, tensor)) return TD_OK;
    return td_fail(err, TD_ERR_DTYPE, place,
                   "column %s has an Arrow extension type that cannot be read: %s%s%s; cast it to numbers, text, "
                   "timestamps, lists or structs",
                   td_place_text(place).text, td_excerpt(name).text, text.size ? " " : "", td_excerpt(text).text);
}
