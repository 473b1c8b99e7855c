/* The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "core/io/binary/npy.h"

#include "core/base/names.h"

typedef struct {
    td_string rest;
    const td_place *place;
    td_npy_header *header;
    td_error *err;
    bool takes_times;
} parser;

static bool take(parser *p, const char *word) {
    p->rest = td_trim(p->rest);
    if (!td_starts_with(p->rest, word)) return false;
    p->rest = (td_string){p->rest.bytes + strlen(word), p->rest.size - strlen(word)};
    return true;
}

static td_status fail_syntax(const parser *p, const char *expected) {
    return td_fail(p->err, TD_ERR_MALFORMED, p->place, "the .npy header is invalid: expected %s, found %s", expected,
                   td_quote(p->rest).text);
}

static td_status read_quoted(parser *p, td_string *text) {
    char quote = (char)(take(p, "'") ? '\'' : take(p, "\"") ? '"' : '\0');
    td_string rest = p->rest;
    *text = td_split(&rest, quote);
    if (!quote || !rest.bytes) return fail_syntax(p, "a string in quotes");
    p->rest = rest;
    return TD_OK;
}

static td_status refuse_descr(const parser *p, td_string descr, char kind) {
    if (kind == 'O')
        return td_fail(p->err, TD_ERR_DTYPE, p->place,
                       "the .npy file holds Python objects, as a pickle, which is never read; save strings with "
                       "astype(str), and ragged rows as values and lengths");
    return td_fail(p->err, TD_ERR_DTYPE, p->place,
                   "the .npy dtype %s is not supported; use bool, integers, float16 to float64, or strings",
                   td_quote(descr).text);
}

bool td_npy_parse_times(td_string text, char kind, td_time_scale *times) {
    static const char *const ticks[TD_TICK_COUNT + 1] = {"Y",  "M",  "W",  "D",  "h",  "m", "s",
                                                         "ms", "us", "ns", "ps", "fs", "as"};
    *times = (td_time_scale){kind == 'M' ? TD_INSTANTS : TD_DURATIONS, TD_SECONDS, 0};
    if (td_string_is(text, "8")) return true;
    if (!td_starts_with(text, "8[") || text.bytes[text.size - 1] != ']') return false;
    const char *digits = text.bytes + strlen("8["), *name = digits;
    while (td_is_digit(*name)) name++;
    uint64_t multiple = 1;
    if (name > digits && !td_parse_digits(td_span(digits, name), &multiple)) return false;
    int tick = td_name_index(td_span(name, text.bytes + text.size - 1), ticks);
    if (tick < 0 || multiple == 0 || multiple > INT32_MAX) return false;
    times->tick = (td_tick)tick;
    times->multiple = (uint32_t)multiple;
    if (kind == 'M' && tick <= TD_DAYS) times->kind = TD_DATES;
    return true;
}

static bool find_dtype(char kind, uint64_t size, td_dtype *dtype) {
    if (!kind) return false; /* in td_dtypes, that stands for a dtype that NumPy lacks */
    for (*dtype = 0; *dtype < TD_STRING; (*dtype)++)
        if (td_dtypes[*dtype].numpy_kind == kind && td_dtype_size(*dtype) == size) return true;
    *dtype = TD_STRING;
    return kind == 'U' || kind == 'S';
}

static td_status read_descr(parser *p) {
    if (take(p, "["))
        return td_fail(p->err, TD_ERR_DTYPE, p->place, "the .npy dtype is structured; save each field as an array");
    td_string descr;
    TD_TRY(read_quoted(p, &descr));
    bool has_byte_order = descr.size && *descr.bytes && strchr("<>|=", *descr.bytes);
    size_t at = has_byte_order ? 1 : 0;
    char kind = (char)(at < descr.size ? descr.bytes[at++] : '\0');
    td_npy_header *header = p->header;
    td_string after_kind = {descr.bytes + at, descr.size - at};
    uint64_t size = sizeof(int64_t);
    if (p->takes_times && (kind == 'M' || kind == 'm')) {
        if (!td_npy_parse_times(after_kind, kind, &header->times)) return refuse_descr(p, descr, kind);
        kind = 'i';
    } else if (!td_parse_digits(after_kind, &size) || size > UINT32_MAX) {
        return refuse_descr(p, descr, kind);
    }

    header->big_endian = *descr.bytes == '>';
    header->utf32 = kind == 'U';
    header->item_size = header->utf32 ? size * 4 : size;
    return find_dtype(kind, size, &header->tensor.dtype) ? TD_OK : refuse_descr(p, descr, kind);
}

