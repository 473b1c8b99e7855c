#include "core/json/element.h"

#include "core/base/half.h"
#include "core/numbers/single.h"

#include <math.h>
#include <stdio.h>

typedef enum { WHOLE, FRACTIONAL, OVERFLOWING, NO_NUMBER } wholeness;

static td_string take_digits(td_string *rest) {
    td_string digits = {rest->bytes, 0};
    while (digits.size < rest->size && td_is_digit(digits.bytes[digits.size])) digits.size++;
    *rest = (td_string){rest->bytes + digits.size, rest->size - digits.size};
    return digits;
}

static bool take(td_string *rest, char c) {
    if (!rest->size || *rest->bytes != c) return false;
    *rest = (td_string){rest->bytes + 1, rest->size - 1};
    return true;
}

static bool take_sign(td_string *rest) {
    return !take(rest, '+') && take(rest, '-');
}

/* Exact, where a detour through a float would not be: 9007199254740993.0 and 1e19 are whole numbers. */
static wholeness read_whole(td_string text, bool *negative, uint64_t *magnitude) {
    *negative = take_sign(&text);
    td_string whole = take_digits(&text), fraction = take(&text, '.') ? take_digits(&text) : (td_string){0};
    int64_t point = (int64_t)whole.size;
    if (take(&text, 'e') || take(&text, 'E')) {
        bool down = take_sign(&text);
        td_string digits = take_digits(&text);
        uint64_t shift;
        if (!digits.size) return NO_NUMBER;
        if (!td_parse_digits(digits, &shift) || shift > INT64_MAX / 2) shift = INT64_MAX / 2;
        point += down ? -(int64_t)shift : (int64_t)shift;
    }
    if (!whole.size || text.size) return NO_NUMBER;

    *magnitude = 0;
    for (size_t i = 0, count = whole.size + fraction.size; i < count || ((int64_t)i < point && *magnitude); i++) {
        int digit = i < whole.size ? whole.bytes[i] - '0' : i < count ? fraction.bytes[i - whole.size] - '0' : 0;
        if ((int64_t)i >= point && digit) return FRACTIONAL;
        if ((int64_t)i < point &&
            (__builtin_mul_overflow(*magnitude, 10, magnitude) || __builtin_add_overflow(*magnitude, digit, magnitude)))
            return OVERFLOWING;
    }
    return WHOLE;
}

static td_status refuse(td_phrase *problem, td_status code, const char *text, td_dtype dtype) {
    *problem = td_phrase_of("%s %s", text, td_dtype_name(dtype));
    return code;
}

static td_status convert_integer(td_json_kind kind, td_string text, td_dtype dtype, unsigned flags, void *element,
                                 td_phrase *problem) {
    if (kind == TD_JSON_STRING && !(flags & TD_READ_DECLARED))
        return refuse(problem, TD_ERR_DTYPE, "is a string, and stays one unless the dtype is declared as", dtype);
    bool negative;
    uint64_t magnitude;
    wholeness found = read_whole(text, &negative, &magnitude);
    if (found == NO_NUMBER) return refuse(problem, TD_ERR_VALUE, "is not a value of", dtype);
    if (found == FRACTIONAL) return refuse(problem, TD_ERR_VALUE, "is not a whole number, and so not", dtype);
    if (found == WHOLE && td_integer_store(dtype, negative, magnitude, element)) return TD_OK;
    return refuse(problem, TD_ERR_VALUE, "is out of range for", dtype);
}

static bool prints_as(double value, td_string text) {
    char digits[320];
    return snprintf(digits, sizeof digits, "%.0f", value) > 0 && td_string_is(text, digits);
}

/* Returns the end of the number, or NULL, and gives its rounded value in *wide too. */
static const char *parse_float(td_string text, td_dtype dtype, void *element, double *wide) {
    if (dtype == TD_FLOAT32) {
        const char *end = td_parse_float32(text.bytes, text.bytes + text.size, element);
        *wide = end ? *(float *)element : 0;
        return end;
    }
    *wide = 0;
    const char *end = td_parse_float64(text.bytes, text.bytes + text.size, wide);
    if (dtype == TD_FLOAT64) *(double *)element = *wide;
    if (dtype == TD_FLOAT16) *wide = td_half_to_float(*(uint16_t *)element = td_half_from_double(*wide));
    if (dtype == TD_BFLOAT16) *wide = td_bfloat_to_float(*(uint16_t *)element = td_bfloat_from_double(*wide));
    return end;
}

