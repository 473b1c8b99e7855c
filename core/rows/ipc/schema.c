#include "core/rows/ipc/schema.h"

#include "core/rows/ipc/format.h"

#include <inttypes.h>

enum { DEEPEST = 64, ANY_CHILDREN = -1, BYTES_PER_PAIR = 64 };

typedef struct {
    td_ipc_reader *reader;
    td_ipc_field *root;
    size_t fields_left; /* tables may be shared, so a small schema could unfold into billions */
} walk;

typedef struct {
    const char *format; /* NULL where parameters decide it */
    td_ipc_storage storage;
    size_t width;
    int children;
    bool is_utf8;
} type;

static const type types[] = {
    [TD_IPC_NULL] = {"n", TD_IPC_OPAQUE},
    [TD_IPC_INT] = {NULL, TD_IPC_VALUES},
    [TD_IPC_FLOAT] = {NULL, TD_IPC_VALUES},
    [TD_IPC_BINARY] = {"z", TD_IPC_TEXT, 4},
    [TD_IPC_STRING] = {"u", TD_IPC_TEXT, 4, .is_utf8 = true},
    [TD_IPC_BOOL] = {"b", TD_IPC_BITS},
    [TD_IPC_DECIMAL] = {NULL, TD_IPC_VALUES},
    [TD_IPC_DATE] = {NULL, TD_IPC_VALUES},
    [TD_IPC_TIME] = {NULL, TD_IPC_VALUES},
    [TD_IPC_TIMESTAMP] = {NULL, TD_IPC_VALUES, 8},
    [TD_IPC_INTERVAL] = {NULL, TD_IPC_VALUES},
    [TD_IPC_LIST] = {"+l", TD_IPC_ITEMS, 4, 1},
    [TD_IPC_STRUCT] = {"+s", TD_IPC_CHILDREN, 1, ANY_CHILDREN},
    [TD_IPC_UNION] = {NULL, TD_IPC_OPAQUE, 0, ANY_CHILDREN},
    [TD_IPC_FIXED_BINARY] = {NULL, TD_IPC_VALUES},
    [TD_IPC_FIXED_LIST] = {NULL, TD_IPC_CHILDREN, 0, 1},
    [TD_IPC_MAP] = {"+m", TD_IPC_ITEMS, 4, 1},
    [TD_IPC_DURATION] = {NULL, TD_IPC_VALUES, 8},
    [TD_IPC_LARGE_BINARY] = {"Z", TD_IPC_TEXT, 8},
    [TD_IPC_LARGE_STRING] = {"U", TD_IPC_TEXT, 8, .is_utf8 = true},
    [TD_IPC_LARGE_LIST] = {"+L", TD_IPC_ITEMS, 8, 1},
    [TD_IPC_RUN_ENDS] = {"+r", TD_IPC_OPAQUE, 0, 2},
    [TD_IPC_BINARY_VIEW] = {"vz", TD_IPC_VIEWS, sizeof(td_ipc_view)},
    [TD_IPC_STRING_VIEW] = {"vu", TD_IPC_VIEWS, sizeof(td_ipc_view), .is_utf8 = true},
    [TD_IPC_LIST_VIEW] = {"+vl", TD_IPC_RANGES, 4, 1},
    [TD_IPC_LARGE_LIST_VIEW] = {"+vL", TD_IPC_RANGES, 8, 1},
};

/* The structs lie in the arena, but the interface takes one with no release for released. */
static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static void set_type(td_ipc_field *field, const type *given) {
    static const int64_t buffer_counts[] = {
        [TD_IPC_BITS] = 2,  [TD_IPC_VALUES] = 2, [TD_IPC_TEXT] = 3,     [TD_IPC_VIEWS] = 3,
        [TD_IPC_ITEMS] = 2, [TD_IPC_RANGES] = 3, [TD_IPC_CHILDREN] = 1,
    };
    field->schema.format = given->format;
    field->schema.flags = ARROW_FLAG_NULLABLE;
    field->schema.release = release_schema;
    field->array.n_buffers = buffer_counts[given->storage];
    field->array.buffers = field->buffers;
    field->array.release = release_array;
    field->storage = given->storage;
    field->width = given->width;
    field->is_utf8 = given->is_utf8;
}

