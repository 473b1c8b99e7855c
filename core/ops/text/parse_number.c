#include "core/base/number.h"
#include "core/op/op.h"

#include <inttypes.h>

enum { X };
enum { DTYPE, BASE, DEFAULT_VALUE };

typedef enum { PARSED, EMPTY, MALFORMED, OUT_OF_RANGE } outcome;

/* One more than each digit's value, so that every other byte is 0. A table, since hexadecimal text mixes digits and
 * letters unpredictably. */
static const uint8_t digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

/* Most fields have nothing to trim, and are spared the call. */
static inline td_string trimmed(td_string text) {
    return text.size && (td_is_space(text.bytes[0]) || td_is_space(text.bytes[text.size - 1])) ? td_trim(text) : text;
}

/* Hashed ids are mostly eight hexadecimal digits, which fit one word. */
static inline bool parse_eight_hex(const char *text, int64_t *value) {
    const uint64_t ones = 0x0101010101010101ULL;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    uint64_t lower = word | ones * 0x20;
    /* Adding 0x80 - n sets the top bit of each ASCII byte that is at least n. */
    uint64_t letters = (lower + ones * (0x80 - 'a')) & ~(lower + ones * (0x7F - 'f'));
    uint64_t decimals = (word + ones * (0x80 - '0')) & ~(word + ones * (0x7F - '9'));
    if ((~(letters | decimals) | word) & ones * 0x80) return false;
    word = __builtin_bswap64((word & ones * 0x0F) + (letters >> 7 & ones) * 9);
    word = (word | word >> 4) & 0x00FF00FF00FF00FFULL;
    word = (word | word >> 8) & 0x0000FFFF0000FFFFULL;
    *value = (uint32_t)(word | word >> 16);
    return true;
}

/* `text` is not empty. The range is from -most - 1 to most. */
static inline outcome parse_integer(td_string text, unsigned base, uint64_t most, int64_t *value) {
    if (base == 16 && text.size == 8 && parse_eight_hex(text.bytes, value))
        return (uint64_t)*value > most ? OUT_OF_RANGE : PARSED;
    const char *at = text.bytes, *end = at + text.size;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (base == 16 && end - at > 2 && (at[1] | 0x20) == 'x' && at[0] == '0') at += 2;
    if (at == end) return MALFORMED;
    while (end - at > 16 && *at == '0') at++;

    /* Any more digits are out of range, and this many cannot wrap. */
    bool too_long = end - at > (base == 16 ? 16 : 19);
    uint64_t magnitude = 0;
    for (; at < end; at++) {
        unsigned digit = digits[(unsigned char)*at] - 1U;
        if (digit >= base) return MALFORMED;
        magnitude = magnitude * base + digit;
    }
    if (too_long || magnitude > most + negative) return OUT_OF_RANGE;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return PARSED;
}

/* `text` is not empty. The parser takes no plus sign, and does take C's nan(...). */
static outcome parse_float(td_string text, td_dtype dtype, void *value) {
    const char *at = text.bytes, *end = at + text.size;
    if (*at == '+' && (++at == end || *at == '-')) return MALFORMED;
    const char *stop = dtype == TD_FLOAT32 ? td_parse_float32(at, end, value) : td_parse_float64(at, end, value);
    return stop == end && end[-1] != ')' ? PARSED : MALFORMED;
}

static td_status refuse(td_call *call, size_t i, outcome why) {
    td_dtype dtype = call->out->dtype;
    if (why == EMPTY) return td_fail_element(call, X, i, "is empty, and there is no default_value");
    if (why == OUT_OF_RANGE)
        return td_fail_element(call, X, i, td_phrase_of("is out of range for %s", td_dtype_name(dtype)).text);
    if (td_dtype_in(dtype, TD_FLOATS)) return td_fail_element(call, X, i, "is not a number");
    return td_fail_element(call, X, i,
                           call->args[BASE].integer == 16 ? "is not a hexadecimal integer" : "is not an integer");
}