/* As people and spreadsheets write one, so +1, .5, 007 and inf too. */
static td_status convert_float_text(td_string text, td_dtype dtype, void *element, td_phrase *problem) {
    if (!td_starts_with(text, "+-")) take(&text, '+');
    double wide;
    if (!text.size || parse_float(text, dtype, element, &wide) != text.bytes + text.size)
        return refuse(problem, TD_ERR_VALUE, "is not a value of", dtype);
    char last = text.bytes[text.size - 1];
    bool finite = td_is_digit(last) || last == '.';
    return finite && isinf(wide) ? refuse(problem, TD_ERR_VALUE, "is out of range for", dtype) : TD_OK;
}

static td_status convert_float(td_json_kind kind, td_string text, td_dtype dtype, unsigned flags, void *element,
                               td_phrase *problem) {
    if (kind == TD_JSON_STRING && flags & TD_READ_LOSSLESS) return convert_float_text(text, dtype, element, problem);
    if (kind == TD_JSON_NULL) text = td_str("NaN");
    bool finite = kind == TD_JSON_INTEGER || kind == TD_JSON_FRACTION;
    if (!finite && !td_string_is(text, "NaN") && !td_string_is(text, "Infinity") && !td_string_is(text, "-Infinity"))
        return refuse(problem, TD_ERR_VALUE,
                      kind == TD_JSON_STRING ? "is a string, where a number with no quotes is due for"
                                             : "is not a value of",
                      dtype);
    double wide;
    parse_float(text, dtype, element, &wide);
    if (finite && isinf(wide)) return refuse(problem, TD_ERR_VALUE, "is out of range for", dtype);
    if (flags & TD_READ_INFERRED && kind == TD_JSON_INTEGER && fabs(wide) >= 0x1p53 && !prints_as(wide, text))
        return refuse(problem, TD_ERR_VALUE, "would be rounded; to allow that, declare the dtype as", dtype);
    return TD_OK;
}

static bool is_truth_word(td_string text) {
    return td_equal_ignoring_case(text, "true") || td_equal_ignoring_case(text, "false");
}

td_status td_element_convert(td_json_kind kind, td_string text, td_dtype dtype, unsigned flags, void *element,
                             td_phrase *problem) {
    if (dtype == TD_STRING) {
        *(td_string *)element = text;
        bool is_digits = kind == TD_JSON_INTEGER && flags & TD_READ_LOSSLESS;
        return kind == TD_JSON_STRING || is_digits ? TD_OK : refuse(problem, TD_ERR_DTYPE, "is not a", dtype);
    }
    if (td_dtype_in(dtype, TD_ANY_FLOAT)) return convert_float(kind, text, dtype, flags, element, problem);
    if (dtype == TD_BOOL && (kind == TD_JSON_BOOL || (flags & TD_READ_LOSSLESS && is_truth_word(text)))) {
        *(uint8_t *)element = (*text.bytes | 0x20) == 't';
        return TD_OK;
    }
    return convert_integer(kind, text, dtype, flags, element, problem);
}

bool td_truth_as_number(td_string text, td_dtype dtype, void *element) {
    if (dtype == TD_STRING || !is_truth_word(text)) return false;
    td_phrase problem;
    td_string digit = td_str(td_lower_letter(*text.bytes) == 't' ? "1" : "0");
    return td_element_convert(TD_JSON_INTEGER, digit, dtype, 0, element, &problem) == TD_OK;
}

td_status td_json_element_text(td_json *json, td_json_token *token, td_string *text) {
    if (td_json_peek(json) != '"') {
        TD_TRY(td_json_scalar(json, token));
        *text = token->raw;
        return TD_OK;
    }
    const char *start = json->at;
    TD_TRY(td_json_string(json, NULL, text));
    *token = (td_json_token){TD_JSON_STRING, td_span(start, json->at)};
    return TD_OK;
}
