/* Compiled once for each instruction set. */
#define TD_WITH_AVX512

#include "core/numbers/loops/read/batch.h"
#include "core/numbers/loops/read/skim.h"

TD_DEFINE_VARIANT(td_number_readers, td_number_readers_by_isa) = {
    .read = {[TD_INT64] = read_integers, [TD_FLOAT32] = read_float32, [TD_FLOAT64] = read_float64},
    .skim = skim,
};
