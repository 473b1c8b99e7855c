/* Formats as Python's strftime writes them, in the C locale. A format is read once, into a layout. */
#pragma once

#include "core/op/op.h"

typedef struct td_layout_piece td_layout_piece;

typedef struct {
    td_layout_piece *pieces;
    size_t count;
    size_t room; /* that one time needs */
    bool names_zone;
} td_time_layout;

typedef struct {
    int64_t seconds; /* since 1970, on the zone's clocks, in the years 1 to 9999 */
    uint32_t microseconds;
    int32_t offset;
    const char *zone_name; /* needed only if the layout names it */
} td_clock_reading;

/* For `infer`: reads a text arg. */
td_status td_read_time_layout(td_call *call, size_t arg, td_time_layout *layout);
/* Returns the end of the text. */
char *td_write_time(char *out, const td_time_layout *layout, const td_clock_reading *time);
