/* An operator is one descriptor. It drives the checks of inputs and args, the listings and the reference. */
#pragma once

#include "core/tensor/index.h"

enum { TD_MAX_OUTPUTS = 3 };

/* A bare value is one written with no dtype, such as [1,2] in JSON. Its use decides its dtype. */
enum {
    TD_IN_OPTIONAL = 1,
    TD_IN_VARIADIC = 2,    /* x0, x1, ...; the operator's only input */
    TD_IN_RAGGED = 4,      /* may be ragged */
    TD_IN_SHARED = 8,      /* must have the same dtype as the other shared inputs; if bare, it takes theirs */
    TD_IN_PARTNER = 16,    /* if bare, takes the dtype of the shared and partner inputs; if typed, may differ */
    TD_IN_LIST = 32,       /* never a scalar, so ?axes=0 is a list of one */
    TD_IN_TABLE = 64,      /* only some of it is read, so its size is not charged as work */
    TD_IN_INDEXED = 128,   /* a vector of distinct keys, which arrives as call->index */
    TD_IN_FRACTIONS = 256, /* bare [0.5] stays float64, but [2.0] takes its partners' integers, or alone is int64 */
};

/* Sets of ranks, as in TD_RANK(0) | TD_RANK(1). A ragged tensor has the rank of its concatenated rows. */
#define TD_RANK(rank) (1U << (rank))
#define TD_RANKS_FROM(rank) (TD_RANK(TD_MAX_RANK + 1) - TD_RANK(rank))

