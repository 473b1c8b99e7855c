/* Tensor values as strict JSON. */
#pragma once

#include "core/io/output.h"
#include "core/pipeline/bind/value.h"

/* False, with the string cut short, if it is not UTF-8. */
bool td_json_write_string(td_output *out, td_string text);

/* With so much room in the output, it stays in one piece whatever its escapes. */
static inline size_t td_json_string_room(td_string text) {
    return text.size * 6 + 16;
}

/* The elements, in one flat list or nested by shape and sequence. `name` is for messages. */
td_status td_json_write_data(td_output *out, const td_tensor *tensor, bool flat, td_string name);
/* The same inside {"dtype","shape","data"}, with "lengths" if it is flat and ragged. */
td_status td_json_write_tensor(td_output *out, const td_tensor *tensor, bool flat, td_string name);

/* Copies sound JSON onto one line, and spells a bare NaN or infinity as the output does. */
void td_json_write_strictly(td_output *out, td_string json);

/* Writes a tensor's rows one at a time, each with a comma after it. */
typedef struct td_row_writer td_row_writer;

/* As cells, a row is its numbers with no brackets, and a null is empty. That is only for dense numbers. */
typedef enum { TD_ROWS_AS_JSON, TD_ROWS_AS_CELLS } td_row_form;

td_status td_row_writer_start(td_row_writer **rows, td_output *out, const td_value *value, td_row_form form);
td_status td_write_next_row(td_row_writer *rows);

/* The same for several tensors, as an object's members. */
td_status td_member_writers_start(td_row_writer **members, td_output *out, td_values values);
td_status td_write_next_members(td_row_writer *members, size_t count);
