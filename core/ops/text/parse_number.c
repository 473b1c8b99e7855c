#include "core/numbers/fields.h"
#include "core/numbers/single.h"
#include "core/op/tiles.h"
#include "core/ops/text/digits.h"

#include <inttypes.h>

enum { X };
enum { DTYPE, BASE, DEFAULT_VALUE, INVALID_VALUE };

typedef enum { PARSED, EMPTY, MALFORMED, OUT_OF_RANGE } outcome;

/* `text` is not empty. The range is from -most - 1 to most. */
static inline outcome parse_integer(td_string text, unsigned base, uint64_t most, int64_t *value) {
    const char *at = text.bytes, *end = at + text.size;
    /* Signs come unpredictably, so they are counted and not branched on. */
    uint64_t minus_signs = *at == '-' ? 1 : 0, plus_signs = *at == '+' ? 1 : 0;
    at += minus_signs + plus_signs;
    if (base == 16 && end - at > 2 && (at[1] == 'x' || at[1] == 'X') && at[0] == '0') at += 2;
    if (at == end) return MALFORMED;

    /* This many digits cannot wrap 64 bits, and any more, leading zeros aside, are out of range. */
    ptrdiff_t most_digits = base == 16 ? 16 : 19;
    while (end - at > most_digits && *at == '0') at++;
    bool too_long = end - at > most_digits;
    uint64_t magnitude = 0;
    for (; at < end; at++) {
        unsigned digit = td_digit_value(*at);
        if (digit >= base) return MALFORMED;
        magnitude = magnitude * base + digit;
    }
    if (too_long || magnitude > most + minus_signs) return OUT_OF_RANGE;
    uint64_t sign = 1 - 2 * minus_signs;
    *value = (int64_t)(sign * magnitude);
    return PARSED;
}

/* `text` is not empty. The parser takes no plus sign, and does take C's nan(...). */
static outcome parse_float(td_string text, td_dtype dtype, void *value) {
    const char *at = text.bytes, *end = at + text.size;
    if (*at == '+') {
        at++;
        if (at == end || *at == '-') return MALFORMED;
    }
    const char *stop;
    if (dtype == TD_FLOAT32)
        stop = td_parse_float32(at, end, value);
    else
        stop = td_parse_float64(at, end, value);
    return stop == end && end[-1] != ')' ? PARSED : MALFORMED;
}

static td_status refuse(td_call *call, size_t i, outcome why) {
    td_dtype dtype = call->out->dtype;
    if (why == EMPTY) return td_fail_element(call, X, i, "is empty, and there is no default_value");
    if (why == OUT_OF_RANGE) return td_fail_element(call, X, i, "is out of range for %s", td_dtype_name(dtype));
    if (td_dtype_in(dtype, TD_FLOATS)) return td_fail_element(call, X, i, "is not a number");
    return td_fail_element(call, X, i,
                           call->args[BASE].integer == 16 ? "is not a hexadecimal integer" : "is not an integer");
}

/* What text that gives no number has in its place, or NULL. */
static const td_tensor *substitute(const td_call *call, outcome why) {
    const td_arg *arg = &call->args[why == EMPTY && call->args[DEFAULT_VALUE].given ? DEFAULT_VALUE : INVALID_VALUE];
    return arg->given ? &arg->tensor : NULL;
}

/* By the full rules. */
TD_INLINE td_status parse_field(td_call *call, size_t i, td_field_rules rules, int64_t *value) {
    td_string text = td_trim(((const td_string *)call->in[X]->data)[i]);
    *value = rules.if_empty;
    if (text.size == 0 && rules.allows_empty) return TD_OK;
    outcome result = text.size ? parse_integer(text, rules.base, (uint64_t)rules.most, value) : EMPTY;
    if (result == PARSED) return TD_OK;
    const td_tensor *instead = substitute(call, result);
    if (!instead) return refuse(call, i, result);
    *value = td_integer_at(instead, 0);
    return TD_OK;
}

