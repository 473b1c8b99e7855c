/* Categorical keys, which are strings or integers, hashed as the training libraries hash them. */
#pragma once

#include "core/base/fingerprint.h"
#include "core/numbers/single.h"
#include "core/tensor/tensor.h"

#include <murmurhash.h>

enum { TD_KEYS = TD_INTEGERS | TD_ONLY(TD_STRING) };

/* An integer is hashed as its decimal text. */
static inline uint64_t td_key_fingerprint(const td_tensor *keys, size_t i) {
    if (keys->dtype == TD_STRING) {
        td_string key = ((const td_string *)keys->data)[i];
        return td_fingerprint64(key.bytes, key.size);
    }
    char text[TD_NUMBER_ROOM];
    int64_t key = td_integer_at(keys, i);
    char *end = keys->dtype == TD_UINT64 ? td_format_uint64(text, (uint64_t)key) : td_format_int64(text, key);
    return td_fingerprint64(text, (size_t)(end - text));
}

static inline uint32_t td_murmur3(td_string key, uint32_t seed) {
    uint32_t hash;
    lmmh_x86_32(key.bytes, (unsigned)key.size, seed, &hash);
    return hash;
}
