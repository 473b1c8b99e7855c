#include "core/op/sizes.h"
#include "core/op/track.h"

enum { X, COMBINATIONS, SIZES, KEYS, VALUES };
enum { BLOCK_ROWS = 64, KEY_NS = 12, COLUMN_NS = 1 };

static const uint64_t multiplier = 0x4906BA494954CB65;
/* Keeps the keys of different combinations apart in their one index. */
static const uint64_t key_spacing = 0x9E3779B97F4A7C15;

/* One combination's part of each input, and of a row of the output. */
typedef struct {
    const int32_t *columns;
    size_t number, first_key, key_count, first_value, first_output, width;
} combination;

static combination combination_after(const td_call *call, combination before) {
    size_t number = before.columns ? before.number + 1 : 0;
    const int32_t *sizes = (const int32_t *)call->in[SIZES]->data + 2 * number;
    return (combination){
        .columns = (const int32_t *)call->in[COMBINATIONS]->data + number * (size_t)call->in[COMBINATIONS]->shape[1],
        .number = number,
        .first_key = before.first_key + before.key_count,
        .key_count = (size_t)sizes[0],
        .first_value = before.first_value + (before.key_count + 1) * before.width,
        .first_output = before.first_output + before.width,
        .width = (size_t)sizes[1],
    };
}

static td_status check_sizes(td_call *call, int64_t *width) {
    const td_tensor *sizes = call->in[SIZES], *combinations = call->in[COMBINATIONS];
    if (sizes->shape[0] != combinations->shape[0] || sizes->shape[1] != 2)
        return td_fail_input(call, SIZES, TD_ERR_SHAPE, "sizes must have two numbers for each combination");
    const int32_t *pairs = sizes->data;
    uint64_t keys = 0, values = 0, value_count = td_tensor_count(call->in[VALUES]);
    *width = 0;
    for (size_t i = 0; i < td_tensor_count(sizes) && values <= value_count; i += 2) {
        if (pairs[i] < 0) return td_fail_element(call, SIZES, i, "is no number of keys");
        if (pairs[i + 1] < 1) return td_fail_element(call, SIZES, i + 1, "is no width");
        keys += (uint64_t)pairs[i];
        values += ((uint64_t)pairs[i] + 1) * (uint64_t)pairs[i + 1];
        *width += pairs[i + 1];
    }
    if (values != value_count)
        return td_fail_input(call, VALUES, TD_ERR_SHAPE,
                             "values must have a row for each key of each combination, and one more, as sizes says");
    if (keys != td_tensor_count(call->in[KEYS]))
        return td_fail_input(call, KEYS, TD_ERR_SHAPE, "keys must have as many as sizes says");
    return TD_OK;
}

static td_status check_columns(td_call *call) {
    const td_tensor *combinations = call->in[COMBINATIONS];
    const int32_t *columns = combinations->data;
    if (combinations->shape[1] == 0)
        return td_fail_input(call, COMBINATIONS, TD_ERR_SHAPE, "combinations must have at least one column");
    int64_t width = call->in[X]->shape[1];
    for (size_t i = 0, count = td_tensor_count(combinations); i < count; i++)
        if (columns[i] < -1 || columns[i] >= width)
            return td_fail_element(call, COMBINATIONS, i, "is neither a column of x nor -1");
    return TD_OK;
}

static td_status catboost_counters_infer(td_call *call) {
    int64_t rows = call->in[X]->rank == 2 ? call->in[X]->shape[0] : TD_UNKNOWN_SIZE;
    *call->out = td_type(TD_FLOAT32, 2, false);
    call->out->shape[0] = rows;
    for (size_t input = COMBINATIONS; input <= VALUES; input++)
        if (td_is_type(call->in[input])) return TD_OK;
    return check_sizes(call, &call->out->shape[1]);
}

static void make_keys(const td_call *call, const combination *part, size_t first_row, size_t rows, uint64_t *keys) {
    size_t stride = (size_t)call->in[X]->shape[1], length = (size_t)call->in[COMBINATIONS]->shape[1];
    const int64_t *x = (const int64_t *)call->in[X]->data + first_row * stride;
    for (size_t row = 0; row < rows; row++) keys[row] = 0;
    for (size_t i = 0; i < length && part->columns[i] >= 0; i++) {
        const int64_t *cells = x + part->columns[i];
        for (size_t row = 0; row < rows; row++)
            keys[row] = multiplier * (keys[row] + multiplier * (uint64_t)(int64_t)(int32_t)cells[row * stride]);
    }
    for (size_t row = 0; row < rows; row++) keys[row] += part->number * key_spacing;
}

