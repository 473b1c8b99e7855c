/* C's view of FarmHash, whose header is C++. */
#pragma once

#include "core/base/text.h"

#ifdef __cplusplus
extern "C" {
#endif

uint64_t td_fingerprint64(const char *bytes, size_t size);
/* The same for each of `count` strings, with one call less for each. */
void td_fingerprint_all(uint64_t *fingerprints, const td_string *strings, size_t count);

#ifdef __cplusplus
}
#endif
