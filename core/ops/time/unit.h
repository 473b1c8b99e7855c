/* The `unit` arg of the time operators. */
#pragma once

#include "core/base/calendar.h"
#include "core/op/op.h"

#define TD_UNIT_ARG                                                                                                    \
    { "unit", "What the instants count.", TD_ARG_CHOICE, .choices = td_time_unit_names + TD_UNIT_S }

static inline td_time_unit td_unit_of(const td_arg *arg) {
    return (td_time_unit)(TD_UNIT_S + arg->integer);
}
