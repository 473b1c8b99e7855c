/* For loops over every element, so that each caller gets a copy with its constant arguments folded in. */
#pragma once

#if defined(__OPTIMIZE__) && !defined(TD_SANITIZED)
#define TD_INLINE static inline __attribute__((always_inline))
#else
#define TD_INLINE static inline
#endif
