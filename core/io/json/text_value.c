#include "core/io/json/text_value.h"

#include "core/io/json/tensor_read.h"

typedef struct {
    td_bare bare;
    td_string text;
    td_value list; /* the text as a JSON list, if it can be read as one */
    bool bracketed;
} text_value;

static td_status read_strings(td_string text, bool list, td_tensor *out, td_arena *arena, td_error *err) {
    int64_t pieces = text.size ? 1 : 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] == ',') pieces++;
    *out = (td_tensor){.dtype = TD_STRING, .rank = list ? 1 : 0, .shape = {pieces}};
    TD_TRY(td_tensor_alloc(out, arena, err));
    td_string *strings = out->data;
    for (size_t i = 0; i < td_tensor_count(out); i++) strings[i] = list ? td_split(&text, ',') : text;
    return TD_OK;
}

/* As in ['a', 'b'], which is how Python prints a list. Split at its commas, it would give strings with the marks in. */
static bool is_enclosed(td_string text) {
    if (text.size < 2) return false;
    char first = text.bytes[0];
    const char *last = text.bytes + text.size - 1;
    if (first == '"' || first == '\'') return *last == first;
    return (first == '[' || first == '(') && memchr(text.bytes, first == '[' ? ']' : ')', text.size) == last;
}

static td_status read_text(const td_value *value, td_dtype dtype, unsigned flags, td_tensor *out, td_arena *arena,
                           td_error *err) {
    const text_value *self = (const text_value *)value->bare;
    bool list = flags & TD_READ_LIST;
    if (dtype == TD_STRING && list && !self->bracketed && is_enclosed(td_trim(self->text)))
        return td_fail(err, TD_ERR_ARG, &value->place, "%s: %s is ambiguous; write strings as a,b or as [\"a\",\"b\"]",
                       td_place_text(&value->place).text, td_quote(self->text).text);
    if (dtype == TD_STRING && !(self->bracketed && (list || self->bare.has & TD_HAS_STRING)))
        return read_strings(self->text, list, out, arena, err);
    if (!self->list.bare || (!list && !self->bracketed && !self->list.tensor.shape[0]))
        return td_fail(err, TD_ERR_ARG, &value->place, "%s: %s is not %s %s%s", td_place_text(&value->place).text,
                       td_quote(self->text).text, list ? "a list of" : "a value of", td_dtype_name(dtype),
                       memchr(self->text.bytes, ' ', self->text.size) ? "; in a URL, write + as %2B" : "");

    td_literal literal = *(const td_literal *)self->list.bare;
    *out = self->list.tensor;
    if (!list && !self->bracketed && literal.count == 1) { /* without the brackets that were added */
        literal.text.at++;
        out->rank = literal.depth = 0;
    }
    td_value items = {.place = value->place, .bare = &literal.bare};
    return literal.bare.read(&items, dtype, flags, out, arena, err);
}

/* Python and Go clients put these in a URL for what JSON spells otherwise. */
static td_string json_spelling(td_string item) {
    static const char *const spellings[][2] = {{"true", "true"},    {"false", "false"},   {"nan", "NaN"},
                                               {"inf", "Infinity"}, {"+inf", "Infinity"}, {"-inf", "-Infinity"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (td_equal_ignoring_case(item, spellings[i][0])) return td_str(spellings[i][1]);
    return item.size > 1 && item.bytes[0] == '+' && td_is_digit(item.bytes[1])
               ? (td_string){item.bytes + 1, item.size - 1}
               : item;
}

static td_status add_brackets(td_string *text, td_arena *arena, td_error *err) {
    td_buffer list = {0};
    for (td_string rest = *text; rest.bytes;) {
        td_string item = json_spelling(td_trim(td_split(&rest, ',')));
        TD_TRY(td_buffer_append(&list, list.size ? "," : "[", 1, arena, err));
        TD_TRY(td_buffer_append(&list, item.bytes, item.size, arena, err));
    }
    TD_TRY(td_buffer_append(&list, "]", 1, arena, err));
    *text = td_buffer_text(&list);
    return TD_OK;
}

td_status td_value_from_text(td_value *value, td_string text, td_arena *arena, td_error *err) {
    TD_NEW(text_value, self, 1, arena, err);
    *self = (text_value){.bare = {TD_HAS_STRING, true, read_text}, .text = text.bytes ? text : td_str("")};
    value->bare = &self->bare;

    td_string list = td_trim(self->text);
    bool bracketed = td_starts_with(list, "[");
    if (!bracketed) TD_TRY(add_brackets(&list, arena, err));
    td_json json = td_json_open(list, arena, err);
    td_status status = td_json_check(list, arena, err);
    if (status == TD_OK) status = td_json_read_value(&json, &value->place, &self->list);
    if (status != TD_OK && !td_is_refusal(status)) return status;
    if (status != TD_OK || (!bracketed && self->list.bare->has & (TD_HAS_STRING | TD_HAS_NULL))) {
        self->list.bare = NULL;
        return TD_OK;
    }
    self->bracketed = bracketed;
    self->bare.has = self->list.bare->has;
    return TD_OK;
}