static td_status read_shape(parser *p) {
    td_tensor *tensor = &p->header->tensor;
    if (!take(p, "(")) return fail_syntax(p, "a shape in parentheses");
    for (bool more = true; !take(p, ")"); more = take(p, ",")) {
        td_string digits = {p->rest.bytes, 0};
        while (digits.size < p->rest.size && td_is_digit(digits.bytes[digits.size])) digits.size++;
        uint64_t extent;
        if (!more || !td_parse_digits(digits, &extent) || extent > INT64_MAX)
            return fail_syntax(p, "a size in the shape");
        if (tensor->rank == TD_MAX_RANK)
            return td_fail(p->err, TD_ERR_SHAPE, p->place, "the .npy array's rank is past the highest, %d",
                           TD_MAX_RANK);
        tensor->shape[tensor->rank++] = (int64_t)extent;
        p->rest = (td_string){digits.bytes + digits.size, p->rest.size - digits.size};
        take(p, "L"); /* from Python 2 */
    }
    return TD_OK;
}

static td_status read_order(parser *p) {
    p->header->fortran_order = take(p, "True");
    return p->header->fortran_order || take(p, "False") ? TD_OK : fail_syntax(p, "True or False");
}

static td_status read_dictionary(parser *p) {
    enum { ALL_KEYS = 7 }; /* a bit for each */
    static const char *const keys[] = {"descr", "fortran_order", "shape", NULL};
    static td_status (*const readers[])(parser *) = {read_descr, read_order, read_shape};
    if (!take(p, "{")) return fail_syntax(p, "{");
    unsigned seen = 0;
    for (bool more = true; !take(p, "}"); more = take(p, ",")) {
        if (!more) return fail_syntax(p, "a comma");
        parser before = *p;
        td_string name;
        TD_TRY(read_quoted(p, &name));
        int key = td_name_index(name, keys);
        if (key < 0 || seen >> key & 1) return fail_syntax(&before, "descr, fortran_order and shape, once each");
        if (!take(p, ":")) return fail_syntax(p, "a colon");
        TD_TRY(readers[key](p));
        seen |= 1U << key;
    }
    return seen == ALL_KEYS && !p->rest.size ? TD_OK : fail_syntax(p, "descr, fortran_order and shape, and no more");
}

td_status td_npy_read_header(td_string file, const td_place *place, bool takes_times, td_npy_header *header,
                             td_error *err) {
    if (!td_is_npy(file))
        return td_fail(err, TD_ERR_MALFORMED, place, "this is not a .npy file: it starts with %s%s",
                       td_quote((td_string){file.bytes, file.size < 8 ? file.size : 8}).text,
                       td_starts_with(file, "PK") ? ", like a .npz; send one array, or safetensors" : "");
    if (file.size < 12) return td_fail(err, TD_ERR_MALFORMED, place, "the .npy file is cut short in its header");
    int version = (unsigned char)file.bytes[6];
    if (version < 1 || version > 3)
        return td_fail(err, TD_ERR_MALFORMED, place, "the .npy file has version %d; 1 to 3 are supported", version);
    size_t start = version == 1 ? 10 : 12, size = 0;
    memcpy(&size, file.bytes + 8, start - 8);
    if (size > file.size - start)
        return td_fail(err, TD_ERR_MALFORMED, place, "the .npy header claims %zu bytes, but only %zu follow", size,
                       file.size - start);
    *header = (td_npy_header){.data = {file.bytes + start + size, file.size - start - size}};
    return read_dictionary(&(parser){{file.bytes + start, size}, place, header, err, takes_times});
}
