/* A declaration's "range": the values that training saw. Others are served, and counted. */
#pragma once

#include "core/stored/declaration.h"

/* Reads range.written, once the defaults are known. */
td_status td_range_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err);

/* The elements of an input that lie outside its range, and are neither a gap nor equal to a default. */
uint64_t td_count_out_of_range(const td_range *range, const td_tensor *input);
