/* Reads CSV with a header as a stored pipeline's records. */
#pragma once

#include "core/rows/csv/header.h"

/* `separator` is the one to take if the header does not decide. Strings are views of the text. */
td_status td_read_csv_table(td_inputs *inputs, td_string text, char separator);

/* The inputs' text is whole rows, of a table whose header was read before. */
td_status td_read_csv_piece(td_records *records, const td_csv_header *header);
