/* The loops of softmax_lines.c, which includes this once for each dtype that they compute in. It defines `real`, LANES,
 * NAMED and NAMED(power) first.
 *
 * Sums go lane by lane, whatever the width of a vector, so every instruction set gives the same bits. For a log, a
 * power of a greatest element is counted apart from the others, which could be lost beside it. */

/* Adds the power of one element to its lane's sums, and gives it. */
TD_INLINE real NAMED(weigh)(real difference, real *restrict ones, real *restrict others, bool counts, bool gives_log) {
    real power = NAMED(power)(difference);
    bool is_one = gives_log && difference == 0;
    if (gives_log) *ones += counts && is_one ? 1 : 0;
    *others += counts && !is_one ? power : 0;
    return power;
}

/* What a line's powers are multiplied by or, for a log, what its differences are lessened by. If it is NaN, all
 * the results are one NaN: which of two an operation gives depends on the order of its operands. */
TD_INLINE real NAMED(scaling)(double ones, double others, bool gives_log) {
    return gives_log ? (real)log_of_one_plus(ones - 1 + others / NAMED(UNIT)) : 1 / (real)others;
}

TD_INLINE real NAMED(result)(real kept, real scaling, bool gives_log) {
    return gives_log ? kept - scaling : kept * scaling;
}

/* In place, for `length` rows of `width` columns, a multiple of LANES. Each of the first `count` columns is a line. */
TD_INLINE void NAMED(columns)(real *restrict rows, size_t length, size_t count, size_t width, bool gives_log) {
    for (real *first = rows; first < rows + count; first += LANES) {
        real greatest[LANES], ones[LANES], others[LANES], scalings[LANES];
        FOR_LANES(j) {
            greatest[j] = -INFINITY;
            ones[j] = others[j] = 0;
        }
        for (const real *row = first; row < first + length * width; row += width) {
            FOR_LANES(j) greatest[j] = row[j] > greatest[j] ? row[j] : greatest[j];
        }
        for (real *row = first; row < first + length * width; row += width) {
            FOR_LANES(j) {
                real difference = row[j] - greatest[j],
                     power = NAMED(weigh)(difference, &ones[j], &others[j], true, gives_log);
                row[j] = gives_log ? difference : power;
            }
        }
        FOR_LANES(j) scalings[j] = NAMED(scaling)(ones[j], others[j], gives_log);
        for (real *row = first; row < first + length * width; row += width) {
            FOR_LANES(j) row[j] = isnan(scalings[j]) ? NAN : NAMED(result)(row[j], scalings[j], gives_log);
        }
    }
}

/* It passes over NaN. The line's last LANES elements are read first, so that the rest is whole groups. */
TD_INLINE td_status NAMED(find_greatest)(td_call *call, const real *restrict in, size_t length, real *result) {
    real greatest[LANES];
    FOR_LANES(j) greatest[j] = in[length - LANES + j] > -INFINITY ? in[length - LANES + j] : -INFINITY;
    TD_FOR_TILES(tile, length - length % LANES, call) {
        for (size_t i = tile.first; i < tile.end; i += LANES) {
            FOR_LANES(j) greatest[j] = in[i + j] > greatest[j] ? in[i + j] : greatest[j];
        }
    }
    FOR_HALVES(half, j) greatest[j] = greatest[j + half] > greatest[j] ? greatest[j + half] : greatest[j];
    *result = greatest[0];
    return TD_OK;
}

TD_INLINE real NAMED(total)(real *lanes) {
    FOR_HALVES(half, j) lanes[j] += lanes[j + half];
    return lanes[0];
}

/* Sums the elements in `part`, and leaves their powers in `out` unless it gives a log. A part that is not whole groups
 * ends with one that overlaps what went before. */
