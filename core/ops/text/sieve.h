/* Tells strings that cannot match, since they lack text that every match has. That is quicker than RE2, and is given up
 * if it spares few searches. */
#pragma once

#include "core/base/byte_mask.h"
#include "core/ops/text/pattern.h"

typedef struct {
    td_string needed; /* empty once it is given up */
    int64_t credit;
} td_sieve;

static inline td_sieve td_sieve_of(const td_pattern *pattern) {
    enum { FIRST_CREDIT = 64 };
    return (td_sieve){pattern->needed, FIRST_CREDIT};
}

/* False only if `needed` is absent. It looks for the first, middle and last bytes at 16 places at once: memmem takes as
 * long to start as RE2 does to search. */
static inline bool td_may_contain(td_string text, td_string needed) {
    enum { BLOCK = sizeof(td_bytes16) };
    if (text.size < needed.size) return false;
    size_t last = needed.size - 1, places = text.size - last;
    const uint8_t *wanted = (const uint8_t *)needed.bytes;
    if (places < BLOCK) {
        bool seen = false;
        for (size_t at = 0; at < places; at++)
            seen |= (text.bytes[at] == needed.bytes[0]) & (text.bytes[at + last] == needed.bytes[last]);
        return seen;
    }
    for (size_t at = 0; at < places; at += BLOCK) {
        const char *block = text.bytes + (at < places - BLOCK ? at : places - BLOCK);
        if (td_byte_mask((td_bytes16)((td_load_bytes16(block) == wanted[0]) &
                                      (td_load_bytes16(block + last / 2) == wanted[last / 2]) &
                                      (td_load_bytes16(block + last) == wanted[last]))))
            return true;
    }
    return false;
}

/* The text has been admitted. */
static inline bool td_sieve_rejects(td_sieve *sieve, td_string text) {
    enum { SEARCH_WORTH = 3 }; /* in looks for the needed text */
    if (sieve->needed.size == 0) return false;
    bool is_absent = !td_may_contain(text, sieve->needed);
    sieve->credit += is_absent ? SEARCH_WORTH : -1;
    if (sieve->credit < 0) sieve->needed.size = 0;
    return is_absent;
}
