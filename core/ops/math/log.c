#include "core/base/half.h"
#include "core/op/op.h"

#include <math.h>

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline bool is_positive_normal(float value) {
    return bits_of(value) - 0x00800000U < 0x7F000000U;
}

/* With value = 2^k * m and m within a factor sqrt(2) of 1, log m = 2 atanh((m - 1) / (m + 1)). The series is good to
 * 1e-12, and has no branch or table to keep it from vectorising. */
static inline float log_of_normal(float value) {
    const uint32_t root_half = 0x3F3504F3, one = 0x3F800000;
    uint32_t shifted = bits_of(value) + (one - root_half), mantissa = (shifted & 0x7FFFFF) + root_half;
    float m;
    memcpy(&m, &mantissa, sizeof m);
    double s = ((double)m - 1) / ((double)m + 1), z = s * s, w = z * z;
    double tail = (2.0 / 3 + z * (2.0 / 5)) + w * ((2.0 / 7 + z * (2.0 / 9)) + w * (2.0 / 11 + z * (2.0 / 13)));
    return (float)(((int32_t)(shifted >> 23) - 127) * M_LN2 + s * (2 + z * tail));
}

static void log_singles(float *restrict out, const float *restrict x, size_t count) {
    unsigned unusual = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = log_of_normal(x[i]);
        unusual |= !is_positive_normal(x[i]);
    }
    for (size_t i = 0; unusual && i < count; i++)
        if (!is_positive_normal(x[i])) out[i] = logf(x[i]);
}

static td_status log_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    size_t count = td_tensor_count(x);
    void *out = call->out->data;
    if (x->dtype == TD_FLOAT32)
        log_singles(out, x->data, count);
    else if (x->dtype == TD_FLOAT64)
        for (size_t i = 0; i < count; i++) ((double *)out)[i] = log(((const double *)x->data)[i]);
    else
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)out)[i] = td_half_from_double(logf(td_half_to_float(((const uint16_t *)x->data)[i])));
    return TD_OK;
}

const td_op td_op_log = {
    .name = "Log",
    .summary = "Takes the natural logarithm of each element.",
    .details =
        "Zero gives -Infinity and a negative number NaN. Cast typed integers first. A ragged input keeps its lengths.",
    .reference = "ONNX `Log` and `numpy.log`, but not bit for bit: results are within 1 ulp of the true value, and "
                 "those libraries differ from each other in the last bit.",
    .example = "{\"inputs\":{\"x\":[1,0.5,0]}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", TD_FLOATS, TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .run = log_run,
};
