/* Compiled once for each instruction set. */
#define TD_WITH_AVX512

#include "core/numbers/loops/write/batch.h"

TD_DEFINE_VARIANT(td_number_writers, td_number_writers_by_isa) = {
    .write = {[TD_INT64] = write_int64,
              [TD_UINT64] = write_uint64,
              [TD_FLOAT32] = write_float32,
              [TD_FLOAT64] = write_float64},
};
