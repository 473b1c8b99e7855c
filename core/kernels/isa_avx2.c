/* Built with -mavx2, which gives the loops 32-byte vectors and streaming stores. */
#define TD_LOOPS_AVX2
#include "core/kernels/loops/all.h"

const td_isa td_isa_avx2 = TD_ISA_TABLE;
