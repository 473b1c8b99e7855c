/* Writes every float32 in batches on each instruction set, and compares with Dragonbox. Then reads the text back, which
 * must give the same bits. With PART and PARTS, it takes that share of them. */
#include "core/kernels/isa.h"
#include "core/numbers/read.h"
#include "core/numbers/write.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPARE = 128 }; /* the batch reader stays some way from the end of its text */

static const td_separator comma = {",", 1};

static bool is_written_right(const float *values, td_string expected) {
    td_number_texts texts;
    td_write_numbers(&texts, TD_FLOAT32, values, TD_WRITE_BATCH, &comma);
    return td_string_equal((td_string){texts.text, texts.starts[TD_WRITE_BATCH]}, expected);
}

/* Up to the first that is left to the library. */
static bool is_read_right(const float *values, td_string text, uint64_t *total) {
    float back[TD_WRITE_BATCH];
    td_list_cursor cursor = {text.bytes, text.bytes + text.size + SPARE};
    size_t count = td_read_numbers(&cursor, TD_FLOAT32, back, TD_WRITE_BATCH);
    *total += count;
    return memcmp(back, values, count * sizeof *back) == 0;
}

int main(int argc, char **argv) {
    static const char *const isas[] = {"scalar", "avx2", "avx512"};
    static char text[TD_WRITE_BATCH * TD_NUMBER_ROOM + SPARE];
    uint64_t part = argc == 3 ? strtoull(argv[1], NULL, 10) : 0, parts = argc == 3 ? strtoull(argv[2], NULL, 10) : 1;
    uint64_t written = 0, read = 0;
    for (uint64_t first = part * TD_WRITE_BATCH; first <= UINT32_MAX; first += parts * TD_WRITE_BATCH) {
        float values[TD_WRITE_BATCH];
        char *end = text;
        for (size_t i = 0; i < TD_WRITE_BATCH; i++) {
            values[i] = td_float_from_bits((uint32_t)(first + i));
            end = td_write_number(end, TD_FLOAT32, values, i);
            *end++ = ',';
        }
        for (size_t i = 0; i < sizeof isas / sizeof *isas && td_isa_select(isas[i]); i++) {
            written += TD_WRITE_BATCH;
            td_string expected = td_span(text, end);
            if (is_written_right(values, expected) && is_read_right(values, expected, &read)) continue;
            printf("%s differs in the batch from %08" PRIx64 "\n", isas[i], first);
            return 1;
        }
    }
    printf("%" PRIu64 " written and %" PRIu64 " read back, on instruction sets up to %s\n", written, read,
           td_isa_name(td_isa_selected()));
    return 0;
}