/* Inlined, so that each base gets a loop that multiplies by a constant. */
TD_INLINE td_status parse_integers(td_call *call, unsigned base) {
    const td_string *fields = call->in[X]->data;
    const td_arg *fallback = &call->args[DEFAULT_VALUE];
    int64_t if_empty = fallback->given ? td_integer_at(&fallback->tensor, 0) : 0;
    outcome empty = fallback->given ? PARSED : EMPTY;
    bool narrow = call->out->dtype == TD_INT32;
    void *out = call->out->data;
    for (size_t i = 0, count = td_tensor_count(call->out); i < count; i++) {
        td_string text = trimmed(fields[i]);
        int64_t value = if_empty;
        outcome result = text.size ? parse_integer(text, base, narrow ? INT32_MAX : INT64_MAX, &value) : empty;
        if (result != PARSED) return refuse(call, i, result);
        if (narrow)
            ((int32_t *)out)[i] = (int32_t)value;
        else
            ((int64_t *)out)[i] = value;
    }
    return TD_OK;
}

static td_status parse_floats(td_call *call) {
    const td_string *fields = call->in[X]->data;
    const td_arg *fallback = &call->args[DEFAULT_VALUE];
    td_dtype dtype = call->out->dtype;
    char *out = call->out->data;
    for (size_t i = 0, count = td_tensor_count(call->out), width = td_dtype_size(dtype); i < count; i++, out += width) {
        td_string text = trimmed(fields[i]);
        outcome result = text.size ? parse_float(text, dtype, out) : EMPTY;
        if (result == EMPTY && fallback->given)
            memcpy(out, fallback->tensor.data, width);
        else if (result != PARSED)
            return refuse(call, i, result);
    }
    return TD_OK;
}

static td_status parse_number_infer(td_call *call) {
    int64_t base = call->args[BASE].integer;
    call->out->dtype = (td_dtype)call->args[DTYPE].integer;
    if (base != 10 && base != 16)
        return td_fail_arg(call, BASE, TD_ERR_ARG, "base is %" PRId64 ", but must be 10 or 16", base);
    if (base == 16 && td_dtype_in(call->out->dtype, TD_FLOATS))
        return td_fail_arg(call, BASE, TD_ERR_ARG, "base 16 needs an integer dtype, not %s",
                           td_dtype_name(call->out->dtype));
    return TD_OK;
}

static td_status parse_number_run(td_call *call) {
    TD_TRY(td_call_alloc_like(call, call->in[X]));
    if (td_dtype_in(call->out->dtype, TD_FLOATS)) return parse_floats(call);
    return call->args[BASE].integer == 16 ? parse_integers(call, 16) : parse_integers(call, 10);
}

const td_op td_op_parse_number = {
    .name = "ParseNumber",
    .summary = "Reads a number from each string.",
    .details = "Outer white space and a sign are allowed, and `0x` in base 16. An empty or blank string gives "
               "`default_value`, or else is an error. Any other text, and an integer out of range, are errors whatever "
               "the default. Floats are rounded once and overflow to infinity; `nan` and `inf` are accepted. A ragged "
               "input keeps its lengths.",
    .reference =
        "`tf.strings.to_number`, without hexadecimal floats; in base 16, Python's `int(s, 16)`, without underscores.",
    .example = "{\"args\":{\"base\":16,\"default_value\":0},\"inputs\":{\"x\":[\"68fd1e64\",\"\",\"ff\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The text.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"dtype", "The dtype of the result.", TD_ARG_DTYPE, .fallback = TD_INT64,
                                   .dtypes = TD_ONLY(TD_INT32) | TD_ONLY(TD_INT64) | TD_ONLY(TD_FLOAT32) |
                                             TD_ONLY(TD_FLOAT64)},
                                  {"base", "10, or for integers 16.", TD_ARG_INTEGER, .fallback = 10},
                                  {"default_value", "What an empty string gives.", TD_ARG_RESULT, TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Numbers, shaped like `x`."}, {0}},
    .infer = parse_number_infer,
    .run = parse_number_run,
};
