#include "core/numbers/loops/all.h"

const td_number_loops td_number_loops_portable = TD_NUMBER_LOOPS;
