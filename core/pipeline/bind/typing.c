/* A typed input keeps its dtype. A bare one is read in the dtype that these rules give it:
 * - The shared and partner inputs form a group. Its first typed member leads, and bare members take that dtype.
 * - If all of the group are bare, their dtype is inferred from all their values together. The keys of an index are
 *   integers if they can be, so 2.0 is 2.
 * - Any other input, and a member that may not have the leader's dtype, is inferred alone. */
#include "core/pipeline/bind/typing.h"

#include "core/ops/hints.h"

typedef struct {
    const td_op *op;
    const td_match *match;
    td_reading **readings;
    td_arena *arena;
    td_error *err;
} typing;

static bool is_grouped(const typing *t, size_t input) {
    return t->match->inputs[input] && td_op_input(t->op, input)->flags & (TD_IN_SHARED | TD_IN_PARTNER);
}

static unsigned list_flag(const typing *t, size_t input) {
    return td_op_input(t->op, input)->flags & TD_IN_LIST ? TD_READ_LIST : 0;
}

/* An input given among the args is read as leniently as an arg is. */
static unsigned declared_flag(const typing *t, size_t input) {
    return t->match->given_as_arg[input] ? TD_READ_DECLARED : 0;
}

static td_status read_input(const typing *t, size_t input, td_dtype dtype, unsigned flags) {
    return td_value_read(t->match->inputs[input], dtype, flags | list_flag(t, input), &t->readings[input], t->arena,
                         t->err);
}

static td_status read_alone(const typing *t, size_t input) {
    td_value *value = t->match->inputs[input];
    td_dtype_set allowed = td_op_input(t->op, input)->dtypes;
    td_dtype dtype = value->tensor.dtype;
    unsigned flags = list_flag(t, input) | declared_flag(t, input);
    if (value->bare) TD_TRY(td_values_infer(&value, 1, allowed, &dtype, &flags, t->arena, t->err));
    bool prefers_integers = td_op_input(t->op, input)->flags & TD_IN_FRACTIONS && !is_grouped(t, input);
    if (value->bare && dtype == TD_FLOAT64 && prefers_integers) {
        td_status status = read_input(t, input, TD_INT64, flags);
        if (status != TD_ERR_VALUE) return status;
    }
    return read_input(t, input, dtype, flags);
}

static td_status read_beside_leader(const typing *t, size_t input, td_dtype leading) {
    const td_input_spec *spec = td_op_input(t->op, input);
    const td_value *value = t->match->inputs[input];
    if (!value->bare || !td_dtype_in(leading, spec->dtypes)) return read_alone(t, input);

    td_status status = read_input(t, input, leading, declared_flag(t, input));
    bool floats_beside_integers = value->bare->has & (TD_HAS_FLOAT | TD_HAS_NULL) && td_dtype_in(leading, TD_INTEGERS);
    if (status == TD_ERR_VALUE && floats_beside_integers && spec->flags & TD_IN_FRACTIONS) return read_alone(t, input);
    return status;
}

static td_status read_members(const typing *t, td_value *const *members, td_dtype dtype, unsigned flags) {
    for (size_t i = 0; i < t->match->input_count; i++)
        if (members[i]) TD_TRY(read_input(t, i, dtype, flags));
    return TD_OK;
}

static td_status read_group_of_bare(const typing *t) {
    size_t count = t->match->input_count;
    TD_NEW(td_value *, members, count, t->arena, t->err);
    td_dtype_set allowed = TD_ANY;
    unsigned flags = 0;
    bool are_keys = false;
    for (size_t i = 0; i < count; i++)
        if (is_grouped(t, i)) {
            members[i] = t->match->inputs[i];
            allowed &= td_op_input(t->op, i)->dtypes;
            if (td_op_input(t->op, i)->flags & TD_IN_INDEXED) are_keys = true;
        }
    td_dtype dtype;
    TD_TRY(td_values_infer(members, count, allowed, &dtype, &flags, t->arena, t->err));
    if (t->op->refuses_bare_integers && td_dtype_in(dtype, TD_INTEGERS))
        return td_fail(t->err, TD_ERR_DTYPE, t->match->places[0],
                       "%s of bare integers is ambiguous, as some languages write 1.0 as 1; declare the dtype, as in "
                       "{\"dtype\":\"float64\",\"data\":...}, or int64 to truncate",
                       t->op->name);
    if (are_keys && dtype == TD_FLOAT64) {
        td_status status = read_members(t, members, TD_INT64, flags);
        if (status != TD_ERR_VALUE) return status;
    }
    return read_members(t, members, dtype, flags);
}

