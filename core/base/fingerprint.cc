#include "core/base/fingerprint.h"

#include <farmhash.h>

uint64_t td_fingerprint64(const char *bytes, size_t size) {
    return util::Fingerprint64(bytes, size);
}

void td_fingerprint_all(uint64_t *fingerprints, const td_string *strings, size_t count) {
    for (size_t i = 0; i < count; i++) fingerprints[i] = util::Fingerprint64(strings[i].bytes, strings[i].size);
}
