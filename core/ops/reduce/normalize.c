#define TD_WITH_AVX512
#include "core/kernels/isa.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"

#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { X };
enum { NORM };

typedef enum { L2, L1, MAX } norm;
static const char *const norms[] = {[L2] = "l2", [L1] = "l1", [MAX] = "max", NULL};

enum { ELEMENT_COST = 3, ROW_COST = 16 };
enum { SHORT_ROW = 8 }; /* elements, under which wide vectors only delay a row */
enum { ABREAST = 8 };   /* rows that are summed together, since each addition waits for the one before */

/* Carries a sum, or a greatest magnitude, over the elements [first, end). */
typedef double measure(double so_far, const void *elements, size_t first, size_t end, norm kind);

/* The elements [first, end), and their like in the next rows. */
typedef struct {
    size_t first, end, rows, width;
} strip;

/* Carries the sums of ABREAST rows over a strip. */
typedef void measure_abreast(double *sums, const void *elements, strip part, norm kind);
typedef void divide(void *restrict quotients, const void *restrict elements, strip part, const double *divisors);

#ifdef __x86_64__
/* Adds four terms to the sum of each of four rows. They are turned first, so that a vector has one of every row. */
TD_TARGET(AVX2) TD_INLINE __m256d add_block(__m256d sums, const float *x, size_t width, norm kind) {
    __m128 terms[4];
    for (size_t k = 0; k < 4; k++) {
        __m128 row = _mm_loadu_ps(x + k * width);
        terms[k] = kind == L2 ? _mm_mul_ps(row, row) : _mm_andnot_ps(_mm_set1_ps(-0.0F), row);
    }
    _MM_TRANSPOSE4_PS(terms[0], terms[1], terms[2], terms[3]);
    for (size_t k = 0; k < 4; k++) sums = _mm256_add_pd(sums, _mm256_cvtps_pd(terms[k]));
    return sums;
}

/* For float32. Returns where the elements that it has left begin. */
TD_TARGET(AVX2) static size_t add_blocks(double *sums, const float *x, strip part, norm kind) {
    __m256d upper = _mm256_loadu_pd(sums), lower = _mm256_loadu_pd(sums + 4);
    size_t i = part.first;
    for (; i + 4 <= part.end; i += 4) {
        upper = add_block(upper, x + i, part.width, kind);
        lower = add_block(lower, x + 4 * part.width + i, part.width, kind);
    }
    _mm256_storeu_pd(sums, upper);
    _mm256_storeu_pd(sums + 4, lower);
    return i;
}
#endif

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
    TD_INLINE void add_terms_##name(double *sums, const td_stored_##name *x, strip part, norm kind) {                  \
        double held[ABREAST];                                                                                          \
        for (size_t k = 0; k < ABREAST; k++) held[k] = sums[k];                                                        \
        for (size_t i = part.first; i < part.end; i++)                                                                 \
            for (size_t k = 0; k < ABREAST; k++) held[k] += term_##name(x[k * part.width + i], kind);                  \
        for (size_t k = 0; k < ABREAST; k++) sums[k] = held[k];                                                        \
    }                                                                                                                  \
    static void abreast_##name(double *sums, const void *elements, strip part, norm kind) {                            \
        if (kind == L2)                                                                                                \
            add_terms_##name(sums, elements, part, L2);                                                                \
        else                                                                                                           \
            add_terms_##name(sums, elements, part, L1);                                                                \
    }                                                                                                                  \
    TD_FOR_EACH_ISA(DEFINE_DIVIDE_FOR_ISA, divide_##name, name)

#define DEFINE_DIVIDE_FOR_ISA(function, isa, name)                                                                     \
    TD_TARGET(isa)                                                                                                     \
    static void function(void *restrict quotients, const void *restrict elements, strip part,                          \
                         const double *divisors) {                                                                     \
        for (size_t row = 0; row < part.rows; row++) {                                                                 \
            td_stored_##name *out = (td_stored_##name *)quotients + row * part.width;                                  \
            const td_stored_##name *x = (const td_stored_##name *)elements + row * part.width;                         \
            double divisor = divisors[row];                                                                            \
            for (size_t i = part.first; i < part.end; i++)                                                             \
                out[i] = td_store_##name((td_value_##name)(td_load_##name(x[i]) / divisor));                           \
        }                                                                                                              \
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

/* Turns what was measured of each row into its divisor. */
TD_INLINE td_status divide_rows(td_call *call, size_t first, size_t rows, size_t width, double *measured) {
    const td_tensor *x = call->in[X];
    if (call->args[NORM].integer == L2)
        for (size_t row = 0; row < rows; row++) measured[row] = sqrt(measured[row]);
    for (size_t row = 0; row < rows; row++) measured[row] = measured[row] == 0 ? 1 : measured[row];
    td_isa isa = width < SHORT_ROW ? TD_ISA_PORTABLE : td_isa_selected();
    TD_FOR_TILES(tile, width, call) {
        strip part = {first + tile.first, first + tile.end, rows, width};
        divisions[x->dtype][isa](call->out->data, x->data, part, measured);
    }
    return td_call_progress(call, rows * (ROW_COST + width * ELEMENT_COST));
}

static td_status measure_row(td_call *call, size_t first, size_t length, double *measured) {
    const td_tensor *x = call->in[X];
    norm kind = (norm)call->args[NORM].integer;
    *measured = 0;
    TD_FOR_TILES(tile, length, call) {
        *measured = measures[x->dtype](*measured, x->data, first + tile.first, first + tile.end, kind);
    }
    return TD_OK;
}

static td_status normalize_row(td_call *call, size_t first, size_t length) {
    double measured;
    TD_TRY(measure_row(call, first, length, &measured));
    return divide_rows(call, first, 1, length, &measured);
}

/* Which NaN a sum passes on depends on its loop, so a row that has one is summed alone, as in a smaller batch. */
static td_status normalize_abreast(td_call *call, size_t first, size_t width) {
    const td_tensor *x = call->in[X];
    norm kind = (norm)call->args[NORM].integer;
    double sums[ABREAST] = {0};
    TD_FOR_TILES(tile, width, call) {
        strip part = {first + tile.first, first + tile.end, ABREAST, width};
#ifdef __x86_64__
        if (x->dtype == TD_FLOAT32 && td_isa_selected() >= TD_ISA_AVX2)
            part.first = add_blocks(sums, x->data, part, kind);
#endif
        if (part.first < part.end) measures_abreast[x->dtype](sums, x->data, part, kind);
    }
    for (size_t k = 0; k < ABREAST; k++)
        if (isnan(sums[k])) TD_TRY(measure_row(call, first + k * width, width, &sums[k]));
    return divide_rows(call, first, ABREAST, width, sums);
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
