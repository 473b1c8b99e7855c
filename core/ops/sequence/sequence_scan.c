#include "core/op/segments/scan.h"
#include "core/ops/sequence/items.h"

enum { X, ALPHA };
enum { MODE, REVERSE };

static const char *const modes[] = {[TD_SCAN_SUM] = "sum",
                                    [TD_SCAN_PROD] = "prod",
                                    [TD_SCAN_MIN] = "min",
                                    [TD_SCAN_MAX] = "max",
                                    [TD_SCAN_FFILL] = "ffill",
                                    [TD_SCAN_EWMA] = "ewma",
                                    NULL};

static td_status read_alpha(td_call *call, double *alpha) {
    const td_tensor *given = call->in[ALPHA];
    *alpha = given && !td_is_type(given) ? td_float_at(given, 0) : 1;
    if (*alpha > 0 && *alpha <= 1) return TD_OK;
    return td_fail_input(call, ALPHA, TD_ERR_ARG, "alpha is %s, but must be above 0 and at most 1",
                         td_element_text(given, 0).text);
}

static td_status sequence_scan_infer(td_call *call) {
    if (call->args[MODE].integer == TD_SCAN_EWMA) {
        TD_TRY(td_check_mode_takes(call, modes[TD_SCAN_EWMA], TD_FLOATS));
        if (!call->in[ALPHA])
            return td_fail_arg(call, MODE, TD_ERR_ARG, "mode \"ewma\" needs alpha, above 0 and at most 1");
    } else if (call->in[ALPHA]) {
        return td_fail_input(call, ALPHA, TD_ERR_ARG, "alpha is only for mode \"ewma\"");
    }
    double alpha;
    TD_TRY(read_alpha(call, &alpha));
    return td_infer_picked_items(call);
}

static td_status sequence_scan_run(td_call *call) {
    td_tensor x;
    double alpha;
    TD_TRY(read_alpha(call, &alpha));
    TD_TRY(td_call_sequences(call, X, &x));
    TD_TRY(td_call_alloc_like(call, &x));
    return td_call_scan(
        call, &x,
        (td_scan){.scanner = (td_scanner)call->args[MODE].integer,
                  .segments = {.count = (size_t)x.batch, .offsets = x.offsets, .width = td_extent(&x, 1, x.rank)},
                  .reverse = call->args[REVERSE].integer,
                  .decay = 1 - alpha});
}

const td_op td_op_sequence_scan = {
    .name = "SequenceScan",
    .arithmetic = TD_WRAPS_OR_TRUNCATES,
    .summary = "Gives a running result along each sequence.",
    .details =
        "In `sum`, `prod`, `min` and `max` a NaN stays where it is, and does not spread. Sums and products run in "
        "order, in the dtype of `x`; integers wrap, and float16 runs in float32. `ffill` replaces a NaN with the "
        "last number before it. `ewma` needs floats: a NaN or infinite item repeats the mean so far, and still "
        "ages the items before it. Rows of vectors are scanned element by element.",
    .reference = "pandas' `cumsum`, `cumprod`, `cummin`, `cummax` and `ffill` on each row, and "
                 "`ewm(alpha=alpha).mean()` within 1e-9.",
    .example = "{\"args\":{\"mode\":\"sum\"},\"inputs\":{\"x\":[[1.0,2.0,4.0],[],[5.0]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_NUMBERS, TD_IN_RAGGED},
                                      {"alpha",
                                       "For `ewma`, above 0 and at most 1: each item weighs 1 - alpha times the next.",
                                       TD_ONLY(TD_FLOAT64), TD_IN_OPTIONAL, TD_RANK(0)},
                                      {0}},
    .args = (const td_arg_spec[]){{"mode", "What to keep running.", TD_ARG_CHOICE, TD_ARG_REQUIRED, .choices = modes},
                                  {"reverse", "Run from the last item to the first.", TD_ARG_FLAG},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, with the lengths and dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows_and_setting},
    .infer = sequence_scan_infer,
    .run = sequence_scan_run,
};