typedef struct {
    const char *name, *doc;
    td_dtype_set dtypes;
    unsigned flags;
    /* Any, if 0. Checked before `infer` if the rank is known, and before each `run`: "x must be a flat list, but has
     * rank 2". The words follow from the set, unless `form` gives others, such as "a flat list of strings". */
    unsigned ranks;
    const char *form;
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
typedef struct td_join td_join;     /* see join.h */
typedef struct td_review td_review; /* see review.h */
typedef struct td_track td_track;   /* see track.h */

/* What an operator does with the records of a row-wise pipeline. */
typedef enum {
    /* This fails the registry's test, and counts as across. */
    TD_ROWS_UNSAID,
    /* It takes each element of its first input alone, and may add axes after the last. Any other input is a table,
     * which must not come from the records. */
    TD_ROWS_APART,
    /* It keeps them apart if its `check` passes. */
    TD_ROWS_CHECKED,
    /* No input may come from the records. */
    TD_ROWS_ACROSS,
} td_row_treatment;

/* How its results on integers can differ from the true ones. Integers with no declared dtype are then checked. */
typedef enum {
    TD_ALWAYS_TRUE,
    TD_WRAPS_IF_LARGE, /* but never on values of 30 bits: a product of two, or a sum */
    TD_WRAPS_OR_TRUNCATES,
} td_arithmetic;

/* What an output that comes from td_call_zeros is marked with. Ones can be written in any dtype. */
typedef enum { TD_NOT_MARKS, TD_MARKS_VALUES, TD_MARKS_ONES } td_marks;

/* One call of `infer` or `run`. Inputs and args come in declared order, already checked against their specs. */
typedef struct {
    const td_op *op;
    const td_tensor **in; /* NULL where an optional input is omitted */
    size_t input_count;
    const td_arg *args;
    td_tensor *out;
    size_t output_count; /* those after it are not wanted, and may be left alone */
    const td_index *index;
    const void *prepared; /* `infer` may set it to something that it has worked out once, for every `run` to read */
    uint64_t misses;      /* keys that `run` did not find in the index */
    uint64_t charged_elements; /* for which the operator's `cost` has been charged */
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
    /* For an operator whose answers differ between integers and floats, since JavaScript writes 1.0 as 1. */
    bool refuses_bare_integers;
    td_arithmetic arithmetic;
    /* Libraries differ in the last bits of its floats: a transcendental function, or a sum in no fixed order. */
    bool approximate;
    /* Every operator must say. */
    struct {
        td_row_treatment treatment;
        td_status (*check)(td_track *track); /* such as td_track_rows or td_track_broadcast */
        bool multiplies; /* for td_track_broadcast: a size that passes through it grows by the other input */
    } rows;
    /* It refuses a batch of no rows. The registry's test holds it to this, either way. */
    bool refuses_empty;

    /* Work, in nanoseconds, beyond reading the inputs and writing the outputs, which is always charged. So leave both
     * 0 for an operator that is about as fast as a copy. */
    unsigned cost;      /* for each element of the largest input, or of out[0] if that has more */
    unsigned text_cost; /* for each byte of the inputs' text */

    /* Runs once, when a request or a pipeline file is read. It sets each output's type (see td_type), and refuses what
     * would be wrong whatever the values are. An input may be only a type too: see td_is_type. out[0] starts as the
     * first input's type, sizes included, so an operator that keeps that needs no `infer`. One that changes a size
     * gives the new one, or TD_UNKNOWN_SIZE: see sizes.h. A type's sizes are never a reason to refuse. What it
     * allocates or adopts lasts as long as the step does. */
    td_status (*infer)(td_call *call);
    /* Runs once, for a step of a stored pipeline that is not folded, and adds its warnings. May be NULL. */
    td_status (*review)(td_review *review);
    /* Checks shapes and values, and fills the outputs, which start empty but for their dtype. Runs on any thread, many
     * at once.
     * Memory: an output's data and offsets may point into anything allocated from call->arena, or into an input's data
     * or offsets; its strings, into the arena or into an input's text. The runner keeps what the outputs point to, and
     * releases the rest when `run` returns.
     * Time: charge any work that the costs above do not cover before doing it, and poll in long loops. */
    td_status (*run)(td_call *call);

    /* For Concat and markers only: see join.h. `marks` runs after `infer`, and says whether the step can get its only
     * output from td_call_zeros. If a plan then gives it a join, `run_joined` takes the place of `run`. */
    td_marks (*marks)(const td_call *call);
    td_status (*run_joined)(td_call *call, const td_join *join);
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
/* Whether the text is the name of a dtype, or of the operator or one of its inputs, args or outputs. `op` may
 * be NULL. */
bool td_is_fixed_name(const td_op *op, td_string text);

/* Fail at an input or an arg, with a message that names it. */
#define td_fail_input(call, input, code, ...) td_fail((call)->err, code, (call)->input_places[input], __VA_ARGS__)
#define td_fail_arg(call, arg, code, ...)                                                                              \
    td_fail((call)->err, code, (call)->args[arg].place ? (call)->args[arg].place : (call)->place, __VA_ARGS__)
/* The same at one row of an input, which is a sequence if it is ragged. The row is data, so the reason leaves
 * it out. */
#define td_fail_row(call, input, row, code, ...)                                                                       \
    (td_error_set((call)->err, code, (call)->input_places[input], __VA_ARGS__), td_error_in_row((call)->err, row))
/* Gives an error the row that holds element i. A scalar has none. */
td_status td_error_at_element(td_error *err, const td_tensor *tensor, size_t i);
/* Fails in the row of element i of an input, with the reason `x: "a1" ` and then the format's text. */
td_status td_fail_element(td_call *call, size_t input, size_t i, const char *format, ...) TD_PRINTF(4);

/* Charges `count` times `ns_each`, for work that is about to be done. */
static inline td_status td_call_charge(td_call *call, uint64_t count, uint64_t ns_each) {
    return td_work_charge(&call->arena->work, td_size_mul(count, ns_each), call->err);
}

/* The same for reading bytes, which are refused if they are more than the memory limit. */
static inline td_status td_call_charge_bytes(td_call *call, uint64_t bytes) {
    return td_arena_charge_bytes(call->arena, bytes, call->err);
}

/* Brings the elements that the operator's `cost` is charged for up to `count`. The runner and td_call_alloc do it. */
td_status td_call_charge_elements(td_call *call, uint64_t count);

/* Lets a job that is late, slow or abandoned stop. Call it every few microseconds, not for each element. */
static inline td_status td_call_poll(td_call *call) {
    return td_work_poll(&call->arena->work, call->err);
}

/* Cheap enough for each row or string: says that about `ns` of charged work are done, and polls when they add up. */
static inline td_status td_call_progress(td_call *call, uint64_t ns) {
    return td_work_progress(&call->arena->work, ns, call->err);
}

/* A loop that polls between tiles, and returns a failure from the enclosing function:
 *     TD_FOR_TILES(tile, count, call) {
 *         for (size_t i = tile.first; i < tile.end; i++) ...
 *     } */
#define TD_FOR_TILES(tile, count, call) TD_WORK_TILES(tile, count, &(call)->arena->work, (call)->err)

/* Has `destroy` called on something that lives outside the arena and takes about `bytes`, even if this fails. From
 * `infer`, as for call->prepared, it lasts as long as the step; from `run`, until `run` returns. */
static inline td_status td_call_adopt(td_call *call, void *object, void (*destroy)(void *), size_t bytes) {
    return td_arena_adopt(call->arena, object, destroy, bytes, call->err);
}

/* Allocates the data of `tensor`, an output or scratch, whose dtype and shape are set. */
td_status td_call_alloc(td_call *call, td_tensor *tensor);
/* Allocates out[0] with the shape and lengths of `like`. */
td_status td_call_alloc_like(td_call *call, const td_tensor *like);
/* A copy of an input as td_view_as_sequences sees it. */
td_status td_call_sequences(td_call *call, size_t input, td_tensor *sequences);
/* Turns `axis`, which may count from the end, into one of [0, rank). */
td_status td_call_axis(td_call *call, const td_place *place, int64_t axis, int rank, int *resolved);
td_status td_call_check_rank(td_call *call, int64_t result_rank);
