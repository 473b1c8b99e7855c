/* Reads a piece of JSON Lines. Pieces are cut at line ends, so a record is exactly one line. */
#pragma once

#include "core/rows/records.h"

/* The piece is the inputs' text. */
td_status td_read_piece_lines(td_records *records);
