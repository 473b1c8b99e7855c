#include "core/pipeline/bind/match.h"

#include "core/base/names.h"

#define NOT_DECLARED SIZE_MAX

/* A variadic operator's inputs are x0, x1, ..., with no leading zeros, so that each has one name. */
static size_t variadic_input_named(td_string name) {
    if (!td_starts_with(name, "x")) return NOT_DECLARED;
    td_string digits = {name.bytes + 1, name.size - 1};
    if (digits.size > 1 && digits.bytes[0] == '0') return NOT_DECLARED;
    uint64_t number;
    return td_parse_digits(digits, &number) ? number : NOT_DECLARED;
}

static size_t input_named(const td_op *op, td_string name) {
    if (td_op_is_variadic(op)) return variadic_input_named(name);
    for (size_t i = 0; op->inputs[i].name; i++)
        if (td_string_is(name, op->inputs[i].name)) return i;
    return NOT_DECLARED;
}

static size_t arg_named(const td_op *op, td_string name) {
    for (size_t i = 0; op->args && op->args[i].name; i++)
        if (td_string_is(name, op->args[i].name)) return i;
    return NOT_DECLARED;
}

static td_phrase advice_on_input(const td_op *op, td_string name) {
    if (td_op_is_variadic(op)) return td_phrase_of("; its inputs are x0, x1, ...");
    if (arg_named(op, name) != NOT_DECLARED) return td_phrase_of("; it belongs in \"args\"");
    td_hint hint = {.typed = name};
    for (size_t i = 0; op->inputs[i].name; i++) td_hint_offer(&hint, td_str(op->inputs[i].name));
    return td_hint_text(&hint);
}

static td_phrase advice_on_arg(const td_op *op, td_string name) {
    if (input_named(op, name) != NOT_DECLARED) return td_phrase_of("; it belongs in \"inputs\"");
    td_hint hint = {.typed = name};
    for (size_t i = 0; op->args && op->args[i].name; i++) td_hint_offer(&hint, td_str(op->args[i].name));
    for (size_t i = 1; op->inputs[i].name; i++) td_hint_offer(&hint, td_str(op->inputs[i].name));
    return hint.offered ? td_hint_text(&hint) : td_phrase_of("; it takes none");
}

static td_status fill_input(td_match *match, const td_op *op, size_t input, td_value *value, const td_place *place,
                            td_error *err) {
    bool omitted = !value || (td_value_is_null(value) && td_op_input(op, input)->flags & TD_IN_OPTIONAL);
    if (omitted) return TD_OK;
    if (match->inputs[input])
        return td_fail(err, TD_ERR_ARG, place, "input %s is given twice", td_op_input_name(op, input).text);
    match->inputs[input] = value;
    match->places[input] = place;
    return TD_OK;
}

static td_status match_inputs(td_match *match, const td_op *op, const td_given *given, td_error *err) {
    for (size_t i = 0; i < given->input_count; i++) {
        const td_given_input *item = &given->inputs[i];
        size_t input = item->name.bytes ? input_named(op, item->name) : i;
        if (input == NOT_DECLARED)
            return td_fail(err, TD_ERR_ARG, item->place, TD_PLAIN " has no input " TD_PLAIN TD_PLAIN, op->name,
                           td_quote(item->name).text, advice_on_input(op, item->name).text);
        if (input < match->input_count)
            TD_TRY(fill_input(match, op, input, item->value, item->place, err));
        else if (!td_op_is_variadic(op)) /* x9 of three inputs leaves a gap, which check_complete reports */
            return td_fail(err, TD_ERR_ARG, item->place, "%s takes at most %zu input%s, but has %zu", op->name,
                           match->input_count, match->input_count == 1 ? "" : "s", given->input_count);
    }
    return TD_OK;
}

static td_status match_args(td_match *match, const td_op *op, const td_given *given, td_error *err) {
    for (size_t i = 0; i < given->args.count; i++) {
        td_value *value = &given->args.items[i];
        size_t arg = arg_named(op, value->name), input = input_named(op, value->name);
        if (arg != NOT_DECLARED) {
            if (match->args[arg])
                return td_fail(err, TD_ERR_ARG, &value->place, "arg %s is given twice", op->args[arg].name);
            match->args[arg] = value;
        } else if (input > 0 && input < match->input_count) {
            TD_TRY(fill_input(match, op, input, value, &value->place, err));
            match->given_as_arg[input] = match->inputs[input] == value;
        } else {
            return td_fail(err, TD_ERR_ARG, &value->place, TD_PLAIN " has no arg " TD_PLAIN TD_PLAIN, op->name,
                           td_quote(value->name).text, advice_on_arg(op, value->name).text);
        }
    }
    return TD_OK;
}

/* The error points to where it should have been, under "inputs" or "args". */
static td_status fail_missing(const td_op *op, const td_given *given, const char *group, const char *kind,
                              const char *name, td_error *err) {
    td_place parent = td_place_key(given->place, group), place = td_place_key(&parent, name);
    return td_fail(err, TD_ERR_ARG, &place, "%s needs the %s %s, which is missing", op->name, kind, name);
}

static td_status check_complete(td_match *match, const td_op *op, const td_given *given, td_error *err) {
    for (size_t i = 0; i < match->input_count; i++) {
        if (match->inputs[i]) continue;
        match->places[i] = given->place;
        if (!(td_op_input(op, i)->flags & TD_IN_OPTIONAL))
            return fail_missing(op, given, "inputs", "input", td_op_input_name(op, i).text, err);
    }
    for (size_t i = 0; op->args && op->args[i].name; i++)
        if (!match->args[i] && op->args[i].presence == TD_ARG_REQUIRED)
            return fail_missing(op, given, "args", "arg", op->args[i].name, err);
    return TD_OK;
}

/* A variadic operator has as many inputs as it is given, among the args too, and needs at least one. */
static size_t count_inputs(const td_op *op, const td_given *given) {
    if (!td_op_is_variadic(op)) return td_op_input_count(op);
    size_t count = given->input_count;
    for (size_t i = 0; i < given->args.count; i++)
        if (input_named(op, given->args.items[i].name) != NOT_DECLARED) count++;
    return count ? count : 1;
}

td_status td_match_given(td_match *match, const td_op *op, const td_given *given, td_arena *arena, td_error *err) {
    size_t count = count_inputs(op, given);
    TD_NEW(td_value *, inputs, count, arena, err);
    TD_NEW(const td_place *, places, count, arena, err);
    TD_NEW(bool, given_as_arg, count, arena, err);
    TD_NEW(td_value *, args, td_op_arg_count(op), arena, err);
    *match = (td_match){inputs, places, given_as_arg, count, args};
    TD_TRY(match_inputs(match, op, given, err));
    TD_TRY(match_args(match, op, given, err));
    return check_complete(match, op, given, err);
}
