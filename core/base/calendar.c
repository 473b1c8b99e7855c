#include "core/base/calendar.h"

#include <stddef.h>

const char *const td_time_unit_names[] = {"", "s", "ms", "us", "ns", NULL};
