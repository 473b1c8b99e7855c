/* Gives a tensor of numbers the dtype that its input declares, where that loses nothing but a float's last digits. */
#pragma once

#include "core/rows/gaps.h"

/* Numbers to numbers, integers to bool, and integers to their digits. */
bool td_can_retype(td_dtype from, td_dtype to);

/* Replaces the data with a copy in the declared dtype, and passes over the gaps. It marks as gaps a NaN that is to be
 * an integer, and a listed value that the dtype cannot hold. Any other such value is refused, with its row. */
td_status td_retype(td_tensor *tensor, const td_place *place, td_gaps *gaps);