static td_status read_group_with_leader(const typing *t, size_t leader) {
    td_dtype dtype = t->match->inputs[leader]->tensor.dtype;
    for (size_t i = 0; i < t->match->input_count; i++) {
        if (!is_grouped(t, i)) continue;
        TD_TRY(read_beside_leader(t, i, dtype));
        td_dtype own = t->readings[i]->tensor.dtype;
        if (own != dtype && td_op_input(t->op, i)->flags & TD_IN_SHARED)
            return td_fail(t->err, TD_ERR_DTYPE, t->match->places[i], "%s is %s but %s is %s; they must have one dtype",
                           td_op_input_name(t->op, i).text, td_dtype_name(own), td_op_input_name(t->op, leader).text,
                           td_dtype_name(dtype));
    }
    return TD_OK;
}

static td_status read_group(const typing *t) {
    bool has_members = false;
    for (size_t i = 0; i < t->match->input_count; i++) {
        if (!is_grouped(t, i)) continue;
        if (!t->match->inputs[i]->bare) return read_group_with_leader(t, i);
        has_members = true;
    }
    return has_members ? read_group_of_bare(t) : TD_OK;
}

static td_status fail_strings(const typing *t, size_t input) {
    td_dtype_set allowed = td_op_input(t->op, input)->dtypes;
    return td_fail(t->err, TD_ERR_DTYPE, t->match->places[input], "%s is string, but %s needs %s" TD_PLAIN,
                   td_op_input_name(t->op, input).text, t->op->name, td_dtype_set_text(allowed).text,
                   allowed & TD_NUMBERS ? td_op_hint_for_strings(t->op, input) : "");
}

/* Of a typed input. A bare one is only ever read in a dtype that is allowed. */
static td_status check_dtype(const typing *t, size_t input) {
    const td_value *value = t->match->inputs[input];
    td_dtype_set allowed = td_op_input(t->op, input)->dtypes;
    if (value->bare || td_dtype_in(value->tensor.dtype, allowed)) return TD_OK;
    if (value->tensor.dtype == TD_STRING) return fail_strings(t, input);
    bool cast_helps = value->tensor.dtype == TD_BFLOAT16 && td_dtype_in(TD_FLOAT32, allowed);
    return td_fail(t->err, TD_ERR_DTYPE, t->match->places[input], "%s is %s, but %s needs %s%s",
                   td_op_input_name(t->op, input).text, td_dtype_name(value->tensor.dtype), t->op->name,
                   td_dtype_set_text(allowed).text,
                   cast_helps ? "; bfloat16 is not computed with, so Cast it to float32 first" : "");
}

static td_status check_raggedness(const typing *t, size_t input) {
    if (!t->readings[input]->tensor.ragged || td_op_input(t->op, input)->flags & TD_IN_RAGGED) return TD_OK;
    return td_fail(t->err, TD_ERR_SHAPE, t->match->places[input],
                   "%s is ragged (its rows differ in length), but %s needs it dense",
                   td_op_input_name(t->op, input).text, t->op->name);
}

static bool could_be_declared(const typing *t, td_value *value, td_dtype dtype) {
    td_reading *reading;
    return !td_is_refusal(td_value_read(value, dtype, TD_READ_DECLARED, &reading, t->arena, &(td_error){0}));
}

/* The reader says to declare strings as integers. That mends quoted digits, but no declaration mends words. */
static td_status explain_words(const typing *t, td_status status) {
    if (status != TD_ERR_DTYPE) return status;
    for (size_t i = 0; i < t->match->input_count; i++) {
        td_value *value = t->match->inputs[i];
        if (!value || !value->bare || value->bare->has != TD_HAS_STRING || t->readings[i]) continue;
        if (td_dtype_in(TD_STRING, td_op_input(t->op, i)->dtypes)) continue;
        if (!could_be_declared(t, value, TD_INT64) && !could_be_declared(t, value, TD_UINT64))
            return fail_strings(t, i);
    }
    return status;
}

td_status td_type_inputs(const td_op *op, const td_match *match, td_reading **readings, td_arena *arena,
                         td_error *err) {
    typing t = {op, match, readings, arena, err};
    for (size_t i = 0; i < match->input_count; i++)
        if (match->inputs[i]) TD_TRY(check_dtype(&t, i));
    TD_TRY(explain_words(&t, read_group(&t)));
    for (size_t i = 0; i < match->input_count; i++) {
        if (!match->inputs[i]) continue;
        if (!readings[i]) TD_TRY(explain_words(&t, read_alone(&t, i)));
        TD_TRY(check_raggedness(&t, i));
    }
    return TD_OK;
}
