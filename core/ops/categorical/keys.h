/* Categorical keys, which are strings or integers, hashed as the training libraries hash them. */
#pragma once

#include "core/base/fingerprint.h"
#include "core/numbers/single.h"
#include "core/tensor/tensor.h"

#include <murmurhash.h>

enum { TD_KEYS = TD_INTEGERS | TD_ONLY(TD_STRING) };

/* An integer is written into `text`, in decimal. */
static inline td_string td_key_text(const td_tensor *keys, size_t i, char text[static TD_NUMBER_ROOM]) {
    if (keys->dtype == TD_STRING) return ((const td_string *)keys->data)[i];
    int64_t key = td_integer_at(keys, i);
    char *end = keys->dtype == TD_UINT64 ? td_format_uint64(text, (uint64_t)key) : td_format_int64(text, key);
    return (td_string){text, (size_t)(end - text)};
}

static inline uint64_t td_key_fingerprint(const td_tensor *keys, size_t i) {
    char room[TD_NUMBER_ROOM];
    td_string key = td_key_text(keys, i, room);
    return td_fingerprint64(key.bytes, key.size);
}

static inline uint32_t td_murmur3(td_string key, uint32_t seed) {
    uint32_t hash;
    lmmh_x86_32(key.bytes, (unsigned)key.size, seed, &hash);
    return hash;
}
