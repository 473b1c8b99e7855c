/* Reads CSV with a header as a stored pipeline's records. */
#pragma once

#include "core/rows/inputs.h"

/* `separator` is the one to take if the header does not decide. Strings are views of the text. */
td_status td_read_csv_table(td_inputs *inputs, td_string text, char separator);
