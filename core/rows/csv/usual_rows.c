#include "core/rows/csv/usual_rows.h"

enum { BLOCK_BYTES = 64 };

/* A bit for each byte of a block, the first one lowest. */
typedef struct {
    uint64_t quotes, line_feeds, returns, separators, blanks;
} characters;

TD_INLINE characters classify(const char *block, char separator) {
    characters found = {0};
    for (int i = 0; i < BLOCK_BYTES; i += 16) {
        td_bytes16 c = td_load_bytes16(block + i);
        found.quotes |= td_byte_mask((td_bytes16)(c == '"')) << i;
        found.line_feeds |= td_byte_mask((td_bytes16)(c == '\n')) << i;
        found.returns |= td_byte_mask((td_bytes16)(c == '\r')) << i;
        found.separators |= td_byte_mask((td_bytes16)(c == (uint8_t)separator)) << i;
        found.blanks |= td_byte_mask((td_bytes16)(c <= ' ')) << i;
    }
    return found;
}

/* Whether each bit and those below it are an odd number. */
TD_INLINE uint64_t running_parity(uint64_t bits) {
    for (int shift = 1; shift < BLOCK_BYTES; shift *= 2) bits ^= bits << shift;
    return bits;
}

/* The bytes that follow those of `bits`. `carry` takes the last one over to the next block. */
TD_INLINE uint64_t following(uint64_t bits, uint64_t *carry) {
    uint64_t next = bits << 1 | *carry;
    *carry = bits >> 63;
    return next;
}

int64_t td_csv_pass_usual_rows(td_csv *csv, int64_t most, bool has_quoting) {
    uint64_t within_quotes = 0, after_edge = 1, after_row = 1, after_return = 0;
    int64_t rows = 0;
    const char *next_row = csv->at;
    for (const char *block = csv->at; csv->end - block >= BLOCK_BYTES; block += BLOCK_BYTES) {
        characters c = classify(block, csv->separator);
        uint64_t quotes = has_quoting ? c.quotes : 0;
        uint64_t quoted = running_parity(quotes) ^ within_quotes; /* with the opening quote, without the closing one */
        uint64_t row_ends = c.line_feeds & ~quoted;
        /* The second of two doubled quotes opens the cell again. */
        uint64_t unusual = quotes & quoted & ~following(c.separators | row_ends | quotes, &after_edge);
        unusual |= following(c.returns, &after_return) & ~c.line_feeds;
        unusual |= following(row_ends, &after_row) & c.blanks & ~c.separators;
        if (unusual) break;
        for (; row_ends && rows < most; row_ends &= row_ends - 1, rows++)
            next_row = block + __builtin_ctzll(row_ends) + 1;
        if (rows == most) break;
        within_quotes = -(quoted >> 63);
    }
    csv->at = next_row;
    return rows;
}
