/* C's view of FarmHash, whose header is C++. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint64_t td_fingerprint64(const char *bytes, size_t size);

#ifdef __cplusplus
}
#endif
