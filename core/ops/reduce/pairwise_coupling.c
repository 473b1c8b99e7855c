/* The second method of Wu, Lin and Weng (2004). The shares p, which sum to 1, minimise p'Qp: the sum over all pairs of
 * (r_ji p_i - r_ij p_j)^2. At the minimum every element of Qp equals p'Qp. */
#include "core/base/sizes.h"
#include "core/op/track.h"

#include <inttypes.h>
#include <math.h>

enum { X };
enum { FEWEST_SWEEPS_ALLOWED = 100, CELL_COST = 4 /* nanoseconds for an element of Q, in a sweep */ };
static const double TOLERANCE = 0.005; /* for all classes together */

typedef struct {
    size_t classes;
    double *q;      /* [classes, classes] */
    double *slopes; /* Qp */
    double loss;    /* p'Qp */
} coupling;

static td_status set_chances(td_call *call, coupling *c, size_t first) {
    size_t n = c->classes, at = first;
    for (size_t i = 0; i < n; i++) c->q[i * n + i] = 0;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + 1; j < n; j++, at++) {
            double wins = ((const double *)call->in[X]->data)[at], loses = 1 - wins;
            if (!(wins > 0 && wins < 1)) return td_fail_element(call, X, at, "is not above 0 and below 1");
            c->q[i * n + i] += loses * loses;
            c->q[j * n + j] += wins * wins;
            c->q[i * n + j] = c->q[j * n + i] = -loses * wins;
        }
        TD_TRY(td_call_progress(call, n * CELL_COST));
    }
    return TD_OK;
}

static td_status measure(td_call *call, coupling *c, const double *shares) {
    c->loss = 0;
    for (size_t i = 0; i < c->classes; i++) {
        double slope = 0;
        for (size_t j = 0; j < c->classes; j++) slope += c->q[i * c->classes + j] * shares[j];
        c->slopes[i] = slope;
        c->loss += shares[i] * slope;
        TD_TRY(td_call_progress(call, c->classes));
    }
    return TD_OK;
}

static bool is_settled(const coupling *c) {
    for (size_t i = 0; i < c->classes; i++)
        if (fabs(c->slopes[i] - c->loss) >= TOLERANCE / (double)c->classes) return false;
    return true;
}

/* Moves each share in turn to its best value, and scales all back to a sum of 1. */
static td_status sweep(td_call *call, coupling *c, double *shares) {
    for (size_t i = 0; i < c->classes; i++) {
        const double *q = c->q + i * c->classes;
        double step = (c->loss - c->slopes[i]) / q[i], total = 1 + step;
        shares[i] += step;
        c->loss = (c->loss + step * (step * q[i] + 2 * c->slopes[i])) / total / total;
        for (size_t j = 0; j < c->classes; j++) {
            c->slopes[j] = (c->slopes[j] + step * q[j]) / total;
            shares[j] /= total;
        }
        TD_TRY(td_call_progress(call, c->classes * CELL_COST));
    }
    return TD_OK;
}

static td_status solve(td_call *call, coupling *c, double *shares) {
    for (size_t i = 0; i < c->classes; i++) shares[i] = 1 / (double)c->classes;
    for (size_t left = td_max_size(FEWEST_SWEEPS_ALLOWED, c->classes); left > 0; left--) {
        TD_TRY(td_call_charge(call, c->classes * c->classes, CELL_COST));
        TD_TRY(measure(call, c, shares));
        if (is_settled(c)) break;
        TD_TRY(sweep(call, c, shares));
    }
    return TD_OK;
}

static td_status coupling_infer(td_call *call) {
    const td_tensor *x = call->in[X];
    *call->out = (td_tensor){.dtype = TD_FLOAT64, .rank = 2, .shape = {TD_UNKNOWN_SIZE, TD_UNKNOWN_SIZE}};
    if (x->rank != 2) return TD_OK;
    call->out->shape[0] = x->shape[0];
    if (x->shape[1] == TD_UNKNOWN_SIZE) return TD_OK;
    uint64_t pairs = (uint64_t)x->shape[1], classes = (uint64_t)sqrt(2 * (double)pairs) + 1;
    if (classes * (classes - 1) / 2 != pairs)
        return td_fail_input(call, X, TD_ERR_SHAPE,
                             "x has %" PRIu64 " columns, but needs one for each pair of classes: 1, 3, 6, 10 and so on",
                             pairs);
    call->out->shape[1] = (int64_t)classes;
    return TD_OK;
}

static td_status coupling_run(td_call *call) {
    td_tensor *out = call->out;
    TD_TRY(coupling_infer(call));
    TD_TRY(td_call_alloc(call, out));
    size_t rows = (size_t)out->shape[0], classes = (size_t)out->shape[1], pairs = (size_t)call->in[X]->shape[1];
    if (rows == 0) return TD_OK;
    double *scratch = td_arena_alloc(call->arena, td_size_mul(classes + 1, classes), sizeof *scratch, call->err);
    if (!scratch) return td_failure(call->err);
    coupling c = {.classes = classes, .slopes = scratch, .q = scratch + classes};
    for (size_t row = 0; row < rows; row++) {
        TD_TRY(set_chances(call, &c, row * pairs));
        TD_TRY(solve(call, &c, (double *)out->data + row * classes));
    }
    return TD_OK;
}

static td_status coupling_check_rows(td_track *track) {
    return td_track_along(track, &(td_axis_list){1, {1}}, false, "put the records on axis 0");
}

const td_op td_op_pairwise_coupling = {
    .name = "PairwiseCoupling",
    .summary = "Turns the chances of classes against each other into a probability for each.",
    .details = "The columns are the pairs (0,1), (0,2), ..., (1,2) and so on, and each has the chance that its first "
               "class wins. A chance that is not above 0 and below 1 is an error. The search is that of Wu, Lin and "
               "Weng, and stops where libsvm's does, so a result may be about 0.005 from the best fit.",
    .reference = "libsvm's probabilities, as in scikit-learn's `SVC.predict_proba`, within rounding.",
    .example = "{\"inputs\":{\"x\":[[0.5,0.5,0.5],[0.9,0.8,0.4]]}}",
    .inputs = (const td_input_spec[]){{"x", "`[B,C*(C-1)/2]`.", TD_ONLY(TD_FLOAT64), 0, TD_RANK(2)}, {0}},
    .outputs = (const td_output_spec[]){{"output", "`[B,C]`."}, {0}},
    .approximate = true,
    .cost = 2 * CELL_COST,
    .rows = {TD_ROWS_CHECKED, coupling_check_rows},
    .infer = coupling_infer,
    .run = coupling_run,
};
