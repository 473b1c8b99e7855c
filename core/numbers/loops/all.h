/* Every loop, for inclusion by one file per instruction set. */
#pragma once

#include "core/numbers/loops/read/batch.h"
#include "core/numbers/loops/read/skim.h"
#include "core/numbers/loops/write/batch.h"

#define TD_NUMBER_LOOPS                                                                                                \
    {                                                                                                                  \
        .read = {[TD_INT64] = read_integers, [TD_FLOAT32] = read_float32, [TD_FLOAT64] = read_float64},                \
        .write = {[TD_INT64] = write_int64,                                                                            \
                  [TD_UINT64] = write_uint64,                                                                          \
                  [TD_FLOAT32] = write_float32,                                                                        \
                  [TD_FLOAT64] = write_float64},                                                                       \
        .skim = skim,                                                                                                  \
    }
