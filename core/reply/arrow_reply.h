/* A row-wise pipeline's result in Arrow's IPC formats: the kept fields, and then td_write_arrow's columns. */
#pragma once

#include "core/reply/result.h"

td_result_writer td_write_arrow_stream_result, td_write_arrow_file_result;
