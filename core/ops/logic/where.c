#include "core/op/elementwise.h"

enum { CONDITION, X0, X1 };

/* A mask and not a branch, as conditions are often unpredictable. Elements move as `words` unsigned words. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SELECT(name, Word, words)                                                                                      \
    TD_KERNEL(name) {                                                                                                  \
        typedef Word __attribute__((may_alias)) word;                                                                  \
        const word *a = second, *b = third;                                                                            \
        for (size_t i = 0; i < count; i++) {                                                                           \
            Word mask = (Word)(0 - (Word)((const uint8_t *)first)[i]);                                                 \
            for (size_t j = i * words; j < (i + 1) * words; j++)                                                       \
                ((word *)out)[j] = (Word)(b[j] ^ ((a[j] ^ b[j]) & mask));                                              \
        }                                                                                                              \
        return count;                                                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

SELECT(select_1, uint8_t, 1)
SELECT(select_2, uint16_t, 1)
SELECT(select_4, uint32_t, 1)
SELECT(select_8, uint64_t, 1)
SELECT(select_16, uint64_t, 2)

static td_status where_infer(td_call *call) {
    call->out->dtype = call->in[X0]->dtype;
    return td_broadcast_infer(call);
}

static td_status where_run(td_call *call) {
    static td_elementwise *const by_width[] = {
        [1] = select_1, [2] = select_2, [4] = select_4, [8] = select_8, [16] = select_16};
    return td_broadcast_run(call, by_width[td_dtype_size(call->out->dtype)], NULL);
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
    .infer = where_infer,
    .run = where_run,
};
