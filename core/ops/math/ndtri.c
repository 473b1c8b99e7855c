/* The inverse of the standard normal distribution function: a first guess, corrected with erf or erfc. */
#include "core/ops/math/transcendental.h"

static const double ROOT_TWO_PI = 2.5066282746310002;

/* The step from x to where the distribution function is greater by `shortfall`: its inverse's Taylor series. */
static double correction(double x, double shortfall) {
    double u = shortfall * ROOT_TWO_PI * exp(x * x / 2); /* over the density, which is Newton's step */
    return u * (1 + u * (x / 2 + u * (1 + 2 * x * x) / 6));
}

/* Finds x with area(x) = target, where `area` is the distribution function plus a constant. The error after a step is
 * about that step to the fourth power, so a small step is the last. */
static double refine(double x, double (*area)(double), double target) {
    enum { MOST_STEPS = 4 };
    for (int i = 0; i < MOST_STEPS; i++) {
        double step = correction(x, target - area(x));
        x += step;
        if (fabs(step) < 1e-5) break;
    }
    return x;
}

static double area_from_zero(double x) {
    return erf(x * M_SQRT1_2) / 2;
}

static double area_below(double x) {
    return erfc(-x * M_SQRT1_2) / 2;
}

/* For p = 0.5 + offset. Working with the offset keeps the relative accuracy of a result near zero. */
static double central_quantile(double offset) {
    double z = offset * ROOT_TWO_PI;
    double guess = z * (1 + z * z * (1.0 / 6 + z * z * (7.0 / 120)));
    return refine(guess, area_from_zero, offset);
}

/* Where erfc would be subnormal. There p = density(x) / |x| * (1 - 1/x^2 + 3/x^4 - 15/x^6 + ...), which is solved for
 * the x^2 in the density; each turn gains three digits. */
static double far_quantile(double p) {
    enum { TURNS = 6 };
    double leading = -2 * log(p), square = leading;
    for (int i = 0; i < TURNS; i++) {
        double w = 1 / square;
        double series = 1 - w * (1 - 3 * w * (1 - 5 * w * (1 - 7 * w)));
        square = leading - log(2 * M_PI * square / (series * series));
    }
    return -sqrt(square);
}

/* For p up to 0.25. */
static double lower_quantile(double p) {
    if (p == 0) return -INFINITY;
    if (p < 1e-300) return far_quantile(p);
    double s = sqrt(-2 * log(p));
    return refine(log(ROOT_TWO_PI * s) / s - s, area_below, p);
}

/* Both subtractions are exact. */
static double ndtri(double p) {
    if (!(p >= 0 && p <= 1)) return NAN;
    if (p < 0.25) return lower_quantile(p);
    if (p > 0.75) return -lower_quantile(1 - p);
    return central_quantile(p - 0.5);
}

TD_TRANSCENDENTAL(
    ndtri, UNARY, ndtri(a), ("The probabilities."), .name = "Ndtri",
    .summary = "Gives the quantile of the standard normal distribution for each probability.",
    .details = "0 gives -Infinity, 1 Infinity, and anything outside them NaN. " TD_UNARY_DETAILS,
    .reference = "`scipy.special.ndtri`, but not bit for bit: float64 results are within a relative 1e-14 of the true "
                 "value, and the other dtypes are rounded from them.",
    .example = "{\"inputs\":{\"x\":[0.025,0.5,0.9]}}", .cost = 100);
