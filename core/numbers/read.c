#include "core/numbers/read.h"

#include "core/base/dtype.h"
#include "core/numbers/loop_tables.h"

const char *td_skim_numbers(const char *at, const char *end, td_skimmed *seen) {
    return td_number_readers_by_isa[td_isa_selected()]->skim(at, end, seen);
}

/* An integer's low bits are the same whether it is signed or not. */
static void narrow(void *values, const int64_t *wide, size_t count, size_t size) {
    if (size == 4)
        for (size_t i = 0; i < count; i++) ((uint32_t *)values)[i] = (uint32_t)wide[i];
    else if (size == 2)
        for (size_t i = 0; i < count; i++) ((uint16_t *)values)[i] = (uint16_t)wide[i];
    else
        for (size_t i = 0; i < count; i++) ((uint8_t *)values)[i] = (uint8_t)wide[i];
}

size_t td_read_numbers(td_list_cursor *cursor, td_dtype dtype, void *values, size_t most) {
    bool is_integer = td_dtype_in(dtype, TD_INTEGERS), is_signed = td_dtype_in(dtype, TD_SIGNED);
    td_batch_reader *read = td_number_readers_by_isa[td_isa_selected()]->read[is_integer ? TD_INT64 : dtype];
    size_t size = td_dtype_size(dtype), total = 0, count;
    uint64_t highest = UINT64_MAX >> (64 - 8 * size + is_signed);
    td_integer_limits limits = {{highest, is_signed ? highest + 1 : 0}};
    bool is_narrow = is_integer && size < sizeof(int64_t);
    do {
        int64_t wide[TD_MOST_READ];
        void *next = (char *)values + total * size;
        count = read(cursor, is_narrow ? wide : next, most - total, &limits);
        if (is_narrow) narrow(next, wide, count, size);
        total += count;
    } while (count >= TD_READ_BATCH);
    return total;
}

void td_convert_floats(const td_found_float *found, size_t count, td_dtype dtype, void *values) {
    td_number_readers_by_isa[td_isa_selected()]->convert(found, count, dtype, values);
}
