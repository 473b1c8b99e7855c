/* Lets AddressSanitizer see the edges of allocations that do not come from malloc. */
#pragma once

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TD_ASAN
#endif
#endif

#if defined(TD_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define TD_POISON(at, size) ASAN_POISON_MEMORY_REGION(at, size)
#define TD_UNPOISON(at, size) ASAN_UNPOISON_MEMORY_REGION(at, size)
#else
#define TD_POISON(at, size) ((void)(at), (void)(size))
#define TD_UNPOISON(at, size) ((void)(at), (void)(size))
#endif
