/* An Arrow decimal as a JSON number, so that it is rounded once, by the rules for text. */
#pragma once

#include <stddef.h>

enum { TD_WIDEST_DECIMAL = 32, TD_DECIMAL_ROOM = 176 };

/* `value` is a little-endian integer of 4 to 32 bytes, to be divided by 10^scale. Returns the end of the text. */
char *td_format_decimal(char *out, const void *value, size_t width, int scale);