static void copy_values(const td_call *call, const combination *part, size_t first_row, size_t rows,
                        const int64_t *positions) {
    size_t stride = (size_t)call->out->shape[1];
    const float *values = (const float *)call->in[VALUES]->data + part->first_value;
    float *out = (float *)call->out->data + first_row * stride + part->first_output;
    size_t own[BLOCK_ROWS];
    for (size_t row = 0; row < rows; row++) {
        /* A miss, or another combination's key, wraps past the count. */
        size_t position = (size_t)positions[row] - part->first_key;
        own[row] = (position < part->key_count ? position : part->key_count) * part->width;
    }
    for (size_t i = 0; i < part->width; i++)
        for (size_t row = 0; row < rows; row++) out[row * stride + i] = values[own[row] + i];
}

static td_status look_up_block(td_call *call, size_t first_row, size_t rows) {
    uint64_t keys[BLOCK_ROWS];
    int64_t positions[BLOCK_ROWS];
    const td_tensor wanted = {.dtype = TD_INT64, .rank = 1, .shape = {(int64_t)rows}, .data = keys};
    size_t length = (size_t)call->in[COMBINATIONS]->shape[1];
    combination part = {0};
    for (int64_t left = call->in[COMBINATIONS]->shape[0]; left > 0; left--) {
        part = combination_after(call, part);
        make_keys(call, &part, first_row, rows, keys);
        td_index_find_all(call->index, &wanted, positions);
        copy_values(call, &part, first_row, rows, positions);
        TD_TRY(td_call_progress(call, rows * (KEY_NS + (length + part.width) * COLUMN_NS)));
    }
    return TD_OK;
}

static td_status catboost_counters_run(td_call *call) {
    const td_tensor *combinations = call->in[COMBINATIONS];
    int64_t width;
    TD_TRY(check_sizes(call, &width));
    TD_TRY(check_columns(call));
    size_t rows = (size_t)call->in[X]->shape[0];
    TD_TRY(td_call_charge(call, td_size_mul(rows, (size_t)combinations->shape[0]), KEY_NS));
    TD_TRY(td_call_charge(call, td_size_mul(rows, td_tensor_count(combinations)), COLUMN_NS));
    *call->out = (td_tensor){.dtype = TD_FLOAT32, .rank = 2, .shape = {(int64_t)rows, width}};
    TD_TRY(td_call_alloc(call, call->out));
    for (size_t first = 0; first < rows && width > 0; first += BLOCK_ROWS)
        TD_TRY(look_up_block(call, first, rows - first < BLOCK_ROWS ? rows - first : BLOCK_ROWS));
    return TD_OK;
}

static td_status catboost_counters_check_rows(td_track *track) {
    TD_TRY(td_track_first(track));
    return track->out.at == 0 ? td_track_need_records(track, X)
                              : td_track_refuse_across(track, X, "put the records on axis 0");
}

const td_op td_op_catboost_counters = {
    .name = "CatBoostCounters",
    .summary = "Looks up the counters that CatBoost has learnt for combinations of categories.",
    .details = "`tensord.export` writes its tables. A combination's hash starts at 0, and each of its cells `v` makes "
               "it `m * (hash + m * v)`, where `m` is 0x4906BA494954CB65. The key of combination `p` is that hash plus "
               "`p * 0x9E3779B97F4A7C15`. All of this is modulo 2^64. A row of the output has the values of each "
               "combination's key, side by side.",
    .reference = "CatBoost's CTR features, given tables of their values.",
    .example = "{\"inputs\":{\"x\":[[0,7],[7,0]],\"combinations\":[[0]],\"sizes\":[[1,2]],\"keys\":[0],"
               "\"values\":[0.25,3,0.5,0]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "`[B,K]`: hashes of categories, and tests as 0 or 1. The low 32 bits are read, as a signed number.",
             TD_ONLY(TD_INT64), .ranks = TD_RANK(2)},
            {"combinations", "`[P,D]`: each one's columns of `x`, up to the first -1.", TD_ONLY(TD_INT32),
             .ranks = TD_RANK(2)},
            {"sizes", "`[P,2]`: each one's number of keys, and of values for a key.", TD_ONLY(TD_INT32),
             .ranks = TD_RANK(2)},
            {"keys", "The bits of the distinct keys, combination by combination.", TD_ONLY(TD_INT64), TD_IN_INDEXED},
            {"values", "Flat. For each combination: the values of each key, and then those of any other key.",
             TD_ONLY(TD_FLOAT32), TD_IN_TABLE, .ranks = TD_RANK(1)},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "float32 `[B,N]`."}, {0}},
    .rows = {TD_ROWS_CHECKED, catboost_counters_check_rows},
    .infer = catboost_counters_infer,
    .run = catboost_counters_run,
};
