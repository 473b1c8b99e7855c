#define TD_WITH_AVX512
#include "core/kernels/isa.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"

#include <math.h>

enum { X };
enum { NORM };

typedef enum { L2, L1, MAX } norm;
static const char *const norms[] = {[L2] = "l2", [L1] = "l1", [MAX] = "max", NULL};

enum { ELEMENT_COST = 3, ROW_COST = 16 };
enum { ABREAST = 8 }; /* rows that are summed together, since each addition waits for the one before */

/* Carries a sum, or a greatest magnitude, over the elements [first, end). */
typedef double measure(double so_far, const void *elements, size_t first, size_t end, norm kind);
/* Carries ABREAST sums over the elements [first, end) and their like in the next rows. */
typedef void measure_abreast(double *sums, const void *elements, size_t first, size_t end, size_t width, norm kind);
typedef void divide(void *restrict quotients, const void *restrict elements, size_t first, size_t end, double divisor);

// NOLINTBEGIN(bugprone-macro-parentheses)
/* As in scikit-learn, a float32 is squared in float32, and only then widened. */
#define DEFINE_LOOPS(name, ...)                                                                                        \
    TD_INLINE double term_##name(td_stored_##name element, norm kind) {                                                \
        td_value_##name value = td_load_##name(element), square = value * value;                                       \
        return kind == L2 ? square : fabs((double)value);                                                              \
    }                                                                                                                  \
    static double measure_##name(double so_far, const void *elements, size_t first, size_t end, norm kind) {           \
        const td_stored_##name *x = elements;                                                                          \
        for (size_t i = first; i < end; i++) {                                                                         \
            double term = term_##name(x[i], kind);                                                                     \
            if (kind != MAX)                                                                                           \
                so_far += term;                                                                                        \
            else if (term > so_far || isnan(term))                                                                     \
                so_far = term;                                                                                         \
        }                                                                                                              \
        return so_far;                                                                                                 \
    }                                                                                                                  \
    TD_INLINE void add_terms_##name(double *sums, const td_stored_##name *x, size_t count, size_t width, norm kind) {  \
        double held[ABREAST];                                                                                          \
        for (size_t k = 0; k < ABREAST; k++) held[k] = sums[k];                                                        \
        for (size_t i = 0; i < count; i++)                                                                             \
            for (size_t k = 0; k < ABREAST; k++) held[k] += term_##name(x[k * width + i], kind);                       \
        for (size_t k = 0; k < ABREAST; k++) sums[k] = held[k];                                                        \
    }                                                                                                                  \
    static void abreast_##name(double *sums, const void *elements, size_t first, size_t end, size_t width,             \
                               norm kind) {                                                                            \
        const td_stored_##name *x = elements;                                                                          \
        if (kind == L2)                                                                                                \
            add_terms_##name(sums, x + first, end - first, width, L2);                                                 \
        else                                                                                                           \
            add_terms_##name(sums, x + first, end - first, width, L1);                                                 \
    }                                                                                                                  \
    TD_FOR_EACH_ISA(DEFINE_DIVIDE_FOR_ISA, divide_##name, name)

#define DEFINE_DIVIDE_FOR_ISA(function, isa, name)                                                                     \
    TD_TARGET(isa)                                                                                                     \
    static void function(void *restrict quotients, const void *restrict elements, size_t first, size_t end,            \
                         double divisor) {                                                                             \
        td_stored_##name *out = quotients;                                                                             \
        const td_stored_##name *x = elements;                                                                          \
        for (size_t i = first; i < end; i++)                                                                           \
            out[i] = td_store_##name((td_value_##name)(td_load_##name(x[i]) / divisor));                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_FLOATS(DEFINE_LOOPS, )
static measure *const measures[TD_DTYPE_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE, measure)};
static measure_abreast *const measures_abreast[TD_DTYPE_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE, abreast)};
static divide *const divisions[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE_AND_ISA, divide)};