/* Inlined, so that each base gets a loop that multiplies by a constant. */
TD_INLINE td_status parse_integers(td_call *call, td_tile tile, unsigned base) {
    const td_string *fields = call->in[X]->data;
    const td_arg *fallback = &call->args[DEFAULT_VALUE];
    bool narrow = call->out->dtype == TD_INT32;
    td_field_rules rules = {.base = base,
                            .most = narrow ? INT32_MAX : INT64_MAX,
                            .allows_empty = fallback->given,
                            .if_empty = fallback->given ? td_integer_at(&fallback->tensor, 0) : 0};
    bool mostly_short = true; /* once a batch is not, the rest of the tile is unlikely to repay the attempt */
    for (size_t first = tile.first; first < tile.end; first += TD_FIELD_BATCH) {
        size_t count = tile.end - first < TD_FIELD_BATCH ? tile.end - first : TD_FIELD_BATCH;
        int64_t wide[TD_FIELD_BATCH], *values = narrow ? wide : (int64_t *)call->out->data + first;
        uint64_t left = UINT64_MAX >> (64 - count);
        if (mostly_short) left = td_read_short_fields(fields + first, count, rules, values);
        mostly_short = __builtin_popcountll(left) <= TD_FIELD_BATCH * 3 / 4;
        for (; left; left &= left - 1) {
            size_t i = (size_t)__builtin_ctzll(left);
            TD_TRY(parse_field(call, first + i, rules, &values[i]));
        }
        if (narrow)
            for (size_t i = 0; i < count; i++) ((int32_t *)call->out->data)[first + i] = (int32_t)wide[i];
    }
    return TD_OK;
}

static td_status parse_floats(td_call *call, td_tile tile) {
    const td_string *fields = call->in[X]->data;
    td_dtype dtype = call->out->dtype;
    size_t width = td_dtype_size(dtype);
    char *out = (char *)call->out->data + tile.first * width;
    for (size_t i = tile.first; i < tile.end; i++, out += width) {
        td_string text = td_trim(fields[i]);
        outcome result = text.size ? parse_float(text, dtype, out) : EMPTY;
        if (result == PARSED) continue;
        const td_tensor *instead = substitute(call, result);
        if (!instead) return refuse(call, i, result);
        memcpy(out, instead->data, width);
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

/* A long float is slow to round, so its tiles are bounded by their text. An integer is read as fast as it is copied. */
static td_status parse_number_run(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(td_call_alloc_like(call, x));
    if (td_dtype_in(call->out->dtype, TD_FLOATS)) {
        TD_FOR_TILES_OF(tile, x, call) {
            TD_TRY(parse_floats(call, tile));
        }
        return TD_OK;
    }
    size_t count = td_tensor_count(x);
    TD_FOR_TILES(tile, count, call) {
        if (call->args[BASE].integer == 16)
            TD_TRY(parse_integers(call, tile, 16));
        else
            TD_TRY(parse_integers(call, tile, 10));
    }
    return TD_OK;
}

const td_op td_op_parse_number = {
    .name = "ParseNumber",
    .summary = "Reads a number from each string.",
    .details = "Outer white space and a sign are allowed, and `0x` in base 16. An empty or blank string gives "
               "`default_value`. Without one, it gives `invalid_value`, as do any other text and an integer out of "
               "range; without that, they are errors. Floats are rounded once and overflow to infinity; `nan` and "
               "`inf` are accepted. A ragged input keeps its lengths.",
    .reference =
        "`tf.strings.to_number`, without hexadecimal floats; in base 16, Python's `int(s, 16)`, without underscores.",
    .example = "{\"args\":{\"base\":16,\"default_value\":0},\"inputs\":{\"x\":[\"68fd1e64\",\"\",\"ff\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The text.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"dtype", "The dtype of the result.", TD_ARG_DTYPE, .fallback = TD_INT64,
             .dtypes = TD_ONLY(TD_INT32) | TD_ONLY(TD_INT64) | TD_ONLY(TD_FLOAT32) | TD_ONLY(TD_FLOAT64)},
            {"base", "10, or for integers 16.", TD_ARG_INTEGER, .fallback = 10},
            {"default_value", "What an empty string gives.", TD_ARG_RESULT, TD_ARG_OPTIONAL},
            {"invalid_value", "What text that cannot be read gives.", TD_ARG_RESULT, TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "Numbers, shaped like `x`."}, {0}},
    .cost = 10,
    .text_cost = 1,
    .rows = {TD_ROWS_APART},
    .infer = parse_number_infer,
    .run = parse_number_run,
};
