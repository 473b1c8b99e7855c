/* Reads a body that is sent as CSV or TSV. */
#pragma once

#include "core/job/body.h"

td_body_reader td_read_csv_body, td_read_tsv_body;
