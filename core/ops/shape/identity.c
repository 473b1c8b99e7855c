#include "core/op/op.h"

static td_status identity_run(td_call *call) {
    *call->out = *call->in[0];
    return TD_OK;
}

const td_op td_op_identity = {
    .name = "Identity",
    .summary = "Gives a tensor as it is.",
    .details = "It copies nothing, so a pipeline can give a value a second name. A ragged input keeps its lengths.",
    .reference = "ONNX `Identity`.",
    .example = "{\"inputs\":{\"x\":[[1,2],[3,4]]}}",
    .inputs = (const td_input_spec[]){{"x", "Any tensor.", TD_ANY, TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "`x`."}, {0}},
    .rows = {TD_ROWS_APART},
    .run = identity_run,
};
