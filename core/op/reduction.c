#include "core/op/reduction.h"

/* In nanoseconds. Most dtypes cost no more than reading them, which is charged already; float16 is converted too. */
enum { SEGMENT_COST = 4, FLOAT16_COST = 2 };

typedef struct {
    td_call *call;
    uint64_t element_cost;
    td_status status;
} progress;

static bool proceed(void *context, size_t elements) {
    progress *so_far = context;
    so_far->status = td_call_progress(so_far->call, elements * so_far->element_cost);
    return so_far->status == TD_OK;
}

td_status td_call_reduce(td_call *call, const td_tensor *result, const td_tensor *x, td_reduction reduction) {
    if (reduction.width == 0) return TD_OK;
    progress so_far = {call, .element_cost = 1, .status = TD_OK};
    TD_TRY(td_call_charge(call, reduction.segments, SEGMENT_COST));
    if (x->dtype == TD_FLOAT16) {
        so_far.element_cost = FLOAT16_COST;
        TD_TRY(td_call_charge(call, td_tensor_count(x), FLOAT16_COST));
    }
    reduction.dtype = x->dtype == TD_BOOL ? TD_UINT8 : x->dtype;
    reduction.proceed = proceed;
    reduction.context = &so_far;
    td_reduce(result->data, x->data, &reduction);
    return so_far.status;
}
