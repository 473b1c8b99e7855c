/* Compiled once for each instruction set. */
#define TD_WITH_AVX512

#include "core/numbers/loops/read/batch.h"
#include "core/numbers/loops/read/skim.h"

TD_INLINE void convert_as(const td_found_float *found, size_t count, td_dtype dtype, void *values) {
    float_batch batch;
    batch.text = found->first_digit;
    for (size_t i = 0; i < count; i++) {
        const td_found_float *number = &found[i];
        /* A float is only found if its whole part is short enough to take. */
        if (!take_float(&batch, i, number->first_digit, number->whole_size, number->size, number->is_negative, dtype))
            __builtin_unreachable();
    }
    convert_floats(values, &batch, count, dtype);
}

static void convert(const td_found_float *found, size_t count, td_dtype dtype, void *values) {
    if (dtype == TD_FLOAT32)
        convert_as(found, count, TD_FLOAT32, values);
    else
        convert_as(found, count, TD_FLOAT64, values);
}

TD_DEFINE_VARIANT(td_number_readers, td_number_readers_by_isa) = {
    .read = {[TD_INT64] = read_integers, [TD_FLOAT32] = read_float32, [TD_FLOAT64] = read_float64},
    .skim = skim,
    .convert = convert,
};
