#include "core/base/fingerprint.h"

#include <farmhash.h>

uint64_t td_fingerprint64(const char *bytes, size_t size) {
    return util::Fingerprint64(bytes, size);
}
