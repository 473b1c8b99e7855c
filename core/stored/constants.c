#include "core/stored/constants.h"

#include "core/base/names.h"
#include "core/io/binary/npy.h"
#include "core/io/binary/safetensors.h"
#include "core/io/file.h"

static const char *fault_of_line(td_string line, bool is_last) {
    if (!td_is_utf8(line)) return "is not UTF-8; save the file as UTF-8";
    if (memchr(line.bytes, '\r', line.size)) return "has a lone CR; end lines with LF or CRLF";
    if (is_last && !line.size) return "is blank, and would be one more entry; remove it";
    return NULL;
}

/* A line's number is its id, so whatever could shift or hide one is refused. */
static td_status read_lines(td_string text, td_tensor *lines, td_arena *arena, td_error *err) {
    const char *encoding = td_wide_encoding(text);
    if (encoding) return td_fail(err, TD_ERR_MALFORMED, NULL, "it is " TD_PLAIN " text; save it as UTF-8", encoding);
    text = td_skip_byte_order_mark(text);
    if (!text.size)
        return td_fail(err, TD_ERR_MALFORMED, NULL, "it is empty; for no entries, write the constant as []");
    *lines = (td_tensor){.dtype = TD_STRING, .rank = 1};
    for (td_string rest = text; rest.size; td_split(&rest, '\n')) lines->shape[0]++;
    TD_TRY(td_tensor_alloc(lines, arena, err));
    for (size_t i = 0, count = td_tensor_count(lines); i < count; i++) {
        td_string line = td_split(&text, '\n');
        if (line.size && line.bytes[line.size - 1] == '\r') line.size--;
        const char *fault = fault_of_line(line, i + 1 == count);
        if (fault) return td_fail(err, TD_ERR_MALFORMED, NULL, "line %zu " TD_PLAIN, i + 1, fault);
        ((td_string *)lines->data)[i] = line;
    }
    return TD_OK;
}

static td_status pick_tensor(td_string file, td_string name, td_tensor *tensor, td_arena *arena, td_error *err) {
    td_buffer found = {0};
    TD_TRY(td_safetensors_read(file, NULL, &found, NULL, NULL, arena, err));
    td_values tensors = td_values_in(&found);
    td_index names;
    TD_TRY(td_values_index(tensors, &names, arena, err));
    int64_t only = tensors.count == 1 ? 0 : -1, position = name.bytes ? td_index_find(&names, name) : only;
    if (position >= 0) {
        *tensor = tensors.items[position].tensor;
        return TD_OK;
    }
    td_hint hint = {.typed = name};
    for (size_t i = 0; i < tensors.count; i++) td_hint_offer(&hint, tensors.items[i].name);
    if (!name.bytes) return td_fail(err, TD_ERR_ARG, NULL, "give \"tensor\", to choose among %s", hint.all.text);
    return td_fail(err, TD_ERR_ARG, NULL, "it has no tensor %s%s", td_quote(name).text, td_hint_text(&hint).text);
}

enum { FILE_NAME, TENSOR_NAME };

typedef struct {
    unsigned seen;
    td_string names[2];
} file_object;

typedef enum { NPY, SAFETENSORS, TXT, FORMAT_COUNT } file_format;

/* A tensor that some constant has taken from a file. Its reading keeps the index that a step builds of it. */
typedef struct {
    const char *content;
    file_format format;
    td_string tensor_name;
    td_reading *reading;
} loaded_tensor;

static td_reading *find_loaded(const td_buffer *tensors, const loaded_tensor *wanted) {
    const loaded_tensor *all = (const loaded_tensor *)tensors->bytes;
    for (size_t i = 0; i < tensors->size / sizeof *all; i++) {
        bool same_file = all[i].content == wanted->content && all[i].format == wanted->format;
        td_string name = all[i].tensor_name, wanted_name = wanted->tensor_name;
        bool both_named = name.bytes && wanted_name.bytes, neither_named = !name.bytes && !wanted_name.bytes;
        if (same_file && (neither_named || (both_named && td_string_equal(name, wanted_name)))) return all[i].reading;
    }
    return NULL;
}

static td_status decode(td_string content, const loaded_tensor *wanted, td_tensor *tensor, td_arena *arena,
                        td_error *err) {
    switch (wanted->format) {
    case NPY: return td_npy_read(content, NULL, tensor, arena, err);
    case SAFETENSORS: return pick_tensor(content, wanted->tensor_name, tensor, arena, err);
    default: return read_lines(content, tensor, arena, err);
    }
}

static const char *const extensions[FORMAT_COUNT] = {".npy", ".safetensors", ".txt"};

bool td_is_constant_file(td_string name) {
    for (size_t format = 0; format < FORMAT_COUNT; format++)
        if (td_has_extension(name, extensions[format])) return true;
    return false;
}

static td_status load_file(const file_object *object, const td_folder *folder, td_buffer *files, td_value *constant,
                           td_arena *arena, td_error *err) {
    td_string path = object->names[FILE_NAME], content;
    loaded_tensor wanted = {.tensor_name = object->names[TENSOR_NAME]};
    while (wanted.format < FORMAT_COUNT && !td_has_extension(path, extensions[wanted.format])) wanted.format++;
    if (wanted.format == FORMAT_COUNT)
        return td_fail(err, TD_ERR_ARG, NULL, "it must be a .npy, .safetensors or .txt file");
    if (wanted.format != SAFETENSORS && wanted.tensor_name.bytes)
        return td_fail(err, TD_ERR_ARG, NULL, "\"tensor\" goes only with a .safetensors file");
    TD_TRY(td_folder_read(folder, path, &content, arena, err));
    TD_TRY(td_buffer_append(files, &(td_named_file){path, content}, sizeof(td_named_file), arena, err));

    wanted.content = content.bytes;
    constant->readings = find_loaded(&folder->loaded->tensors, &wanted);
    if (constant->readings) {
        constant->tensor = constant->readings->tensor;
        return TD_OK;
    }
    TD_TRY(decode(content, &wanted, &constant->tensor, arena, err));
    TD_TRY(td_value_read(constant, constant->tensor.dtype, 0, &wanted.reading, arena, err));
    return td_buffer_append(&folder->loaded->tensors, &wanted, sizeof wanted, arena, err);
}

static td_status visit_file_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"file", "tensor", NULL};
    file_object *object = context;
    int key;
    TD_TRY(td_json_key(place, keys, &object->seen, &key, json->err));
    return td_json_string(json, place, &object->names[key]);
}

td_status td_constant_read(td_json *json, const td_place *place, const td_folder *folder, td_buffer *files,
                           td_value *constant) {
    *constant = (td_value){.name = place->key, .place = *place};
    td_string file = {0};
    if (td_json_peek(json) == '{') TD_TRY(td_json_look_ahead(*json, "file", &file));
    if (!file.bytes) return td_json_read_value(json, place, constant);
    if (!folder)
        return td_fail(json->err, TD_ERR_ARG, place,
                       "%s names a file, which only a stored pipeline can; here, write its values in its place",
                       td_place_text(place).text);
    file_object object = {0};
    TD_TRY(td_json_object(json, place, visit_file_member, &object));
    if (load_file(&object, folder, files, constant, json->arena, json->err) == TD_OK) return TD_OK;
    return td_error_prefix(json->err, TD_PLAIN ", from " TD_PLAIN ": ", td_place_text(place).text,
                           td_quote(object.names[FILE_NAME]).text);
}
