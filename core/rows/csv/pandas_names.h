/* The names that pandas' read_csv gives to columns which have none, or share one. */
#pragma once

#include "core/rows/records.h"

/* If the pipeline reads CSV as pandas does, calls a column with no name "Unnamed: N" where an input reads that, and a
 * second "a" "a.1". */
td_status td_name_columns_as_pandas(const td_records *records, td_path_member *columns, size_t count);
