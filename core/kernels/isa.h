/* The one dispatch by instruction set. A kernel is written once and compiled for each set; a table lists the variants,
 * and td_isa_selected indexes it. No set fuses or reorders operations, so all give the same bits.
 *
 * A file's kernels have a portable and an AVX2 variant. They have an AVX-512 one too if the file starts, before any
 * include, with
 *
 *     #define TD_WITH_AVX512
 *
 * Without that line, AVX2 serves that level as well. It holds for both ways to make variants:
 *
 * - TD_FOR_EACH_ISA repeats a function in plain C, which the compiler vectorises. map.h's loops are made so.
 * - td_compile_for_each_isa, in isa.cmake, repeats a whole file, whose code may then test __AVX2__ and the like. */
#pragma once

#include "core/base/inline.h"

#include <stdbool.h>

/* Each includes those before it. AVX-512 is that of Ice Lake and Zen 4, which can shuffle single bytes. */
typedef enum { TD_ISA_PORTABLE, TD_ISA_AVX2, TD_ISA_AVX512, TD_ISA_COUNT } td_isa;

/* Picks "auto", "scalar", "avx2" or "avx512" before any thread starts. False if it is unknown or this CPU lacks it.
 * Until it is called, the kernels are the portable ones. */
bool td_isa_select(const char *name);
td_isa td_isa_selected(void);
const char *td_isa_name(td_isa isa);

/* What each set adds. isa.cmake reads these two lines, and isa.c asks the CPU for the same. */
#define TD_AVX2_FEATURES "avx2,bmi,bmi2,popcnt"
#define TD_AVX512_FEATURES "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2"

/* For `isa`, one of the words PORTABLE, AVX2 and AVX512: the attribute that lets a function use it, and its width. */
#define TD_TARGET(isa) TD_TARGET_##isa
#define TD_VECTOR_BYTES(isa) (16 << TD_ISA_##isa)

#define TD_TARGET_PORTABLE
#define TD_TARGET_AVX2 __attribute__((target(TD_AVX2_FEATURES)))
#define TD_TARGET_AVX512 __attribute__((target(TD_AVX2_FEATURES "," TD_AVX512_FEATURES)))

/* TD_FOR_EACH_ISA(X, name, ...) is X(function, isa, ...) for each variant, and X defines that function with
 * TD_TARGET(isa). TD_BY_ISA(name) is the initialiser of their table. */
// clang-format off
#if !defined(__x86_64__)
#define TD_FOR_EACH_ISA(X, name, ...) X(name##_portable, PORTABLE, __VA_ARGS__)
#define TD_BY_ISA(name) {name##_portable}
#elif !defined(TD_WITH_AVX512)
#define TD_FOR_EACH_ISA(X, name, ...) X(name##_portable, PORTABLE, __VA_ARGS__) X(name##_avx2, AVX2, __VA_ARGS__)
#define TD_BY_ISA(name) {name##_portable, name##_avx2, name##_avx2}
#else
#define TD_FOR_EACH_ISA(X, name, ...) \
    X(name##_portable, PORTABLE, __VA_ARGS__) X(name##_avx2, AVX2, __VA_ARGS__) X(name##_avx512, AVX512, __VA_ARGS__)
#define TD_BY_ISA(name) {name##_portable, name##_avx2, name##_avx512}
#endif
// clang-format on

/* An X for TD_FOR_NUMBERS and the like, which lists prefix_NAME in a table indexed by dtype and then td_isa. */
#define TD_BY_DTYPE_AND_ISA(name, dtype, prefix) [dtype] = TD_BY_ISA(prefix##_##name),

/* In a file of td_compile_for_each_isa: `TD_DEFINE_VARIANT(Type, name) = {...};` defines this compilation's variant.
 * The portable compilation also defines their table, `const Type *const name[TD_ISA_COUNT]`. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(TD_COMPILING_AVX512)
#define TD_DEFINE_VARIANT(Type, name) const Type name##_avx512
#elif defined(TD_COMPILING_AVX2)
#define TD_DEFINE_VARIANT(Type, name) const Type name##_avx2
#else
#define TD_DEFINE_VARIANT(Type, name)                                                                                  \
    extern const Type name##_portable, name##_avx2, name##_avx512;                                                     \
    const Type *const name[TD_ISA_COUNT] = TD_BY_ISA(&name);                                                           \
    const Type name##_portable
#endif
// NOLINTEND(bugprone-macro-parentheses)
