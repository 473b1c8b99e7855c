#include "core/op/broadcast.h"
#include "core/ops/text/characters.h"

enum { X0, X1 };

static td_status string_concat_run(td_call *call) {
    td_tensor *out = call->out;
    TD_TRY(td_broadcast_shape(call));
    td_tensor second = *out;
    TD_TRY(td_call_alloc(call, out));
    TD_TRY(td_call_alloc(call, &second));
    TD_TRY(td_broadcast_copy(call, call->in[X0]));
    td_strided view = td_broadcast_view(out, call->in[X1]);
    TD_TRY(td_move_strided(second.data, call->in[X1]->data, sizeof(td_string), &view, call->arena, call->err));

    td_text_builder text = td_text_builder_make(call->arena, call->err);
    TD_TRY(td_text_reserve(&text, td_size_add(td_text_bytes(out), td_text_bytes(&second))));
    td_string *results = out->data;
    const td_string *endings = second.data;
    size_t count = td_tensor_count(out);
    for (size_t i = 0; i < count; i++) {
        TD_TRY(td_put_text(call, &text, results[i]));
        TD_TRY(td_put_text(call, &text, endings[i]));
        results[i] = td_text_finish(&text);
    }
    return TD_OK;
}

const td_op td_op_string_concat = {
    .name = "StringConcat",
    .summary = "Puts each string of `x1` after that of `x0`.",
    .details = "The inputs broadcast, and a ragged one keeps its lengths, as in Add.",
    .reference = "ONNX `StringConcat`, and `numpy.char.add`.",
    .example = "{\"inputs\":{\"x0\":[\"cat\",\"dog\"],\"x1\":\"s\"}}",
    .inputs = (const td_input_spec[]){{"x0", "The beginnings.", TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                      {"x1", "The endings.", TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Strings, in the shape that the inputs broadcast to."}, {0}},
    .cost = 12,
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = td_broadcast_infer,
    .run = string_concat_run,
};