/* Each of these sets the field's width, and gives its format, which is NULL or empty if the type is impossible. */

static const char *integer_format(td_flat_table parameters, td_ipc_field *field) {
    static const char *const formats[][2] = {{"C", "c"}, {"S", "s"}, {"I", "i"}, {"L", "l"}, {"_plu128", "_pli128"}};
    int64_t bits = td_flat_integer(parameters, TD_IPC_INT_BITS, 4, 0);
    field->is_signed = td_flat_integer(parameters, TD_IPC_INT_IS_SIGNED, 1, 0);
    field->width = (size_t)bits / 8;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (bits == 8 << i) return formats[i][field->is_signed];
    return NULL;
}

/* For the types whose first slot is a choice: of a precision, a unit or a mode. */
static const char *chosen_format(td_ipc_type tag, td_flat_table parameters, td_ipc_field *field) {
    enum { MOST_CHOICES = 4 };
    static const struct {
        int64_t usual;
        const char *formats[MOST_CHOICES];
        size_t widths[MOST_CHOICES];
    } choices[] = {
        [TD_IPC_FLOAT] = {0, {"e", "f", "g"}, {2, 4, 8}},
        [TD_IPC_DATE] = {1, {"tdD", "tdm"}, {4, 8}},
        [TD_IPC_TIME] = {1, {"tts", "ttm", "ttu", "ttn"}, {4, 4, 8, 8}},
        [TD_IPC_TIMESTAMP] = {0, {"tss:", "tsm:", "tsu:", "tsn:"}, {8, 8, 8, 8}},
        [TD_IPC_INTERVAL] = {0, {"tiM", "tiD", "tin"}, {4, 8, 16}},
        [TD_IPC_UNION] = {0, {"+us:", "+ud:"}, {1, 2}},
        [TD_IPC_DURATION] = {1, {"tDs", "tDm", "tDu", "tDn"}, {8, 8, 8, 8}},
    };
    uint64_t choice = (uint64_t)td_flat_integer(parameters, 0, 2, choices[tag].usual);
    if (choice >= MOST_CHOICES) return NULL;
    field->width = choices[tag].widths[choice];
    return choices[tag].formats[choice];
}

static td_phrase decimal_format(td_flat_table parameters, td_ipc_field *field) {
    enum { PRECISION, SCALE, BITS };
    int64_t bits = td_flat_integer(parameters, BITS, 4, 128);
    if (bits != 32 && bits != 64 && bits != 128 && bits != 256) return (td_phrase){""};
    field->width = (size_t)bits / 8;
    return td_phrase_of("d:%" PRId64 ",%" PRId64 ",%" PRId64, td_flat_integer(parameters, PRECISION, 4, 0),
                        td_flat_integer(parameters, SCALE, 4, 0), bits);
}

static td_phrase fixed_size_format(const char *prefix, td_flat_table parameters, td_ipc_field *field) {
    int64_t size = td_flat_integer(parameters, 0, 4, 0);
    field->width = (size_t)size;
    return size < 0 ? (td_phrase){""} : td_phrase_of("%s%" PRId64, prefix, size);
}

static td_status keep_format(walk *w, td_phrase format, td_ipc_field *field) {
    size_t size = strlen(format.text);
    TD_NEW(char, kept, size + 1, w->reader->arena, w->reader->err);
    field->schema.format = size ? memcpy(kept, format.text, size) : NULL;
    return TD_OK;
}

