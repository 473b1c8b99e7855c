/* Arrow's strings and binaries, in any layout, as views of the array's own bytes. */
#pragma once

#include "core/rows/arrow/slots.h"

/* Fills a string for each slot. That of a null is not to be read. */
td_status td_slots_strings(const td_slots *slots, td_string *strings);
