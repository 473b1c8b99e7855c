#include "core/op/broadcast.h"
#include "core/op/convert.h"
#include "core/tensor/move.h"

#include <math.h>

enum { LATITUDE, LONGITUDE };
enum { PRECISION };
enum { MOST_DIGITS = 12, DIGIT_BITS = 5, AXIS_BITS = MOST_DIGITS * DIGIT_BITS / 2 };
enum { MOST_LATITUDE = 90, MOST_LONGITUDE = 180 };

/* Which of the 2^30 cells from -most to most holds the angle. Nothing is rounded: to scale by a power of two is exact,
 * and the edges are then whole numbers. */
static inline uint64_t cell_of(double degrees, int64_t most) {
    const int64_t cells = INT64_C(1) << AXIS_BITS;
    double scaled = degrees * (double)cells;
    int64_t whole = (int64_t)scaled;
    whole -= (double)whole > scaled;
    uint64_t cell = (uint64_t)(whole + most * cells) / (uint64_t)(2 * most);
    return cell - (cell >> AXIS_BITS);
}

/* Moves bit i to bit 2i. */
static inline uint64_t spread_bits(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
}

static inline void write_geohash(char *out, double latitude, double longitude, size_t digits) {
    uint64_t bits =
        spread_bits(cell_of(longitude, MOST_LONGITUDE)) << 1 | spread_bits(cell_of(latitude, MOST_LATITUDE));
    for (size_t i = 0; i < digits; i++)
        out[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[bits >> (MOST_DIGITS - 1 - i) * DIGIT_BITS & 31];
}

/* An input's angles, checked, with one for each element of the output. */
static td_status read_angles(td_call *call, size_t input, int most, const double **angles) {
    td_tensor wide, repeated = *call->out;
    TD_TRY(td_call_convert(call, input, TD_FLOAT64, &wide));
    const double *degrees = *angles = wide.data;
    size_t count = td_tensor_count(&wide);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++)
            if (!(fabs(degrees[i]) <= most))
                return td_fail_element(call, input, i, TD_PLAIN,
                                       input == LATITUDE ? "is not from -90 to 90" : "is not from -180 to 180");
    }
    if (count == td_tensor_count(call->out)) return TD_OK;
    repeated.dtype = TD_FLOAT64;
    TD_TRY(td_call_alloc(call, &repeated));
    *angles = repeated.data;
    td_strided view = td_broadcast_view(call->out, &wide);
    return td_move_strided(repeated.data, wide.data, sizeof(double), &view, call->arena, call->err);
}

static td_status geohash_infer(td_call *call) {
    TD_TRY(td_broadcast_infer(call));
    call->out->dtype = TD_STRING;
    return TD_OK;
}

static td_status geohash_run(td_call *call) {
    TD_TRY(td_broadcast_shape(call));
    TD_TRY(td_call_alloc(call, call->out));
    const double *latitudes, *longitudes;
    TD_TRY(read_angles(call, LATITUDE, MOST_LATITUDE, &latitudes));
    TD_TRY(read_angles(call, LONGITUDE, MOST_LONGITUDE, &longitudes));
    size_t count = td_tensor_count(call->out), digits = (size_t)call->args[PRECISION].integer;
    TD_NEW(char, text, td_size_mul(count, digits), call->arena, call->err);
    td_string *results = call->out->data;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            write_geohash(text + i * digits, latitudes[i], longitudes[i], digits);
            results[i] = (td_string){text + i * digits, digits};
        }
    }
    return TD_OK;
}

const td_op td_op_geohash = {
    .name = "Geohash",
    .summary = "Names the cell of the globe that each point lies in.",
    .details = "A cell is about 5 km wide with 5 characters, and 150 m with 7. A value on a cell's edge goes to the "
               "higher cell, and 90 or 180 to the last. NaN or a value out of range is an error. The inputs "
               "broadcast, and a ragged one keeps its lengths, as in Add.",
    .reference = "The standard base-32 geohash, by halving each range in exact arithmetic.",
    .example = "{\"args\":{\"precision\":5},\"inputs\":{\"latitude\":[48.8584,-33.8568],"
               "\"longitude\":[2.2945,151.2153]}}",
    .inputs =
        (const td_input_spec[]){
            {"latitude", "Degrees north, from -90 to 90.", TD_FLOATS, TD_IN_RAGGED | TD_IN_SHARED},
            {"longitude", "Degrees east, from -180 to 180.", TD_FLOATS, TD_IN_RAGGED | TD_IN_SHARED},
            {0}},
    .args = (const td_arg_spec[]){{"precision", "The number of characters.", TD_ARG_INTEGER, .fallback = 7, .min = 1,
                                   .max = MOST_DIGITS},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Strings, in the shape that the inputs broadcast to."}, {0}},
    .cost = 15,
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = geohash_infer,
    .run = geohash_run,
};
