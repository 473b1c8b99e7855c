#include "core/load/nudging.h"

#include "core/base/fingerprint.h"
#include "core/ops/registry.h"

/* The first nudges move every result alike. The rest go by the bound, and up or down by the value, so that they do not
 * cancel in a difference. */
enum { UP_BY_BOUND, DOWN_BY_BOUND, UP_BY_ONE, DOWN_BY_ONE };

typedef struct {
    td_op op; /* first, so that a call can find the rest */
    const td_op *original;
    const unsigned *nudge;
    bool is_function; /* of one element, as Log is; the others add up many, as Softmax does */
} nudged_op;

typedef struct {
    uint64_t sign, infinity;
    /* In ulp: how far two results can be apart that are each as near as the operators promise. */
    int64_t function_bound, sum_bound;
} float_format;

static const float_format formats[TD_DTYPE_COUNT] = {
    [TD_FLOAT16] = {UINT64_C(1) << 15, UINT64_C(0x1F) << 10, 1, 1},
    [TD_FLOAT32] = {UINT64_C(1) << 31, UINT64_C(0xFF) << 23, 32, 256},
    [TD_FLOAT64] = {UINT64_C(1) << 63, UINT64_C(0x7FF) << 52, 256, 256},
};

static int64_t ulps_for(uint64_t bits, unsigned nudge, int64_t bound) {
    const uint64_t key[] = {bits, nudge};
    switch (nudge) {
    case UP_BY_BOUND: return bound;
    case DOWN_BY_BOUND: return -bound;
    case UP_BY_ONE: return 1;
    case DOWN_BY_ONE: return -1;
    default: return td_fingerprint64((const char *)key, sizeof key) % 2 ? bound : -bound;
    }
}

/* Floats of one sign are in the order of their bits. Zeros, infinities and NaNs stay. */
static uint64_t nudged_bits(uint64_t bits, const float_format *format, const nudged_op *op) {
    uint64_t size = bits & ~format->sign;
    if (size == 0 || size >= format->infinity) return bits;
    int64_t bound = op->is_function ? format->function_bound : format->sum_bound;
    int64_t moved = (int64_t)(size + (uint64_t)ulps_for(bits, *op->nudge, bound));
    return moved < 0 || (uint64_t)moved > format->infinity ? bits : (bits & format->sign) | (uint64_t)moved;
}

static td_status nudged_run(td_call *call) {
    const nudged_op *op = (const nudged_op *)call->op;
    TD_TRY(op->original->run(call));
    td_tensor *out = call->out;
    if (!formats[out->dtype].sign) return TD_OK;
    const char *results = out->data; /* which may be an input's */
    size_t width = td_dtype_size(out->dtype);
    TD_TRY(td_call_alloc(call, out));
    TD_FOR_TILES(tile, td_tensor_count(out), call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            uint64_t bits = 0;
            memcpy(&bits, results + i * width, width);
            bits = nudged_bits(bits, &formats[out->dtype], op);
            memcpy((char *)out->data + i * width, &bits, width);
        }
    }
    return TD_OK;
}

bool td_is_transcendental(const td_op *op) {
    return op->approximate && strcmp(td_op_subject(op), "math") == 0;
}

bool td_has_approximate_step(const td_pipeline *pipeline) {
    for (size_t i = 0; i < pipeline->step_count; i++)
        if (pipeline->steps[i].call.op->approximate) return true;
    return false;
}

td_status td_nudged_compile(td_nudged *nudged, const td_stored *stored, td_arena *arena, td_error *err) {
    nudged->nudge = UP_BY_BOUND; /* for the steps that are folded */
    TD_NEW(const td_op *, list, td_op_count + 1, arena, err);
    for (size_t i = 0, count = 0; i < td_op_count; i++) {
        if (!td_ops[i]->approximate) continue;
        TD_NEW(nudged_op, op, 1, arena, err);
        *op = (nudged_op){*td_ops[i], td_ops[i], &nudged->nudge, td_is_transcendental(td_ops[i])};
        op->op.run = nudged_run;
        list[count++] = &op->op;
    }
    return td_stored_compile_again(&nudged->stored, stored, list, arena, err);
}
