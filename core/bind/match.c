#include "core/bind/match.h"

#include "core/base/names.h"

/* The position that a name stands for, or SIZE_MAX. */
static size_t input_named(const td_op *op, td_string name) {
    if (td_op_is_variadic(op)) {
        uint64_t number;
        bool numbered = td_starts_with(name, "x") && !(name.size > 2 && name.bytes[1] == '0') &&
                        td_parse_digits((td_string){name.bytes + 1, name.size - 1}, &number);
        return numbered ? number : SIZE_MAX;
    }
    for (size_t i = 0; op->inputs[i].name; i++)
        if (td_string_is(name, op->inputs[i].name)) return i;
    return SIZE_MAX;
}

static size_t arg_named(const td_op *op, td_string name) {
    for (size_t i = 0; op->args && op->args[i].name; i++)
        if (td_string_is(name, op->args[i].name)) return i;
    return SIZE_MAX;
}

static td_status fail_unknown_input(const td_op *op, const td_operand *operand, td_error *err) {
    td_hint hint = {.typed = operand->port};
    for (size_t i = 0; op->inputs[i].name; i++) td_hint_offer(&hint, td_str(op->inputs[i].name));
    td_phrase advice = td_op_is_variadic(op)                      ? td_phrase_of("; its inputs are x0, x1, ...")
                       : arg_named(op, operand->port) != SIZE_MAX ? td_phrase_of("; it belongs in \"args\"")
                                                                  : td_hint_text(&hint);
    return td_fail(err, TD_ERR_ARG, operand->place, "%s has no input %s%s", op->name, td_quote(operand->port).text,
                   advice.text);
}

static td_status fail_unknown_arg(const td_op *op, const td_value *arg, td_error *err) {
    td_hint hint = {.typed = arg->name};
    for (size_t i = 0; op->args && op->args[i].name; i++) td_hint_offer(&hint, td_str(op->args[i].name));
    for (size_t i = 1; op->inputs[i].name; i++) td_hint_offer(&hint, td_str(op->inputs[i].name));
    td_phrase advice = input_named(op, arg->name) != SIZE_MAX ? td_phrase_of("; it belongs in \"inputs\"")
                       : hint.offered                         ? td_hint_text(&hint)
                                                              : td_phrase_of("; it takes none");
    return td_fail(err, TD_ERR_ARG, &arg->place, "%s has no arg %s%s", op->name, td_quote(arg->name).text, advice.text);
}

static td_status fill_input(td_ports *ports, const td_op *op, size_t input, td_value *value, const td_place *place,
                            td_error *err) {
    if (!value || (td_value_is_null(value) && td_op_input(op, input)->flags & TD_IN_OPTIONAL)) return TD_OK;
    if (ports->inputs[input])
        return td_fail(err, TD_ERR_ARG, place, "input %s is given twice", td_op_input_name(op, input).text);
    ports->inputs[input] = value;
    ports->places[input] = place;
    return TD_OK;
}

static td_status match_operands(td_ports *ports, const td_invocation *invocation, td_error *err) {
    const td_op *op = invocation->op;
    for (size_t i = 0; i < invocation->operand_count; i++) {
        const td_operand *operand = &invocation->operands[i];
        size_t input = operand->port.bytes ? input_named(op, operand->port) : i;
        if (input == SIZE_MAX) return fail_unknown_input(op, operand, err);
        if (input < ports->input_count)
            TD_TRY(fill_input(ports, op, input, operand->value, operand->place, err));
        else if (!td_op_is_variadic(op)) /* there it leaves a gap, which is reported as a missing input */
            return td_fail(err, TD_ERR_ARG, operand->place, "%s takes at most %zu input%s, but has %zu", op->name,
                           ports->input_count, ports->input_count == 1 ? "" : "s", invocation->operand_count);
    }
    return TD_OK;
}

static td_status match_args(td_ports *ports, const td_invocation *invocation, td_error *err) {
    const td_op *op = invocation->op;
    for (size_t i = 0; i < invocation->args.count; i++) {
        td_value *value = &invocation->args.items[i];
        size_t arg = arg_named(op, value->name), input = input_named(op, value->name);
        if (arg != SIZE_MAX) {
            if (ports->args[arg])
                return td_fail(err, TD_ERR_ARG, &value->place, "arg %s is given twice", op->args[arg].name);
            ports->args[arg] = value;
        } else if (input > 0 && input < ports->input_count) {
            TD_TRY(fill_input(ports, op, input, value, &value->place, err));
            ports->given_as_arg[input] = ports->inputs[input] == value;
        } else {
            return fail_unknown_arg(op, value, err);
        }
    }
    return TD_OK;
}

static td_status check_complete(td_ports *ports, const td_invocation *invocation, td_error *err) {
    const td_op *op = invocation->op;
    for (size_t i = 0; i < ports->input_count; i++) {
        if (ports->inputs[i]) continue;
        ports->places[i] = invocation->place;
        if (td_op_input(op, i)->flags & TD_IN_OPTIONAL) continue;
        td_phrase name = td_op_input_name(op, i);
        return td_fail(err, TD_ERR_ARG, TD_PLACE_OF_MISSING(invocation, "inputs", name.text),
                       "%s needs the input %s, which is missing", op->name, name.text);
    }
    for (size_t i = 0; op->args && op->args[i].name; i++)
        if (!ports->args[i] && op->args[i].presence == TD_ARG_REQUIRED)
            return td_fail(err, TD_ERR_ARG, TD_PLACE_OF_MISSING(invocation, "args", op->args[i].name),
                           "%s needs the arg %s, which is missing", op->name, op->args[i].name);
    return TD_OK;
}

static size_t count_inputs(const td_invocation *invocation) {
    if (!td_op_is_variadic(invocation->op)) return td_op_input_count(invocation->op);
    size_t count = invocation->operand_count;
    for (size_t i = 0; i < invocation->args.count; i++)
        count += input_named(invocation->op, invocation->args.items[i].name) != SIZE_MAX;
    return count ? count : 1;
}

td_status td_ports_match(td_ports *ports, const td_invocation *invocation, td_arena *arena, td_error *err) {
    size_t count = count_inputs(invocation);
    TD_NEW(td_value *, inputs, count, arena, err);
    TD_NEW(const td_place *, places, count, arena, err);
    TD_NEW(bool, given_as_arg, count, arena, err);
    TD_NEW(td_value *, args, td_op_arg_count(invocation->op), arena, err);
    *ports = (td_ports){inputs, places, given_as_arg, count, args};
    TD_TRY(match_operands(ports, invocation, err));
    TD_TRY(match_args(ports, invocation, err));
    return check_complete(ports, invocation, err);
}
