#include "core/base/sizes.h"
#include "core/ops/sequence/doubles.h"
#include "core/ops/sequence/items.h"
#include "core/ops/sequence/rolling.h"

#include <inttypes.h>

enum { X, TIMES };
enum { MODE, WINDOW, MIN_PERIODS };

static const char *const modes[] = {[TD_ROLL_SUM] = "sum",
                                    [TD_ROLL_MEAN] = "mean",
                                    [TD_ROLL_MIN] = "min",
                                    [TD_ROLL_MAX] = "max",
                                    [TD_ROLL_STD] = "std",
                                    [TD_ROLL_COUNT] = "count",
                                    NULL};

static td_status sequence_rolling_infer(td_call *call) {
    int64_t window = call->args[WINDOW].integer, min_periods = call->args[MIN_PERIODS].integer;
    if (!call->in[TIMES] && min_periods > window)
        return td_fail_arg(call, MIN_PERIODS, TD_ERR_ARG,
                           "min_periods is %" PRId64 ", but the window holds only %" PRId64 " items", min_periods,
                           window);
    *call->out = td_flat_sequences_type(call->in[X], call->in[X]->dtype);
    TD_TRY(td_infer_flat_sequences(call, X));
    return call->in[TIMES] ? td_infer_flat_sequences(call, TIMES) : TD_OK;
}

static td_status check_never_falling(td_call *call, const int64_t *times, size_t first, size_t length) {
    TD_FOR_TILES(tile, length, call) {
        for (size_t i = first + td_max_size(tile.first, 1); i < first + tile.end; i++)
            if (times[i] < times[i - 1])
                return td_fail_element(
                    call, TIMES, i,
                    "is less than the time before it; order the items with SequenceArgSort and SequenceGather");
    }
    return TD_OK;
}

static td_status sequence_rolling_run(td_call *call) {
    td_tensor x, times = {0};
    TD_TRY(td_call_flat_sequences(call, X, &x));
    if (call->in[TIMES]) {
        TD_TRY(td_call_flat_sequences(call, TIMES, &times));
        TD_TRY(td_check_same_lengths(call, TIMES, &times, &x));
    }
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    TD_TRY(td_call_alloc_like(call, &x));
    td_rolling rolling = {.roller = (td_roller)call->args[MODE].integer,
                          .window = (uint64_t)call->args[WINDOW].integer,
                          .min_periods = call->args[MIN_PERIODS].integer};
    size_t longest = 0;
    if (rolling.roller != TD_ROLL_COUNT) TD_TRY(td_find_longest(call, &x, &longest));
    rolling.tails = td_arena_alloc(call->arena, times.data ? longest : td_min_size(longest, rolling.window),
                                   TD_ROLL_TAIL_BYTES, call->err);
    if (!rolling.tails) return td_failure(call->err);

    td_doubles doubles;
    TD_TRY(td_doubles_start(call, &x, &doubles));
    for (int64_t row = 0; row < x.batch; row++) {
        size_t first = (size_t)x.offsets[row];
        rolling.length = (size_t)td_sequence_length(&x, row);
        rolling.items = doubles.items + first;
        rolling.results = doubles.results + first;
        if (times.data) {
            TD_TRY(check_never_falling(call, times.data, first, rolling.length));
            rolling.times = (const int64_t *)times.data + first;
        }
        TD_TRY(td_roll(call, &rolling));
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + rolling.length * TD_ROLL_NS));
    }
    return td_doubles_finish(call, &doubles);
}

const td_op td_op_sequence_rolling = {
    .name = "SequenceRolling",
    .summary = "Reduces the window that ends at each item.",
    .details =
        "The window is the last `window` items or, with `times`, the items so far that lie in `(t - window, t]`. "
        "NaN items are left out, and infinite ones too but for `count`. Fewer than `min_periods` give NaN; for "
        "`count`, NaN items help to reach it. `std` divides by the count less 1. A larger window takes no longer.",
    .reference = "pandas' `rolling(window, min_periods)` on each row, within 1e-9. Where pandas loses digits, as for "
                 "values near 1e9 that differ by units or after a huge value has left the window, this does not.",
    .example = "{\"args\":{\"mode\":\"mean\",\"window\":2},\"inputs\":{\"x\":[[1.0,2.0,4.0],[],[5.0]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences of single values.", TD_FLOATS, TD_IN_RAGGED},
                                      {"times", "Sequences with the lengths of `x`, which never fall.",
                                       TD_ONLY(TD_INT64), TD_IN_RAGGED | TD_IN_OPTIONAL},
                                      {0}},
    .args =
        (const td_arg_spec[]){{"mode", "How to reduce.", TD_ARG_CHOICE, TD_ARG_REQUIRED, .choices = modes},
                              {"window", "In items, or in the unit of `times`.", TD_ARG_INTEGER, TD_ARG_REQUIRED,
                               .min = 1, .max = INT64_MAX},
                              {"min_periods", "The fewest items that give a result; without `times`, at most `window`.",
                               TD_ARG_INTEGER, .fallback = 1, .max = INT64_MAX},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, with the lengths and dtype of `x`."}, {0}},
    .approximate = true,
    .cost = TD_ROLL_NS,
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_rolling_infer,
    .run = sequence_rolling_run,
};
