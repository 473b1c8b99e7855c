/* A tensor as a request or a file gives it: with a name and a place, and perhaps with no dtype yet. */
#pragma once

#include "core/base/read_flags.h"
#include "core/tensor/index.h"
#include "core/tensor/time_scale.h"

/* What a bare value was written with. An empty list has none of these. */
enum { TD_HAS_BOOL = 1, TD_HAS_INTEGER = 2, TD_HAS_FLOAT = 4, TD_HAS_STRING = 8, TD_HAS_NULL = 16 };

typedef struct td_value td_value;

/* Values that stay as text until their use decides the dtype, and so are rounded once. A format embeds this. */
typedef struct td_bare {
    unsigned has;
    bool is_text; /* unquoted, as in a URL: it can be read as strings, whatever it looks like */
    td_status (*read)(const td_value *value, td_dtype dtype, unsigned flags, td_tensor *out, td_arena *arena,
                      td_error *err);
} td_bare;

/* The value in one dtype. Kept, so that steps share one reading and one index. */
typedef struct td_reading {
    struct td_reading *next;
    unsigned flags;
    td_tensor tensor;
    const td_index *index; /* of its keys, once a step has needed one */
} td_reading;

struct td_value {
    td_string name; /* NULL bytes if given by position */
    td_place place;
    td_tensor tensor; /* while bare, only its shape and lengths count */
    const td_bare *bare;
    bool has_inferred_integers; /* a step made it of bare ones: see bare_integers.h */
    bool has_small_integers;    /* which have been found too small to wrap */
    bool is_column;             /* built from rows for a declared input, so its gaps are filled */
    bool is_of_table;           /* a typed column of a table, and not a tensor that was made for the input */
    td_time_scale times;        /* of NumPy's times, which only a declared input takes */
    const uint8_t *nulls;       /* 1 for each element that is null, which only a declared input takes; or NULL */
    td_reading *readings;
    size_t slot; /* where a pipeline's run keeps the tensor, if here it is only a type */
};

typedef struct {
    td_value *items;
    size_t count;
} td_values;

static inline bool td_value_is_null(const td_value *value) {
    return value->bare && value->bare->has == TD_HAS_NULL && value->tensor.rank == 0;
}

/* A bare value in `dtype`, or a typed one as it is. */
td_status td_value_read(td_value *value, td_dtype dtype, unsigned flags, td_reading **reading, td_arena *arena,
                        td_error *err);

/* The dtype of `allowed` that bare values take when inferred together. Other entries, and NULLs, are passed over.
 * *flags says how to read them. */
td_status td_values_infer(td_value *const *values, size_t count, td_dtype_set allowed, td_dtype *dtype, unsigned *flags,
                          td_arena *arena, td_error *err);

/* One value on its own: typed, or inferred among `allowed`. */
td_status td_value_settle(td_value *value, td_dtype_set allowed, td_tensor *out, td_arena *arena, td_error *err);

/* Finds named values by name, and refuses a name that is given twice. */
td_status td_values_index(td_values values, td_index *index, td_arena *arena, td_error *err);
