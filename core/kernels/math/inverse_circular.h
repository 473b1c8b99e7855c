/* atan2, and the functions made of it. A point is reflected into the first eighth of the circle, and turned back by a
 * known angle whose tangent is c: atan(rise / run) = atan c + atan u, where u = (rise - c run) / (run + c rise). */
#pragma once

#include "core/kernels/math/constants.h"
#include "core/kernels/math/pairs.h"

/* The point's angle from the x axis is |right_angles pi / 2 + atan(rise / run)|. */
typedef struct {
    reals rise, run, right_angles;
} octant;

TD_INLINE octant reflect(reals y, reals x) {
    reals height = magnitude(y), width = magnitude(x);
    reals side = with_sign_of(x, all_of(1));
    return (octant){least(height, width), greatest(height, width), pick(less(width, height), -side, side - 1)};
}

/* The same direction, where products neither overflow nor underflow. */
static octant rescaled(octant point) {
    reals scale = put(above(point.run, 0x1p400), 0x1p-600, put(below(point.run, 0x1p-400), 0x1p600, all_of(1)));
    mask is_diagonal = is(point.rise, INFINITY);
    return (octant){put(is_diagonal, 1, point.rise * scale), put(is_diagonal | is(point.run, 0), 1, point.run * scale),
                    point.right_angles};
}

/* |atan2(y, x)| */
TD_INLINE pair angle_pair(reals y, reals x) {
    octant point = reflect(y, x);
    reals slope = point.rise / point.run;
    if (any(above(point.run, 0x1p400) | below(point.run, 0x1p-400))) {
        slope = put(is(point.run, 0), 0, put(is(point.rise, INFINITY), 1, slope));
        point = rescaled(point);
    }

    whole j = nearest_whole(least(slope * 16, all_of(15)));
    reals c = j.value * (1.0 / 16);
    pair c_run = product_with_short(point.run, c), c_rise = product_with_short(point.rise, c);
    pair divisor = ordered_sum(point.run, c_rise.head);
    divisor.tail += c_rise.tail;
    pair u = quotient((pair){point.rise - c_run.head, -c_run.tail}, divisor);

    /* Such a slope is its own angle, and the errors of its products may have underflowed. */
    mask is_flat = below(slope, 0x1p-100);
    u = (pair){pick(is_flat, slope, u.head), put(is_flat, 0, u.tail)};

    reals square = u.head * u.head;
    reals curve = square * (u.head * POLYNOMIAL(square, ATAN_SERIES) - u.tail);
    pair sum = ordered_sum(point.right_angles * RIGHT_ANGLE_HEAD + look_up(ARCTANGENT_HEADS, j.bits), u.head);
    reals known_tail = point.right_angles * RIGHT_ANGLE_TAIL + look_up(ARCTANGENT_TAILS, j.bits);
    reals tail = ((known_tail + sum.tail) + u.tail) + curve;
    return (pair){magnitude(sum.head), flip_sign(tail, sign_of(sum.head))};
}

TD_INLINE reals or_nan_operand(reals y, reals x, reals result) {
    return pick(is_nan(y), y, pick(is_nan(x), x, result));
}

TD_INLINE reals wide_atan2(reals y, reals x) {
    return or_nan_operand(y, x, with_sign_of(y, rounded(angle_pair(y, x))));
}

TD_INLINE reals wide_atan(reals x) {
    return with_sign_of(x, rounded(angle_pair(x, all_of(1))));
}

/* sqrt(1 - x^2), the other coordinate of a point on the unit circle. */
TD_INLINE pair other_leg(reals x) {
    pair square = exact_product(x, x);
    pair rest = ordered_sum(all_of(1), -square.head);
    rest = ordered_sum(rest.head, rest.tail - square.tail);
    reals root = square_root(rest.head);
    pair back = exact_product(root, root);
    reals tail = (((rest.head - back.head) - back.tail) + rest.tail) / (2 * root);
    return (pair){root, put(is(root, 0), 0, tail)};
}

TD_INLINE reals unless_past_one(reals x, reals result) {
    return put(above(magnitude(x), 1), NAN, result);
}

/* On the unit circle, the angle changes with one coordinate at the rate of the other. That places the leg's tail. */
TD_INLINE reals wide_asin(reals x) {
    pair leg = other_leg(x), arc = angle_pair(x, leg.head);
    return unless_past_one(x, with_sign_of(x, arc.head + (arc.tail - magnitude(x) * leg.tail)));
}

TD_INLINE reals wide_acos(reals x) {
    pair leg = other_leg(x), arc = angle_pair(leg.head, x);
    return unless_past_one(x, arc.head + (arc.tail + x * leg.tail));
}

/* Here c is 0 or 1. Zero and infinity become doubles that are far beyond any float. */
TD_INLINE reals narrow_angle(reals y, reals x) {
    octant point = reflect(y, x);
    reals rise = least(point.rise, all_of(0x1p400)), run = clamp(point.run, 0x1p-400, 0x1p400);
    mask turns = less(run * (M_SQRT2 - 1), rise);
    reals u = pick(turns, rise - run, rise) / pick(turns, run + rise, run), square = u * u;
    reals known = pick(turns, point.right_angles + 0.5, point.right_angles) * M_PI_2;
    return with_sign_of(y, magnitude((known + u) + u * square * POLYNOMIAL(square, NARROW_ATAN_SERIES)));
}

TD_INLINE reals narrow_atan2(reals y, reals x) {
    return or_nan_operand(y, x, narrow_angle(y, x));
}

TD_INLINE reals narrow_atan(reals x) {
    return narrow_angle(x, all_of(1));
}

TD_INLINE reals narrow_asin(reals x) {
    return unless_past_one(x, narrow_angle(x, square_root(1 - x * x)));
}

TD_INLINE reals narrow_acos(reals x) {
    return unless_past_one(x, narrow_angle(square_root(1 - x * x), x));
}
