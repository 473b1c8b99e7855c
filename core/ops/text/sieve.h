/* Looks for text that every match of a pattern has, which is quicker than a search by RE2. */
#pragma once

#include "core/base/byte_mask.h"
#include "core/base/text.h"

/* The first place from `from` on where `needed`, which is not empty, may start; or SIZE_MAX. It compares only the
 * first, middle and last bytes, at 16 places at once: memmem takes as long to start as RE2 does to search. */
static inline size_t td_likely_place(td_string text, size_t from, td_string needed) {
    enum { BLOCK = sizeof(td_bytes16) };
    if (text.size < needed.size) return SIZE_MAX;
    size_t last = needed.size - 1, places = text.size - last;
    if (places < BLOCK) {
        for (size_t at = from; at < places; at++)
            if (text.bytes[at] == needed.bytes[0] && text.bytes[at + last] == needed.bytes[last]) return at;
        return SIZE_MAX;
    }
    const uint8_t *wanted = (const uint8_t *)needed.bytes;
    for (size_t at = from; at < places; at += BLOCK) {
        size_t overlap = places - at < BLOCK ? BLOCK - (places - at) : 0;
        const char *block = text.bytes + at - overlap;
        uint64_t likely = td_byte_mask((td_bytes16)((td_load_bytes16(block) == wanted[0]) &
                                                    (td_load_bytes16(block + last / 2) == wanted[last / 2]) &
                                                    (td_load_bytes16(block + last) == wanted[last])));
        if (likely >> overlap) return at + (size_t)__builtin_ctzll(likely >> overlap);
    }
    return SIZE_MAX;
}

/* Tells the strings of one run that cannot match, and gives up if that spares few searches. */
typedef struct {
    td_string needed; /* empty once it has given up */
    int64_t credit;
} td_sieve;

static inline td_sieve td_sieve_for(td_string needed) {
    enum { FIRST_CREDIT = 64 };
    return (td_sieve){needed, FIRST_CREDIT};
}

static inline bool td_sieve_rejects(td_sieve *sieve, td_string text) {
    enum { SEARCH_WORTH = 3 }; /* in looks for the needed text */
    if (sieve->needed.size == 0) return false;
    bool is_absent = td_likely_place(text, 0, sieve->needed) == SIZE_MAX;
    sieve->credit += is_absent ? SEARCH_WORTH : -1;
    if (sieve->credit < 0) sieve->needed.size = 0;
    return is_absent;
}
