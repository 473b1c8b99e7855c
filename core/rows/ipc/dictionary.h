/* A DictionaryBatch gives the values that later batches' indices stand for, or adds to them. */
#pragma once

#include "core/rows/ipc/field.h"
#include "core/rows/ipc/flat.h"

td_status td_ipc_read_dictionary(td_ipc_reader *reader, td_flat_table dictionary, td_string body, td_ipc_field *root);
