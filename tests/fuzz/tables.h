/* The pipelines strict, lenient and rows, which have each kind of column. */
#pragma once

/* Only the first call does anything. */
void fuzz_load_table_pipelines(void);