static td_status read_parameters(walk *w, td_ipc_type tag, td_flat_table parameters, td_ipc_field *field) {
    enum { ZONE = 1 };
    switch (tag) {
    case TD_IPC_INT: field->schema.format = integer_format(parameters, field); return TD_OK;
    case TD_IPC_DECIMAL: return keep_format(w, decimal_format(parameters, field), field);
    case TD_IPC_FIXED_BINARY: return keep_format(w, fixed_size_format("w:", parameters, field), field);
    case TD_IPC_FIXED_LIST: return keep_format(w, fixed_size_format("+w:", parameters, field), field);
    default: field->schema.format = chosen_format(tag, parameters, field);
    }
    if (tag != TD_IPC_TIMESTAMP || !field->schema.format) return TD_OK;
    td_string zone = td_flat_string(parameters, ZONE);
    return keep_format(w, td_phrase_of("%s%s", field->schema.format, td_excerpt(zone).text), field);
}

static char *put_sized(char *at, td_string text) {
    int32_t size = (int32_t)text.size;
    return mempcpy(mempcpy(at, &size, sizeof size), text.bytes, text.size);
}

/* They name an extension type, and a kept column takes them along. */
static td_status read_metadata(walk *w, td_flat_vector pairs, td_ipc_field *field) {
    if (!pairs.count) return TD_OK;
    TD_TRY(td_ipc_charge(w->reader, pairs.count * BYTES_PER_PAIR));
    int32_t count = (int32_t)pairs.count;
    size_t size = sizeof count;
    for (size_t i = 0; i < pairs.count; i++)
        for (int slot = TD_IPC_PAIR_KEY; slot <= TD_IPC_PAIR_VALUE; slot++)
            size += sizeof count + td_flat_string(td_flat_table_at(pairs, i), slot).size;
    TD_NEW(char, metadata, size, w->reader->arena, w->reader->err);
    char *at = mempcpy(metadata, &count, sizeof count);
    for (size_t i = 0; i < pairs.count; i++)
        for (int slot = TD_IPC_PAIR_KEY; slot <= TD_IPC_PAIR_VALUE; slot++)
            at = put_sized(at, td_flat_string(td_flat_table_at(pairs, i), slot));
    field->schema.metadata = metadata;
    return TD_OK;
}

static td_status read_children(walk *w, td_flat_vector tables, td_ipc_field *parent, int depth);

static td_status read_type(walk *w, td_flat_table table, td_ipc_field *field, int depth) {
    int64_t tag = td_flat_integer(table, TD_IPC_FIELD_TYPE_TAG, 1, 0);
    if (tag < TD_IPC_NULL || tag > TD_IPC_LARGE_LIST_VIEW) return td_ipc_fail(w->reader, field, "the type is unknown");
    set_type(field, &types[tag]);
    if (!field->schema.format)
        TD_TRY(read_parameters(w, (td_ipc_type)tag, td_flat_child(table, TD_IPC_FIELD_TYPE), field));
    if (tag == TD_IPC_MAP && td_flat_integer(td_flat_child(table, TD_IPC_FIELD_TYPE), 0, 1, 0))
        field->schema.flags |= ARROW_FLAG_MAP_KEYS_SORTED;
    td_flat_vector children = td_flat_tables(table, TD_IPC_FIELD_CHILDREN);
    bool has_its_children = types[tag].children == ANY_CHILDREN || children.count == (size_t)types[tag].children;
    if (!field->schema.format || !has_its_children) return td_ipc_fail(w->reader, field, "the type is impossible");
    return read_children(w, children, field, depth + 1);
}

