/* Compiled once for each instruction set. */
#include "core/rows/csv/usual_rows.h"

#include "core/numbers/loops/vector.h"

enum { BLOCK_BYTES = 64 };

/* A bit for each byte of a block, the first one lowest. */
typedef struct {
    uint64_t quotes, line_feeds, returns, separators, blanks;
} characters;

TD_INLINE characters classify(const char *block, char separator) {
    characters found = {0};
    for (int i = 0; i < BLOCK_BYTES; i += VECTOR_BYTES) {
        bytes c = (bytes)load_words(block + i);
        found.quotes |= find_equal(c, every('"')) << i;
        found.line_feeds |= find_equal(c, every('\n')) << i;
        found.returns |= find_equal(c, every('\r')) << i;
        found.separators |= find_equal(c, every((uint8_t)separator)) << i;
        found.blanks |= find_at_most(c, every(' ')) << i;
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

static td_csv_passed pass(td_csv *csv, int64_t most, bool has_quoting) {
    uint64_t within_quotes = 0, after_edge = 1, after_row = 1, after_return = 0;
    int64_t rows = 0, line_feeds = 0;
    const char *next_row = csv->at, *block = csv->at;
    for (; rows < most && csv->end - block >= BLOCK_BYTES; block += BLOCK_BYTES) {
        characters c = classify(block, csv->separator);
        uint64_t quotes = has_quoting ? c.quotes : 0;
        uint64_t quoted = running_parity(quotes) ^ within_quotes; /* with the opening quote, without the closing one */
        uint64_t row_ends = c.line_feeds & ~quoted;
        /* The second of two doubled quotes opens the cell again. */
        uint64_t unusual = quotes & quoted & ~following(c.separators | row_ends | quotes, &after_edge);
        unusual |= following(c.returns, &after_return) & ~c.line_feeds;
        unusual |= following(row_ends, &after_row) & c.blanks & ~c.separators;
        if (unusual) break;
        line_feeds += __builtin_popcountll(c.line_feeds);
        rows += __builtin_popcountll(row_ends);
        for (; rows > most; rows--) row_ends ^= 1ULL << (63 - __builtin_clzll(row_ends));
        /* With no branch, since whether a block ends a row is hard to predict. */
        const char *after_last = block + BLOCK_BYTES - __builtin_clzll(row_ends | 1);
        next_row = row_ends ? after_last : next_row;
        within_quotes = -(quoted >> 63);
    }
    csv->at = next_row;
    for (const char *at = next_row; at < block; at++) line_feeds -= *at == '\n';
    return (td_csv_passed){rows, line_feeds};
}

TD_DEFINE_VARIANT(td_csv_row_counter, td_csv_row_counter_by_isa) = {pass};
