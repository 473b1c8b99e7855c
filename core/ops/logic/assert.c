#include "core/op/broadcast.h"
#include "core/op/track.h"
#include "core/tensor/ragged.h"

enum { X, CONDITION };
enum { MESSAGE };
enum { MOST_MESSAGE_BYTES = 400 };

static bool is_one_for_each_row(const td_tensor *condition, const td_tensor *x) {
    if (condition->ragged || condition->rank == 0 || x->rank == 0) return false;
    return condition->shape[0] == td_row_count(x) && td_extent(condition, 1, condition->rank) == 1;
}

/* Writes as many whole characters as fit, with a space for a control character or a byte that is not UTF-8. */
static void write_message(char line[MOST_MESSAGE_BYTES + 1], td_string message) {
    size_t used = 0;
    while (used < message.size) {
        uint32_t code_point;
        size_t size = td_utf8_decode(message.bytes + used, message.bytes + message.size, &code_point);
        bool shows = size > 0 && code_point >= ' ' && code_point != 0x7F;
        if (!shows) size = 1;
        if (used + size > MOST_MESSAGE_BYTES) break;
        memcpy(line + used, shows ? message.bytes + used : " ", size);
        used += size;
    }
    line[used] = '\0';
}

static td_status refuse(td_call *call, size_t element) {
    const td_tensor *x = call->in[X], *condition = call->in[CONDITION];
    char line[MOST_MESSAGE_BYTES + 1] = "the condition is false";
    if (call->args[MESSAGE].given) write_message(line, *(const td_string *)call->args[MESSAGE].tensor.data);
    /* A condition with fewer axes than x is the same for every row. */
    bool has_rows =
        is_one_for_each_row(condition, x) || (condition->rank > 0 && td_nested_rank(condition) >= td_nested_rank(x));
    if (!has_rows) return td_fail_input(call, CONDITION, TD_ERR_VALUE, TD_PLAIN, line);
    return td_fail_row(call, CONDITION, td_row_of(condition, element), TD_ERR_VALUE, TD_PLAIN, line);
}

static td_status assert_run(td_call *call) {
    const td_tensor *x = call->in[X], *condition = call->in[CONDITION];
    if (!is_one_for_each_row(condition, x)) TD_TRY(td_broadcast_shape(call));
    const uint8_t *holds = condition->data;
    TD_FOR_TILES(tile, td_tensor_count(condition), call) {
        const uint8_t *failure = memchr(holds + tile.first, false, tile.end - tile.first);
        if (failure) return refuse(call, (size_t)(failure - holds));
    }
    *call->out = *x;
    return TD_OK;
}

/* The condition can refuse a batch, but changes no value. */
static td_status assert_check_rows(td_track *track) {
    track->out = track->in[X];
    return TD_OK;
}

const td_op td_op_assert = {
    .name = "Assert",
    .summary = "Passes a tensor on, or refuses the request if a condition is false anywhere.",
    .details =
        "`condition` has one bool for each row of `x`, or broadcasts against `x` as in Add. A false one is a 422 "
        "`invalid_value` with the message, and with the row unless the condition is the same for all rows. In a "
        "pipeline, have later steps read this step's output in place of `x`.",
    .reference = "None: the result is `x`, bit for bit.",
    .example = "{\"args\":{\"message\":\"age is negative\"},\"inputs\":{\"x\":[34,5],\"condition\":[true,true]}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", TD_ANY, TD_IN_RAGGED},
                                      {"condition", "What must be true.", TD_BOOLS, TD_IN_RAGGED},
                                      {0}},
    .args = (const td_arg_spec[]){{"message", "What the error says, as plain text on one line; it is cut at 400 bytes.",
                                   TD_ARG_TEXT, TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "`x`, unchanged."}, {0}},
    .rows = {TD_ROWS_CHECKED, assert_check_rows},
    .run = assert_run,
};
