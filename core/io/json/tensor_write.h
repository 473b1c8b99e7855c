/* Tensor values as strict JSON. */
#pragma once

#include "core/io/output.h"
#include "core/pipeline/bind/value.h"

/* False, with the string cut short, if it is not UTF-8. */
bool td_json_write_string(td_output *out, td_string text);

/* The elements, in one flat list or nested by shape and sequence. `name` is for messages. */
td_status td_json_write_data(td_output *out, const td_tensor *tensor, bool flat, td_string name);
/* The same inside {"dtype","shape","data"}, with "lengths" if it is flat and ragged. */
td_status td_json_write_tensor(td_output *out, const td_tensor *tensor, bool flat, td_string name);

/* Writes what belongs in a list of records before a row, or after the last. It ends each item with a comma. */
typedef struct {
    void (*write_before)(void *context, td_output *out, int64_t row);
    void *context;
} td_json_interleaver;

/* A list with an object for each record. Each column has `record_count` rows, and a name that needs no escapes. */
td_status td_json_write_records(td_output *out, td_values columns, int64_t record_count, td_json_interleaver others);
