#include "core/op/broadcast.h"
#include "core/ops/text/characters.h"

#include <string.h>

enum { X0, X1 };

static int64_t characters_before(const char *start, const char *end) {
    int64_t count = 0;
    for (const char *at = start; at < end; at++) count += !td_continues_character(*at);
    return count;
}

static int64_t position_of(td_string part, td_string text) {
    if (part.size == 0) return 0;
    if (part.size > text.size) return -1;
    const char *found = part.size == 1 ? memchr(text.bytes, *part.bytes, text.size)
                                       : memmem(text.bytes, text.size, part.bytes, part.size);
    return found ? characters_before(text.bytes, found) : -1;
}

static td_status string_find_infer(td_call *call) {
    TD_TRY(td_broadcast_infer(call));
    call->out->dtype = TD_INT64;
    return TD_OK;
}

/* One input's strings, in the shape of the result. */
static td_status spread(td_call *call, size_t input, const td_string **strings) {
    td_tensor copy = *call->out;
    copy.dtype = TD_STRING;
    TD_TRY(td_call_alloc(call, &copy));
    td_strided view = td_broadcast_view(call->out, call->in[input]);
    *strings = copy.data;
    return td_move_strided(copy.data, call->in[input]->data, sizeof(td_string), &view, call->arena, call->err);
}

static td_status string_find_run(td_call *call) {
    TD_TRY(td_broadcast_shape(call));
    const td_string *texts, *parts;
    TD_TRY(spread(call, X0, &texts));
    TD_TRY(spread(call, X1, &parts));
    TD_TRY(td_call_alloc(call, call->out));
    int64_t *results = call->out->data;
    size_t count = td_tensor_count(call->out);
    for (size_t i = 0; i < count; i++) {
        TD_TRY(td_call_charge(call, texts[i].size, 1));
        TD_TRY(td_call_progress(call, texts[i].size + 1));
        results[i] = position_of(parts[i], texts[i]);
    }
    return TD_OK;
}

const td_op td_op_string_find = {
    .name = "StringFind",
    .summary = "Gives the first position of each string of `x1` in that of `x0`, or -1.",
    .details = "Positions count Unicode code points, and an empty string is found at 0. The inputs broadcast, and a "
               "ragged one keeps its lengths, as in Add.",
    .reference = "Python's `str.find`.",
    .example = "{\"inputs\":{\"x0\":[\"café noir\",\"tea\"],\"x1\":\"noir\"}}",
    .inputs = (const td_input_spec[]){{"x0", "The strings to search.", TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                      {"x1", "What to look for.", TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "int64, in the shape that the inputs broadcast to."}, {0}},
    .cost = 12,
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = string_find_infer,
    .run = string_find_run,
};
