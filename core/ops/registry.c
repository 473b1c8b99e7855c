#include "core/ops/registry.h"

#include "core/base/names.h"
#include "core/ops/hints.h"

#define LIST(name) &td_op_##name,

const td_op *const td_ops[] = {TD_OPERATORS(LIST)};
const size_t td_op_count = sizeof td_ops / sizeof(const td_op *);

static const struct {
    const char *name;
    const td_op *const *ops; /* ends with NULL */
} subjects[] = {
    {"shape", (const td_op *const[]){TD_SHAPE_OPERATORS(LIST) NULL}},
    {"math", (const td_op *const[]){TD_MATH_OPERATORS(LIST) NULL}},
    {"logic", (const td_op *const[]){TD_LOGIC_OPERATORS(LIST) NULL}},
    {"reduce", (const td_op *const[]){TD_REDUCE_OPERATORS(LIST) NULL}},
    {"categorical", (const td_op *const[]){TD_CATEGORICAL_OPERATORS(LIST) NULL}},
    {"sequence", (const td_op *const[]){TD_SEQUENCE_OPERATORS(LIST) NULL}},
    {"text", (const td_op *const[]){TD_TEXT_OPERATORS(LIST) NULL}},
    {"time", (const td_op *const[]){TD_TIME_OPERATORS(LIST) NULL}},
    {"model", (const td_op *const[]){TD_MODEL_OPERATORS(LIST) NULL}},
};

const char *td_op_subject(const td_op *op) {
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++)
        for (const td_op *const *member = subjects[i].ops; *member; member++)
            if (*member == op) return subjects[i].name;
    return NULL;
}

int td_op_position(td_string name) {
    for (size_t i = 0; i < td_op_count; i++)
        if (td_name_matches(name, td_ops[i]->name)) return (int)i;
    return -1;
}

td_status td_op_find(td_string name, const td_place *place, int *position, td_error *err) {
    *position = td_op_position(name);
    if (*position >= 0) return TD_OK;
    td_phrase hint = td_op_hint(name, td_ops, td_op_count);
    td_error_set(err, TD_ERR_NOT_FOUND, place, "unknown operator %s", td_quote(name).text);
    if (*hint.text) return td_error_append(err, "%s", hint.text);
    td_error_append(err, "; the manual lists the operators");
    return td_error_advise(err, TD_LIST_OPERATORS);
}
