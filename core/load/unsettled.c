#include "core/load/unsettled.h"

#include "core/json/cursor.h"
#include "core/load/nudging.h"

#include <float.h>
#include <math.h>

static const char *const comparisons[] = {"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", NULL};
static const char *const jumping[] = {"Bucketize", "Lookup", "Interp", "Floor",    "Ceil",
                                      "Round",     "Sign",   "Mod",    "AsString", NULL};

static bool is_among(const td_op *op, const char *const *names) {
    for (; *names; names++)
        if (strcmp(op->name, *names) == 0) return true;
    return false;
}

/* These limits are not fitted: the greatest float, which finds infinities; the least norm that Normalizer divides by;
 * and where Box-Cox changes its formula. */
static bool is_guard(const td_call *comparison) {
    static const double guards[] = {DBL_MAX, FLT_MAX, INFINITY, 10 * DBL_EPSILON, 10 * FLT_EPSILON, 709.78};
    const td_tensor *limit = comparison->in[1];
    if (td_is_type(limit) || td_tensor_count(limit) != 1) return false;
    for (size_t i = 0; i < sizeof guards / sizeof *guards; i++)
        if (td_float_at(limit, 0) == guards[i]) return true;
    return false;
}

/* Of a step that reads floats. */
static bool has_edge(const td_call *call) {
    enum { SPLINE_DEGREE };
    if (is_among(call->op, comparisons)) return !is_guard(call);
    if (strcmp(call->op->name, "Cast") == 0) return td_dtype_in(call->out->dtype, TD_INTEGERS);
    if (strcmp(call->op->name, "SplineBasis") == 0) return call->args[SPLINE_DEGREE].integer == 0;
    return is_among(call->op, jumping);
}

static td_status is_unsettled_export(const td_stored *stored, bool *is_unsettled, td_arena *arena, td_error *err) {
    *is_unsettled = false;
    if (!td_starts_with(stored->metadata, "{")) return TD_OK;
    td_json json = td_json_open(stored->metadata, arena, err);
    td_string approximate, settled;
    td_status status = td_json_look_ahead(json, "approximate", &approximate);
    if (status == TD_ERR_MALFORMED) return TD_OK; /* a key with half a surrogate pair, which no export has */
    TD_TRY(status);
    TD_TRY(td_json_look_ahead(json, "settled", &settled));
    *is_unsettled = td_starts_with(approximate, "{") && !settled.bytes;
    return TD_OK;
}

td_status td_unsettled_find(td_unsettled *unsettled, const td_stored *stored, td_arena *arena, td_error *err) {
    *unsettled = (td_unsettled){0};
    bool is_unsettled;
    TD_TRY(is_unsettled_export(stored, &is_unsettled, arena, err));
    if (!is_unsettled) return TD_OK;

    const td_pipeline *pipeline = &stored->pipeline;
    TD_NEW(const td_step *, functions, pipeline->slot_count, arena, err); /* whose last bits a slot's floats have */
    TD_NEW(bool, is_past_edge, pipeline->slot_count, arena, err);
    for (const td_step *step = pipeline->steps; step < pipeline->steps + pipeline->step_count; step++) {
        const td_step *function = NULL;
        bool is_past = false;
        for (size_t i = 0; i < step->call.input_count; i++) {
            if (!td_step_reads_slot(step, i)) continue;
            if (!function) function = functions[step->slots[i]];
            is_past |= is_past_edge[step->slots[i]];
        }
        if (function && has_edge(&step->call)) {
            is_past = true;
            if (!unsettled->is_past_edge)
                *unsettled = (td_unsettled){is_past_edge, (size_t)(function - pipeline->steps),
                                            (size_t)(step - pipeline->steps)};
        }
        if (td_is_transcendental(step->call.op)) function = step;
        for (size_t i = 0; i < step->call.output_count; i++) {
            is_past_edge[step->first_slot + i] = is_past;
            if (td_dtype_in(step->call.out[i].dtype, TD_FLOATS)) functions[step->first_slot + i] = function;
        }
    }
    return TD_OK;
}
