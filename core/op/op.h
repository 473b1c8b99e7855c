/* An operator is one descriptor. It drives the checks of inputs and args, the listings and the reference. */
#pragma once

#include "core/tensor/index.h"

enum { TD_MAX_OUTPUTS = 3 };

enum {
    TD_IN_OPTIONAL = 1,
    TD_IN_VARIADIC = 2,    /* x0, x1, ...; the operator's only input */
    TD_IN_RAGGED = 4,      /* may be ragged */
    TD_IN_SHARED = 8,      /* has the dtype of the other shared inputs */
    TD_IN_PARTNER = 16,    /* like a shared input while bare, but may be given another dtype */
    TD_IN_LIST = 32,       /* never a scalar, so ?axes=0 is a list of one */
    TD_IN_TABLE = 64,      /* only a part is read, so its size is not counted as work */
    TD_IN_INDEXED = 128,   /* a vector of distinct keys, which arrives as call->index */
    TD_IN_FRACTIONS = 256, /* bare fractions stay float64 beside an integer partner */
};

typedef struct {
    const char *name, *doc;
    td_dtype_set dtypes;
    unsigned flags;
} td_input_spec;

typedef enum {
    TD_ARG_INTEGER,
    TD_ARG_UINT64, /* its bits are in `integer` */
    TD_ARG_FLAG,
    TD_ARG_CHOICE,   /* `integer` indexes the choices */
    TD_ARG_DTYPE,    /* `integer` is a td_dtype */
    TD_ARG_TEXT,     /* a string scalar */
    TD_ARG_INTEGERS, /* an int64 vector */
    TD_ARG_ELEMENT,  /* a scalar in the first input's dtype */
    /* These two are in the first output's dtype, so `infer` sees only whether they are given. */
    TD_ARG_RESULT,
    TD_ARG_RESULTS,
} td_arg_type;

typedef enum { TD_ARG_DEFAULTED, TD_ARG_REQUIRED, TD_ARG_OPTIONAL } td_arg_presence;

typedef struct {
    const char *name, *doc;
    td_arg_type type;
    td_arg_presence presence;
    int64_t fallback;           /* `integer` when it is not given */
    int64_t min, max;           /* of an integer; any, if both are 0 */
    const char *const *choices; /* ends with NULL. For a dtype, if set: the dtype that each number stands for, or "" */
    td_dtype_set dtypes;        /* that a dtype arg allows */
} td_arg_spec;

typedef struct {
    bool given;
    int64_t integer;
    td_tensor tensor;
    const td_place *place;
} td_arg;

typedef struct {
    const char *name, *doc;
} td_output_spec;

typedef struct td_op td_op;

/* Inputs and args come in declared order, already checked against their specs. */
typedef struct {
    const td_op *op;
    const td_tensor **in; /* NULL where an optional input is omitted */
    size_t input_count;
    const td_arg *args;
    td_tensor *out;
    size_t output_count; /* those after it are not wanted, and may be left alone */
    const td_index *index;
    const void *prepared; /* what `infer` leaves here, in the arena, every `run` gets */
    uint64_t misses;      /* keys that `run` did not find in the index */
    const td_place *place, *const *input_places;
    td_arena *arena;
    td_error *err;
} td_call;

struct td_op {
    const char *name, *summary;
    const char *details;         /* Markdown: ragged behaviour, edge cases and errors */
    const char *reference;       /* the library calls that it equals, and where exactness ends */
    const char *example;         /* a body for /v1/ops/{name} */
    const td_input_spec *inputs; /* lists end with {0} */
    const td_arg_spec *args;     /* may be NULL */
    const td_output_spec *outputs;
    const td_op *alias_of;
    bool refuses_bare_integers; /* where integers and floats give different answers, and JavaScript writes 1.0 as 1 */

    /* Runs once, when a request or a pipeline file is read. Sets each output's dtype, `ragged` and rank, and refuses
     * what no values could mend. A vector's length may be set too; 0 is unknown. Of an input it may rely on the dtype
     * and `ragged`; the rank may be TD_UNKNOWN_RANK, and shape and values are known only if `data` is set. out[0]
     * starts as the first input's dtype, `ragged` and rank, so an operator that keeps them all needs no `infer`. */
    td_status (*infer)(td_call *call);
    /* Checks shapes and values, and fills the outputs, which start empty but for their dtype. An output may be a copy
     * of an input's td_tensor with a new shape. Runs on any thread, many at once; work that is not bounded by the
     * sizes of inputs and outputs goes through td_arena_spend first. */
    td_status (*run)(td_call *call);
};

size_t td_op_input_count(const td_op *op);
size_t td_op_arg_count(const td_op *op);
size_t td_op_output_count(const td_op *op);

static inline bool td_op_is_variadic(const td_op *op) {
    return op->inputs[0].flags & TD_IN_VARIADIC;
}

static inline const td_input_spec *td_op_input(const td_op *op, size_t input) {
    return &op->inputs[td_op_is_variadic(op) ? 0 : input];
}

bool td_op_has_index(const td_op *op);
td_phrase td_op_input_name(const td_op *op, size_t input);

/* Fail at an input or an arg, with a message that names it. */
#define td_fail_input(call, input, code, ...) td_fail((call)->err, code, (call)->input_places[input], __VA_ARGS__)
#define td_fail_arg(call, arg, code, ...)                                                                              \
    td_fail((call)->err, code, (call)->args[arg].place ? (call)->args[arg].place : (call)->place, __VA_ARGS__)
/* Fails at element i of an input: `row 3 of x: "a1" ` and then `problem`. */
td_status td_fail_element(td_call *call, size_t input, size_t i, const char *problem);

/* Allocates `tensor`, an output or scratch; what is not an output is released after the step. */
static inline td_status td_call_alloc(td_call *call, td_tensor *tensor) {
    return td_tensor_alloc(tensor, call->arena, call->err);
}

/* Allocates out[0] with the shape and lengths of `like`. */
td_status td_call_alloc_like(td_call *call, const td_tensor *like);
/* A copy of an input as td_view_as_sequences sees it. */
td_status td_call_sequences(td_call *call, size_t input, td_tensor *sequences);
/* Turns `axis`, which may count from the end, into one of [0, rank). */
td_status td_call_axis(td_call *call, const td_place *place, int64_t axis, int rank, int *resolved);
td_status td_call_check_rank(td_call *call, int64_t result_rank);
