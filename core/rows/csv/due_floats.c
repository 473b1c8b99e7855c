#include "core/rows/csv/due_floats.h"

#include "core/numbers/read.h"

TD_INLINE void scatter(const td_due_floats *due, const char *values, size_t width) {
    for (size_t i = 0; i < due->count; i++)
        memcpy(due->places[i].elements->bytes + due->places[i].offset, values + i * width, width);
}

void td_settle_floats(td_due_floats *due) {
    if (!due->count) return;
    double values[TD_SCATTERED_BATCH];
    td_convert_floats(due->found, due->count, due->dtype, values);
    if (due->dtype == TD_FLOAT32)
        scatter(due, (const char *)values, sizeof(float));
    else
        scatter(due, (const char *)values, sizeof(double));
    due->count = 0;
}
