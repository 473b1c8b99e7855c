#define TD_WITH_AVX512
#include "core/op/elementwise.h"

enum { CONDITION, X0, X1 };

#define TD_FORM_SELECTION(T) T, boolean, T, T

/* A mask or an index, and not a branch, as conditions are often unpredictable. The condition is 0 or 1, so its
 * negative has no bits or all of them; and c ^ (b ^ c) is b. */
TD_DEFINE_LOOPS(select, SELECTION, UNSIGNED, TD_GIVES(c ^ ((b ^ c) & -(__typeof__(b))a)))
TD_DEFINE_LOOP(select_string, TD_FORM_SELECTION(string), TD_GIVES(((const td_string[]){c, b}[a])))

static td_status where_infer(td_call *call) {
    call->out->dtype = call->in[X0]->dtype;
    return td_broadcast_infer(call);
}

/* Elements are only moved, so one loop serves every dtype of a width. */
static td_status where_run(td_call *call) {
    static td_loop *const by_width[][TD_ISA_COUNT] = {[1] = TD_BY_ISA(select_uint8),
                                                      [2] = TD_BY_ISA(select_uint16),
                                                      [4] = TD_BY_ISA(select_uint32),
                                                      [8] = TD_BY_ISA(select_uint64),
                                                      [sizeof(td_string)] = TD_BY_ISA(select_string)};
    td_loop *loop = by_width[td_dtype_size(call->out->dtype)][td_isa_selected()];
    return td_broadcast_run(call, (td_map){loop});
}

const td_op td_op_where = {
    .name = "Where",
    .summary = "Picks each element from one of two tensors.",
    .details = TD_BROADCAST_DETAILS,
    .reference = "ONNX `Where`, `numpy.where`.",
    .example = "{\"inputs\":{\"condition\":[true,false,true],\"x0\":[1,2,3],\"x1\":0}}",
    .inputs = (const td_input_spec[]){{"condition", "Which one to pick.", TD_ONLY(TD_BOOL), TD_IN_RAGGED},
                                      {"x0", "Taken where it is true.", TD_ANY, TD_IN_OPERAND},
                                      {"x1", "Taken where it is false; of the same dtype.", TD_ANY, TD_IN_OPERAND},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "The broadcast shape, in the dtype of `x0`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = where_infer,
    .run = where_run,
};
