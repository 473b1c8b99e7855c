#include "core/pipeline/bind/bare_integers.h"

#include "core/op/sizes.h"

#include <math.h>

static bool is_undeclared(const td_value *value) {
    return value->bare || value->has_inferred_integers;
}

static bool has_declared_leader(const td_op *op, const td_match *match) {
    for (size_t i = 0; i < match->input_count; i++)
        if (match->inputs[i] && td_op_input(op, i)->flags & (TD_IN_SHARED | TD_IN_PARTNER) &&
            !is_undeclared(match->inputs[i]))
            return true;
    return false;
}

static bool has_inferred_integers(const td_call *call, const td_match *match, size_t input, bool has_leader) {
    const td_value *value = match->inputs[input];
    const td_input_spec *spec = td_op_input(call->op, input);
    if (!value || !is_undeclared(value) || !td_dtype_in(call->in[input]->dtype, TD_INTEGERS)) return false;
    unsigned follows_leader = value->bare ? TD_IN_SHARED | TD_IN_PARTNER : TD_IN_SHARED;
    return td_dtype_in(TD_FLOAT64, spec->dtypes) && !(has_leader && spec->flags & follows_leader);
}

td_status td_match_twin(const td_call *call, const td_match *match, td_match *twin) {
    *twin = *match;
    twin->inputs = NULL;
    bool has_leader = has_declared_leader(call->op, match), has_any = false;
    for (size_t i = 0; i < match->input_count; i++) has_any |= has_inferred_integers(call, match, i, has_leader);
    if (!has_any) return TD_OK;

    TD_NEW(td_value *, inputs, match->input_count, call->arena, call->err);
    TD_NEW(td_value, values, match->input_count, call->arena, call->err);
    for (size_t i = 0; i < match->input_count; i++) {
        if (!match->inputs[i]) continue;
        values[i] = (td_value){.place = match->inputs[i]->place, .tensor = *call->in[i], .slot = i};
        if (has_inferred_integers(call, match, i, has_leader)) {
            values[i].tensor = td_type_of(call->in[i]);
            values[i].tensor.dtype = TD_FLOAT64;
        }
        /* A type stands in for a vocabulary, so that the twin builds no index of it. */
        if (td_op_input(call->op, i)->flags & TD_IN_INDEXED) values[i].tensor = td_type_of(&values[i].tensor);
        inputs[i] = &values[i];
    }
    twin->inputs = inputs;
    return TD_OK;
}

/* Whether every int64 is in [-2^bits, 2^bits). Shifted up by 2^bits, those are all that set no higher bit. */
static bool all_fit(const td_tensor *integers, unsigned bits) {
    const uint64_t *values = integers->data, shift = 1ULL << bits;
    uint64_t all = 0;
    for (size_t i = 0, count = td_tensor_count(integers); i < count; i++) all |= values[i] + shift;
    return all >> (bits + 1) == 0;
}

/* Any unsigned difference may wrap; but integers are inferred to be unsigned only beside a large one. */
static bool are_small(const td_tensor *integers) {
    enum { SMALL_BITS = 30 };
    return !td_is_type(integers) && integers->dtype == TD_INT64 && all_fit(integers, SMALL_BITS);
}

bool td_may_be_untrue(const td_call *call, const td_call *twin, td_value *const *values) {
    td_arithmetic arithmetic = call->op->arithmetic;
    for (size_t i = 0; arithmetic == TD_WRAPS_IF_LARGE && i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        if (!x || x->dtype == twin->in[i]->dtype) continue;
        bool is_known_small = values && values[i]->has_small_integers && x->dtype == TD_INT64;
        if (!is_known_small && !are_small(x)) return true;
        if (values) values[i]->has_small_integers = true;
    }
    return arithmetic == TD_WRAPS_OR_TRUNCATES;
}

/* Wrapping moves a result by a multiple of 2^64, which no rounding in the twin comes near. */
static const char *fault_of(double truth, double result) {
    if (!(fabs(truth - result) < 0x1p62)) return "does not fit 64 bits";
    return truth == trunc(truth) ? NULL : "is not whole";
}

td_status td_check_against_twin(td_call *call, const td_tensor *twin_outputs) {
    for (size_t output = 0; output < call->output_count; output++) {
        const td_tensor *results = &call->out[output], *truths = &twin_outputs[output];
        if (results->dtype == truths->dtype || td_tensor_count(results) != td_tensor_count(truths)) continue;
        TD_FOR_TILES(tile, td_tensor_count(results), call) {
            for (size_t i = tile.first; i < tile.end; i++) {
                int64_t bits = td_integer_at(results, i);
                double result = results->dtype == TD_UINT64 ? (double)(uint64_t)bits : (double)bits;
                const char *fault = fault_of(td_float_at(truths, i), result);
                if (!fault) continue;
                td_error_set(call->err, TD_ERR_VALUE, call->input_places[0],
                             "a result %s, and the integers have no declared dtype; declare one, as in "
                             "{\"dtype\":\"float64\",\"data\":...}, or int64 to wrap and truncate",
                             fault);
                return td_error_at_element(call->err, results, i);
            }
        }
    }
    return TD_OK;
}