static td_status normalize_infer(td_call *call) {
    int rank;
    return td_infer_sequences(call, X, &rank);
}

static td_status divide_row(td_call *call, size_t first, size_t length, double measured) {
    const td_tensor *x = call->in[X];
    double divisor = call->args[NORM].integer == L2 ? sqrt(measured) : measured;
    if (divisor == 0) divisor = 1;
    TD_FOR_TILES(tile, length, call) {
        divisions[x->dtype][td_isa_selected()](call->out->data, x->data, first + tile.first, first + tile.end, divisor);
    }
    return td_call_progress(call, ROW_COST + length * ELEMENT_COST);
}

static td_status normalize_row(td_call *call, size_t first, size_t length) {
    const td_tensor *x = call->in[X];
    norm kind = (norm)call->args[NORM].integer;
    double measured = 0;
    TD_FOR_TILES(tile, length, call) {
        measured = measures[x->dtype](measured, x->data, first + tile.first, first + tile.end, kind);
    }
    return divide_row(call, first, length, measured);
}

/* Which NaN a sum passes on depends on its loop, so a row that has one is done alone, as in a smaller batch. */
static td_status normalize_abreast(td_call *call, size_t first, size_t width) {
    const td_tensor *x = call->in[X];
    norm kind = (norm)call->args[NORM].integer;
    double sums[ABREAST] = {0};
    TD_FOR_TILES(tile, width, call) {
        measures_abreast[x->dtype](sums, x->data, first + tile.first, first + tile.end, width, kind);
    }
    for (size_t k = 0; k < ABREAST; k++, first += width)
        TD_TRY(isnan(sums[k]) ? normalize_row(call, first, width) : divide_row(call, first, width, sums[k]));
    return TD_OK;
}

static td_status normalize_run(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(normalize_infer(call));
    TD_TRY(td_call_alloc_like(call, x));
    if (td_tensor_count(call->out) == 0) return TD_OK;
    bool has_vectors = x->rank > 1; /* or else it is ragged rows of numbers */
    size_t width = (size_t)x->shape[x->rank - 1];
    size_t rows = has_vectors ? td_extent(x, 0, x->rank - 1) : (size_t)x->batch;
    TD_TRY(td_call_charge(call, rows, ROW_COST));
    size_t row = 0;
    if (has_vectors && call->args[NORM].integer != MAX)
        for (; row + ABREAST <= rows; row += ABREAST) TD_TRY(normalize_abreast(call, row * width, width));
    for (; row < rows; row++) {
        size_t first = has_vectors ? row * width : (size_t)x->offsets[row];
        TD_TRY(normalize_row(call, first, has_vectors ? width : (size_t)td_sequence_length(x, (int64_t)row)));
    }
    return TD_OK;
}

const td_op td_op_normalize = {
    .name = "Normalize",
    .summary = "Divides each row, or each vector, by its norm.",
    .details = "Squares or magnitudes are summed left to right in float64, and each element is divided by the norm. A "
               "row whose norm is 0 stays as it is, and a NaN makes its whole row NaN. float16 is computed as float32. "
               "Of `[B,L,D]` or ragged `[B,-1,D]`, each vector along the last axis is a row. A ragged input keeps its "
               "lengths.",
    .reference = "`sklearn.preprocessing.normalize` on sparse rows, bit for bit; it refuses NaN and infinity. On dense "
                 "rows it adds in another order, which changes last bits, and leaves a row whose norm is tiny.",
    .example = "{\"inputs\":{\"x\":[[3.0,4.0],[0.0,0.0]]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "`[B,K]`, `[B,L,D]`, or ragged rows of numbers or of vectors.", TD_FLOATS, TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"norm",
                                   "The root of the sum of squares, the sum of magnitudes, or the greatest magnitude.",
                                   TD_ARG_CHOICE, .choices = norms},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = ELEMENT_COST,
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = normalize_infer,
    .run = normalize_run,
};
