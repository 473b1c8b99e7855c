/* Operators that compute each element of the result from the matching elements of their inputs. */
#pragma once

#include "core/kernels/map.h"
#include "core/op/broadcast.h"

/* Explains a refusal, given which element of each operand it was. */
typedef td_status td_refusal(td_call *call, const size_t *elements);

typedef struct {
    td_loop *loop;
    td_refusal *explain; /* may be NULL if the loop never refuses */
    unsigned extra_cost; /* nanoseconds for each element, beyond the operator's own `cost` */
} td_map;

/* Shapes, allocates and fills the output from all the inputs; an omitted one is read as the first. A variadic operator
 * is folded from the left, by a loop that never refuses. */
td_status td_broadcast_run(td_call *call, td_map map);
/* The last of those steps, for an operator that converts an input first. `result` is allocated, and the operands
 * broadcast to it; those after the first may be NULL. */
td_status td_broadcast_fill(td_call *call, td_map map, const td_tensor *result,
                            const td_tensor *const operands[TD_MAX_OPERANDS]);
/* td_broadcast_infer, for a result of bools. */
td_status td_broadcast_infer_bools(td_call *call);

#define TD_BROADCAST_DETAILS                                                                                           \
    "Shapes broadcast as in NumPy. A ragged operand keeps its lengths; the others must have the same lengths, or "     \
    "broadcast over its trailing dimensions."

#define TD_UNARY_DETAILS "A ragged input keeps its lengths."

enum { TD_IN_OPERAND = TD_IN_SHARED | TD_IN_RAGGED };

/* The whole of the operator td_op_ID.
 *
 *   form     UNARY or BINARY; PREDICATE or COMPARISON, which are those with a result of bools; or VARIADIC
 *   set      its dtypes: FLOATS, NUMBERS, BOOLS, or another that has a TD_FOR_ list in element.h
 *   rule     TD_GIVES(expression of a and b), or another rule of map.h
 *   explain  the td_refusal of a rule that refuses, else NULL
 *   docs     of the inputs, in parentheses
 *   ...      the td_op's name, summary, details, reference and example; and its cost, if it is slower than a copy
 */
#define TD_ELEMENTWISE(id, form, set, rule, explain, docs, ...)                                                        \
    TD_DEFINE_LOOPS(id, form, set, rule)                                                                               \
    TD_ELEMENTWISE_OF_LOOPS(id, form, set, explain, docs, __VA_ARGS__)

/* The same for an operator whose dtypes need different rules. Its loops are defined already, with the prefix `id`. */
#define TD_ELEMENTWISE_OF_LOOPS(id, form, set, explain, docs, ...)                                                     \
    static td_status id##_run(td_call *call) {                                                                         \
        static td_loop_table loops = TD_LOOP_TABLE(id, set);                                                           \
        return td_broadcast_run(call, (td_map){td_loop_for(loops, call->in[0]->dtype), explain});                      \
    }                                                                                                                  \
    const td_op td_op_##id = {__VA_ARGS__, TD_SIGNATURE(TD_SIGNATURE_##form, TD_##set, TD_SPREAD docs), .run = id##_run}

/* Each form's inputs, output, `infer` and `rows`. */
#define TD_SIGNATURE(signature, ...) signature(__VA_ARGS__)
// clang-format off
#define TD_ONE_INPUT(dtypes, flags, doc) .inputs = (const td_input_spec[]){{"x", doc, dtypes, flags}, {0}}
#define TD_TWO_INPUTS(dtypes, left, right) \
    .inputs = (const td_input_spec[]){{"x0", left, dtypes, TD_IN_OPERAND}, {"x1", right, dtypes, TD_IN_OPERAND}, {0}}
#define TD_ONE_OUTPUT(doc) .outputs = (const td_output_spec[]){{"output", doc}, {0}}
// clang-format on

#define TD_SIGNATURE_UNARY(dtypes, doc)                                                                                \
    TD_ONE_INPUT(dtypes, TD_IN_RAGGED, doc), TD_ONE_OUTPUT("Like `x`."), .rows = {TD_ROWS_APART}
#define TD_SIGNATURE_PREDICATE(dtypes, doc)                                                                            \
    TD_ONE_INPUT(dtypes, TD_IN_RAGGED, doc), TD_ONE_OUTPUT("bool, in the shape of `x`."),                              \
        .infer = td_broadcast_infer_bools, .rows = {TD_ROWS_APART}
#define TD_SIGNATURE_BINARY(dtypes, left, right)                                                                       \
    TD_TWO_INPUTS(dtypes, left, right), TD_ONE_OUTPUT("The broadcast shape, in the operands' dtype."),                 \
        .infer = td_broadcast_infer, .rows.treatment = TD_ROWS_CHECKED, .rows.check = td_track_broadcast
#define TD_SIGNATURE_COMPARISON(dtypes, left, right)                                                                   \
    TD_TWO_INPUTS(dtypes, left, right), TD_ONE_OUTPUT("bool, in the broadcast shape."),                                \
        .infer = td_broadcast_infer_bools, .rows = {TD_ROWS_CHECKED, td_track_broadcast}
#define TD_SIGNATURE_VARIADIC(dtypes, doc)                                                                             \
    TD_ONE_INPUT(dtypes, TD_IN_OPERAND | TD_IN_VARIADIC, doc),                                                         \
        TD_ONE_OUTPUT("The broadcast shape, in the operands' dtype."), .infer = td_broadcast_infer,                    \
                                                                       .rows = {TD_ROWS_CHECKED, td_track_broadcast}
