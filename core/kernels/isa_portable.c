/* 16-byte vectors, which every target has: SSE2 on x86-64, NEON on Arm. */
#include "core/kernels/loops/all.h"

const td_isa td_isa_portable = TD_ISA_TABLE;
