#include "core/numbers/loops/all.h"

const td_number_loops td_number_loops_avx512 = TD_NUMBER_LOOPS;
