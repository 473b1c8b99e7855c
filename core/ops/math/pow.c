#include "core/op/broadcast.h"
#include "core/op/convert.h"
#include "core/ops/math/transcendental.h"

enum { X0, X1 };
enum { OPERAND = TD_IN_RAGGED | TD_IN_PARTNER | TD_IN_FRACTIONS };
enum { SQUARING_COST = 2 }; /* nanoseconds for each bit that an exponent may have */

/* Wraps, so the low bits are right for every integer dtype. */
static inline uint64_t whole_power(uint64_t base, uint64_t exponent) {
    uint64_t power = 1;
    for (; exponent > 0; exponent /= 2) {
        power *= exponent % 2 ? base : 1;
        base *= base;
    }
    return power;
}

#define TD_FORM_SIGNED_EXPONENT(T) T, T, int64, absent
#define TD_FORM_UNSIGNED_EXPONENT(T) T, T, uint64, absent

TD_DEFINE_SERIAL_LOOPS(to_signed, SIGNED_EXPONENT, UNSIGNED, TD_GIVES_UNLESS(whole_power(a, b), b < 0))
TD_DEFINE_SERIAL_LOOPS(to_unsigned, UNSIGNED_EXPONENT, UNSIGNED, TD_GIVES(whole_power(a, b)))

static td_status refuse_negative(td_call *call, const size_t *elements) {
    return td_fail_element(
        call, X1, elements[X1],
        "is negative, and an integer cannot be raised to a negative power; Cast x0 to a float dtype");
}

/* One loop serves both dtypes of a width. */
static td_status raise_integers(td_call *call) {
    static td_loop *const to_signed[] = {
        [1] = to_signed_uint8, [2] = to_signed_uint16, [4] = to_signed_uint32, [8] = to_signed_uint64};
    static td_loop *const to_unsigned[] = {
        [1] = to_unsigned_uint8, [2] = to_unsigned_uint16, [4] = to_unsigned_uint32, [8] = to_unsigned_uint64};
    td_dtype given = call->in[X1]->dtype;
    bool is_signed = td_dtype_in(given, TD_SIGNED);
    td_tensor exponents;
    TD_TRY(td_call_convert(call, X1, is_signed ? TD_INT64 : TD_UINT64, &exponents));
    td_map map = {(is_signed ? to_signed : to_unsigned)[td_dtype_size(call->out->dtype)], refuse_negative,
                  .extra_cost = SQUARING_COST * 8 * (unsigned)td_dtype_size(given)};
    return td_broadcast_fill(call, map, call->out, (const td_tensor *[TD_MAX_OPERANDS]){call->in[X0], &exponents});
}

/* `powers` is allocated, in a float dtype. */
static td_status raise_floats(td_call *call, const td_tensor *powers) {
    td_tensor bases, exponents;
    TD_TRY(td_call_convert(call, X0, powers->dtype, &bases));
    TD_TRY(td_call_convert(call, X1, TD_FLOAT64, &exponents));
    td_map map = {td_selected_functions()->pow[powers->dtype]};
    return td_broadcast_fill(call, map, powers, (const td_tensor *[TD_MAX_OPERANDS]){&bases, &exponents});
}

static td_status refuse_misfit(td_call *call, const td_tensor *powers, size_t i) {
    td_error_set(call->err, TD_ERR_VALUE, call->input_places[X0],
                 "the result %s does not fit %s; Cast x0 to a float dtype", td_element_text(powers, i).text,
                 td_dtype_name(call->out->dtype));
    return td_error_at_element(call->err, powers, i);
}

static td_status raise_integers_to_floats(td_call *call) {
    td_tensor powers = *call->out;
    powers.dtype = TD_FLOAT64;
    TD_TRY(td_call_alloc(call, &powers));
    TD_TRY(raise_floats(call, &powers));

    td_loop *cast = td_cast_loop(TD_FLOAT64, call->out->dtype);
    size_t width = td_dtype_size(call->out->dtype);
    TD_FOR_TILES(tile, td_tensor_count(&powers), call) {
        const double *values = (const double *)powers.data + tile.first;
        size_t count = tile.end - tile.first;
        size_t fitting = cast((char *)call->out->data + tile.first * width, values, values, values, count, false);
        if (fitting < count) return refuse_misfit(call, &powers, tile.first + fitting);
    }
    return TD_OK;
}

static td_status pow_run(td_call *call) {
    TD_TRY(td_broadcast_shape(call));
    TD_TRY(td_call_alloc(call, call->out));
    if (td_dtype_in(call->out->dtype, TD_FLOATS)) return raise_floats(call, call->out);
    return td_dtype_in(call->in[X1]->dtype, TD_FLOATS) ? raise_integers_to_floats(call) : raise_integers(call);
}

const td_op td_op_pow = {
    .name = "Pow",
    .arithmetic = TD_WRAPS_OR_TRUNCATES,
    .summary = "Raises one tensor to the power of another, element by element.",
    .details = "An integer to an integer power is exact and wraps; a negative exponent is an error. An integer to a "
               "float power is computed in float64 and truncated, and is an error if that does not fit. A negative "
               "float to a power that is not whole gives NaN. " TD_BROADCAST_DETAILS,
    .reference = "For integers, ONNX `Pow` and `numpy.power`, bit for bit. For floats the same" TD_WITHIN_ULPS(1)
        TD_ON_EVERY_PROCESSOR " An exponent of 2, 0.5 or -1 rounds as Mul, Sqrt or Div does.",
    .example = "{\"inputs\":{\"x0\":[1.5,2,9],\"x1\":[2,-1,0.5]}}",
    .inputs = (const td_input_spec[]){{"x0", "The bases.", TD_NUMBERS, OPERAND},
                                      {"x1", "The exponents, which may have another dtype.", TD_NUMBERS, OPERAND},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "The broadcast shape, in the dtype of `x0`."}, {0}},
    .cost = 15,
    .approximate = true,
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = td_broadcast_infer,
    .run = pow_run,
};
