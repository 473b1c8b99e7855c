/* An Arrow decimal as a JSON number, so that it is rounded once, by the rules for text. */
#pragma once

#include "core/rows/arrow/layout.h"

enum { TD_DECIMAL_ROOM = 176 };

/* Writes item `i` of `values`, which are little-endian integers to be divided by 10^scale. Returns the text's end. */
char *td_format_decimal(char *out, const td_arrow_layout *layout, const void *values, size_t i);