TD_INLINE void NAMED(weigh_part)(power_sums *sums, real *restrict out, const real *restrict in, td_tile part,
                                 real greatest, bool gives_log) {
    real ones[LANES], others[LANES];
    FOR_LANES(j) ones[j] = others[j] = 0;
    int rest = (int)(part.end % LANES);
    for (size_t i = part.first; i < part.end - rest; i += LANES) {
        fetch_ahead(in + i, out + i);
        FOR_LANES(j) {
            real power = NAMED(weigh)(in[i + j] - greatest, &ones[j], &others[j], true, gives_log);
            if (!gives_log) out[i + j] = power;
        }
    }
    if (rest) {
        size_t i = part.end - LANES;
        FOR_LANES(j) {
            real power = NAMED(weigh)(in[i + j] - greatest, &ones[j], &others[j], j >= LANES - rest, gives_log);
            if (!gives_log) out[i + j] = power;
        }
    }
    if (gives_log) sums->ones += NAMED(total)(ones);
    sums->others += NAMED(total)(others);
}

/* The last LANES results are computed first, since a share replaces its power. */
TD_INLINE td_status NAMED(finish)(td_call *call, real *restrict out, const real *restrict in, size_t length,
                                  real greatest, real scaling, bool gives_log) {
    if (isnan(scaling)) {
        TD_FOR_TILES(tile, length, call) {
            for (size_t i = tile.first; i < tile.end; i++) out[i] = NAN;
        }
        return TD_OK;
    }
    real end[LANES];
    size_t last = length - LANES;
    FOR_LANES(j) end[j] = NAMED(result)(gives_log ? in[last + j] - greatest : out[last + j], scaling, gives_log);
    TD_FOR_TILES(tile, length - length % LANES, call) {
        for (size_t i = tile.first; i < tile.end; i += LANES) {
            FOR_LANES(j) out[i + j] = NAMED(result)(gives_log ? in[i + j] - greatest : out[i + j], scaling, gives_log);
        }
    }
    FOR_LANES(j) out[last + j] = end[j];
    return TD_OK;
}

/* For lines of at least LANES elements. Each stage is done for all before the next, so that none waits for a result. */
TD_INLINE td_status NAMED(lines)(td_call *call, real *restrict out, const real *restrict in, const line_group *group,
                                 bool gives_log) {
    const line *lines = group->lines;
    real greatest[GROUP], scalings[GROUP];
    power_sums sums[GROUP];
    for (size_t n = 0; n < group->count; n++)
        TD_TRY(NAMED(find_greatest)(call, in + lines[n].first, lines[n].length, &greatest[n]));
    for (size_t n = 0; n < group->count; n++) {
        sums[n] = (power_sums){0};
        TD_FOR_TILES(tile, lines[n].length, call) {
            for (size_t i = tile.first; i < tile.end; i += PART) {
                td_tile part = {i, td_min_size(i + PART, tile.end)};
                NAMED(weigh_part)(&sums[n], out + lines[n].first, in + lines[n].first, part, greatest[n], gives_log);
            }
        }
    }
    for (size_t n = 0; n < group->count; n++) scalings[n] = NAMED(scaling)(sums[n].ones, sums[n].others, gives_log);
    for (size_t n = 0; n < group->count; n++) {
        size_t first = lines[n].first;
        TD_TRY(NAMED(finish)(call, out + first, in + first, lines[n].length, greatest[n], scalings[n], gives_log));
    }
    return TD_OK;
}

/* Each call has a constant `gives_log`. */
TD_INLINE void NAMED(columns_of_either)(void *rows, size_t length, size_t count, size_t width, bool gives_log) {
    if (gives_log)
        NAMED(columns)(rows, length, count, width, true);
    else
        NAMED(columns)(rows, length, count, width, false);
}

TD_INLINE td_status NAMED(lines_of_either)(td_call *call, void *out, const void *in, const line_group *group,
                                           bool gives_log) {
    return gives_log ? NAMED(lines)(call, out, in, group, true) : NAMED(lines)(call, out, in, group, false);
}

static void NAMED(copy)(void *restrict to, size_t to_stride, const void *restrict from, size_t from_stride,
                        size_t count) {
    for (size_t i = 0; i < count; i++) ((real *)to)[i * to_stride] = ((const real *)from)[i * from_stride];
}
