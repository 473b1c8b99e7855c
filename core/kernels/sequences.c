#include "core/kernels/loop_table.h"

void td_fill(void *dst, const void *value, size_t width, size_t count) {
    if (count > 0) td_move_loops_selected()->fill(dst, value, width, count);
}

void td_pad_sequences(void *dst, const void *src, const td_sequences *sequences, const td_padding *padding) {
    if (sequences->batch == 0 || sequences->row_bytes == 0 || padding->length == 0) return;
    td_move_loops_selected()->pad_sequences(dst, src, sequences, padding);
}

void td_repeat_rows(void *dst, const void *src, const td_sequences *sequences) {
    if (sequences->batch == 0 || sequences->row_bytes == 0 ||
        sequences->offsets[sequences->batch] == sequences->offsets[0])
        return;
    td_move_loops_selected()->repeat_rows(dst, src, sequences);
}
