/* The hash of the keys in a table. It differs in each process, so no result may depend on it. */
#pragma once

#include "core/base/inline.h"
#include "core/tensor/text_words.h"

/* Secret, so that a client cannot choose keys that crowd one part of a table. */
extern td_word_pair td_hash_seed;

/* Mixes: each bit of the result depends on most bits of both factors. */
static inline uint64_t td_hash_fold(uint64_t a, uint64_t b) {
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Both factors of each product hold a secret, so no chosen text makes one of them zero. */
TD_INLINE uint64_t td_hash_of_text(td_string text) {
    uint64_t state = td_hash_seed.second;
    while (text.size > TD_PAIR_BYTES) {
        td_word_pair pair = td_take_pair(&text);
        state = td_hash_fold(pair.first ^ td_hash_seed.first, pair.second ^ state);
    }
    td_word_pair last = td_pair_of_short(text.bytes, text.size);
    return td_hash_fold(last.first ^ td_hash_seed.first, last.second ^ state) + text.size;
}

/* `word` is a number's bits or, with `text`, what td_hash_of_text gave. */
TD_INLINE uint64_t td_hash_of_word(uint64_t word, bool text) {
    return td_hash_fold(text ? word : td_hash_fold(word ^ td_hash_seed.first, 0x9E3779B97F4A7C15ULL),
                        0xD1B54A32D192ED03ULL);
}
