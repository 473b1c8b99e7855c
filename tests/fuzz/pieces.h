/* The reader of pieces, which no route uses. */
#pragma once

#include "tests/fuzz/harness.h"

/* Back-fills a text through a row-wise pipeline of fuzz_service(), once in one piece and once in many. Aborts unless
 * each record that was cut is kept or rejected. `separator` is as for td_pieces_open. */
void fuzz_pieces(const char *pipeline, td_string text, char separator);