static td_status read_encoding(walk *w, td_flat_table encoding, td_ipc_field *field) {
    td_flat_table index_type = td_flat_child(encoding, TD_IPC_ENCODING_INDEX_TYPE);
    set_type(field, &(type){"i", TD_IPC_VALUES, sizeof(int32_t)});
    field->is_signed = true;
    if (index_type.at) field->schema.format = integer_format(index_type, field);
    if (!field->schema.format || field->width > sizeof(int64_t))
        return td_ipc_fail(w->reader, field, "the type of the indices is impossible");
    TD_NEW(td_ipc_field, values, 1, w->reader->arena, w->reader->err);
    values->place = field->place;
    field->dictionary = values;
    field->schema.dictionary = &values->schema;
    field->array.dictionary = &values->array;
    if (td_flat_integer(encoding, TD_IPC_ENCODING_IS_ORDERED, 1, 0))
        field->schema.flags |= ARROW_FLAG_DICTIONARY_ORDERED;
    field->dictionary_id = td_flat_integer(encoding, TD_IPC_ENCODING_ID, 8, 0);
    field->next_encoded = w->root->next_encoded;
    w->root->next_encoded = field;
    return TD_OK;
}

static td_status read_field(walk *w, td_flat_table table, const td_ipc_field *parent, td_ipc_field *field, int depth) {
    td_string name = td_flat_string(table, TD_IPC_FIELD_NAME);
    TD_TRY(td_ipc_charge(w->reader, name.size));
    if (strlen(name.bytes) != name.size || !td_is_utf8(name))
        return td_ipc_fail(w->reader, parent, "a field's name is not UTF-8, or has a NUL");
    field->schema.name = name.bytes;
    field->place = (td_place){parent == w->root ? NULL : &parent->place, name};
    TD_TRY(read_metadata(w, td_flat_tables(table, TD_IPC_FIELD_METADATA), field));
    td_flat_table encoding = td_flat_child(table, TD_IPC_FIELD_DICTIONARY);
    if (encoding.at) TD_TRY(read_encoding(w, encoding, field));
    TD_TRY(read_type(w, table, field->dictionary ? field->dictionary : field, depth));
    if (!td_flat_integer(table, TD_IPC_FIELD_NULLABLE, 1, 0)) field->schema.flags &= ~ARROW_FLAG_NULLABLE;
    return TD_OK;
}

static td_status read_children(walk *w, td_flat_vector tables, td_ipc_field *parent, int depth) {
    size_t count = tables.count;
    if (count == 0) return TD_OK;
    if (depth > DEEPEST) return td_ipc_fail(w->reader, NULL, td_phrase_of("types nest over %d deep", DEEPEST).text);
    if (count > w->fields_left) return td_ipc_fail(w->reader, NULL, "the schema has more fields than it has room for");
    w->fields_left -= count;
    TD_NEW(td_ipc_field, children, count, w->reader->arena, w->reader->err);
    TD_NEW(struct ArrowSchema *, schemas, count, w->reader->arena, w->reader->err);
    TD_NEW(struct ArrowArray *, arrays, count, w->reader->arena, w->reader->err);
    parent->children = children;
    parent->schema.children = schemas;
    parent->array.children = arrays;
    parent->schema.n_children = parent->array.n_children = (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        schemas[i] = &children[i].schema;
        arrays[i] = &children[i].array;
        TD_TRY(read_field(w, td_flat_table_at(tables, i), parent, &children[i], depth));
    }
    return TD_OK;
}

td_status td_ipc_read_schema(td_ipc_reader *reader, td_flat_table schema, td_ipc_field *root) {
    if (td_flat_integer(schema, TD_IPC_SCHEMA_ENDIANNESS, 2, 0))
        return td_fail(reader->err, TD_ERR_MALFORMED, NULL, "the Arrow body is big-endian; write it little-endian");
    *root = (td_ipc_field){.schema.name = ""};
    set_type(root, &types[TD_IPC_STRUCT]);
    walk w = {reader, root, schema.buffer->size / sizeof(uint32_t)};
    TD_TRY(read_children(&w, td_flat_tables(schema, TD_IPC_SCHEMA_FIELDS), root, 1));
    return schema.at && !schema.buffer->is_damaged ? TD_OK : td_ipc_fail(reader, NULL, "its schema cannot be read");
}
