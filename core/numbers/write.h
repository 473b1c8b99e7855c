/* Numbers and bools as JSON. A float that is not finite becomes a string. */
#pragma once

#include "core/numbers/batch.h"

/* Element i of `values`, with TD_NUMBER_ROOM at `out`. Returns the end of its text. */
char *td_write_number(char *out, td_dtype dtype, const void *values, size_t i);

/* The same texts for up to TD_WRITE_BATCH elements, several times faster. */
void td_write_numbers(td_number_texts *texts, td_dtype dtype, const void *values, size_t count,
                      const td_separator *separator);
