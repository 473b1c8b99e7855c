/* For arithmetic in plain C, which the compiler vectorises: one function, compiled once for each instruction set.
 * No set fuses or reorders operations, so each gives the same bits. */
#pragma once

#include "core/base/inline.h"

/* Each level includes those before it. AVX-512 is that of Ice Lake and Zen 4, which can shuffle single bytes. */
typedef enum { TD_ISA_PORTABLE, TD_ISA_AVX2, TD_ISA_AVX512, TD_ISA_COUNT } td_isa_level;

/* The one that td_kernels_select picked. */
td_isa_level td_kernels_level(void);

/* For a function that is written in intrinsics, and called only from TD_ISA_AVX2 up. That level includes the bit and
 * multiply-add instructions that came with AVX2. */
#define TD_AVX2 __attribute__((target("avx2,bmi,bmi2,fma,popcnt")))

/* TD_FOR_EACH_ISA(X, name, ...) is X(function, attributes, ...) for each instruction set. X defines the function, and
 * TD_BY_ISA(name) lists them all, indexed by td_isa_level. These loops stay with AVX2 at the AVX-512 level. */
#ifdef __x86_64__
#define TD_FOR_EACH_ISA(X, name, ...)                                                                                  \
    X(name##_portable, , __VA_ARGS__) X(name##_avx2, __attribute__((target("avx2"))), __VA_ARGS__)
#define TD_BY_ISA(name)                                                                                                \
    { name##_portable, name##_avx2, name##_avx2 }
#else
#define TD_FOR_EACH_ISA(X, name, ...) X(name##_portable, , __VA_ARGS__)
#define TD_BY_ISA(name)                                                                                                \
    { name##_portable }
#endif

/* An X for TD_FOR_NUMBERS and the like, which lists prefix_NAME in a table indexed by dtype and then td_isa_level. */
#define TD_BY_DTYPE_AND_ISA(name, dtype, prefix) [dtype] = TD_BY_ISA(prefix##_##name),
