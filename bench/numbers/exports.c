/* The batch reader and writer, visible to ctypes. Each number in a text has a comma after it. */
#include "core/base/dtype.h"
#include "core/numbers/read.h"
#include "core/numbers/write.h"

static td_dtype dtype_named(const char *name) {
    td_dtype dtype = TD_INT64;
    td_dtype_parse(td_str(name), NULL, &dtype, &(td_error){0});
    return dtype;
}

#pragma GCC visibility push(default)

size_t bench_write_batches(char *text, const char *dtype_name, const char *values, size_t count) {
    td_dtype dtype = dtype_named(dtype_name);
    td_number_texts texts;
    char *at = text;
    for (size_t first = 0; first < count; first += TD_WRITE_BATCH) {
        size_t taken = count - first < TD_WRITE_BATCH ? count - first : TD_WRITE_BATCH;
        td_write_numbers(&texts, dtype, values + first * td_dtype_size(dtype), taken, &(td_separator){",", 1});
        at = mempcpy(at, texts.text, texts.starts[taken]);
    }
    return (size_t)(at - text);
}

/* Only a float with an exponent stops a batch here. */
void bench_read_batches(char *values, const char *dtype_name, const char *text, size_t size, size_t count) {
    td_dtype dtype = dtype_named(dtype_name);
    td_list_cursor cursor = {text, text + size};
    for (size_t i = 0; (i += td_read_numbers(&cursor, dtype, values + i * td_dtype_size(dtype), count - i)) < count;
         i++)
        cursor.at = 1 + (dtype == TD_FLOAT32 ? td_parse_float32(cursor.at, cursor.end, (float *)values + i)
                                             : td_parse_float64(cursor.at, cursor.end, (double *)values + i));
}

#pragma GCC visibility pop
