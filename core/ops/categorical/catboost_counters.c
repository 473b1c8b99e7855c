#include "core/base/sizes.h"
#include "core/op/sizes.h"
#include "core/op/track.h"

enum { X, COMBINATIONS, SIZES, KEYS, VALUES };
enum { KEY_NS = 12, COLUMN_NS = 1 };
enum { BLOCK_ROWS = 512, FEWEST_TO_GROUP = 16, GROUPS_FOR_ROW = 4, MOST_GROUPS = BLOCK_ROWS * GROUPS_FOR_ROW };
enum { GUESS_BITS = 12 };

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

/* Some rows of x. A column has few distinct cells as a rule, so they get small codes. A combination's codes are the
 * digits of a row's group, and one row of each group is looked up for all. */
typedef struct {
    const int64_t *x;
    size_t rows, columns;
    uint16_t *codes, *code_counts; /* column by column */
    /* By a hash of a cell, the code that it may have. A wrong guess costs only a needless code. */
    uint16_t guesses[1 << GUESS_BITS];
} block;

typedef struct {
    size_t count;
    uint16_t of_row[BLOCK_ROWS];
    uint16_t examples[BLOCK_ROWS + 1]; /* a row of each group that has any */
} groups;

/* Gives different codes to different cells, and returns a bound on them. */
static size_t encode_column(block *b, size_t column) {
    const int64_t *cells = b->x + column;
    size_t rows = b->rows, stride = b->columns, count = 0;
    uint16_t *restrict codes = b->codes + column * rows;
    uint32_t bits = 0, seen[BLOCK_ROWS];
    for (size_t row = 0; row < rows; row++) {
        bits |= (uint32_t)cells[row * stride];
        codes[row] = (uint16_t)cells[row * stride];
    }
    if (bits <= 1) return bits + 1;
    for (size_t row = 0; row < rows; row++) {
        uint32_t cell = (uint32_t)cells[row * stride];
        uint16_t *guess = &b->guesses[cell * key_spacing >> (64 - GUESS_BITS)];
        if (*guess >= count || seen[*guess] != cell) {
            *guess = (uint16_t)count;
            seen[count++] = cell;
        }
        codes[row] = *guess;
    }
    return count;
}

/* Inlined, two columns' loops are fused, and then not vectorised. */
__attribute__((noinline)) static void append_digits(uint16_t *restrict numbers, const uint16_t *digits, uint16_t base,
                                                    size_t rows) {
    for (size_t row = 0; row < rows; row++) numbers[row] = (uint16_t)(numbers[row] * base + digits[row]);
}

TD_INLINE void group_rows(const block *b, size_t rows, const int32_t *columns, size_t length, groups *restrict found) {
    size_t possible = 1, most = rows < FEWEST_TO_GROUP ? 0 : rows * GROUPS_FOR_ROW;
    for (size_t i = 0; i < length && possible <= most; i++) possible *= b->code_counts[columns[i]];
    if (possible > most) {
        for (size_t row = 0; row < rows; row++) found->of_row[row] = found->examples[row] = (uint16_t)row;
        found->count = rows;
        return;
    }
    memset(found->of_row, 0, rows * sizeof *found->of_row);
    for (size_t i = 0; i < length; i++)
        append_digits(found->of_row, b->codes + (size_t)columns[i] * rows, b->code_counts[columns[i]], rows);
    uint16_t last_rows[MOST_GROUPS];
    memset(last_rows, UINT8_MAX, possible * sizeof *last_rows);
    _Pragma("GCC unroll 4") for (size_t row = 0; row < rows; row++) last_rows[found->of_row[row]] = (uint16_t)row;
    size_t count = 0;
    for (size_t group = 0; group < possible; group++) {
        found->examples[count] = last_rows[group];
        count += last_rows[group] != UINT16_MAX;
    }
    found->count = count;
}

static uint64_t key_of(const int64_t *row, const combination *part, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = multiplier * (hash + multiplier * (uint64_t)(int64_t)(int32_t)row[part->columns[i]]);
    return hash + part->number * key_spacing;
}

TD_INLINE void copy_rows(float *restrict out, size_t stride, size_t rows, const uint16_t *group_of_row,
                         const float *const *by_group, size_t width) {
    _Pragma("GCC unroll 4") for (size_t row = 0; row < rows; row++)
        memcpy(out + row * stride, by_group[group_of_row[row]], width * sizeof *out);
}

TD_INLINE void look_up(const td_call *call, const block *b, size_t rows, const combination *part, float *out) {
    size_t length = 0;
    while (length < (size_t)call->in[COMBINATIONS]->shape[1] && part->columns[length] >= 0) length++;
    groups g;
    group_rows(b, rows, part->columns, length, &g);

    uint64_t keys[BLOCK_ROWS];
    int64_t positions[BLOCK_ROWS];
    for (size_t i = 0; i < g.count; i++) keys[i] = key_of(b->x + g.examples[i] * b->columns, part, length);
    const td_tensor wanted = {.dtype = TD_INT64, .rank = 1, .shape = {(int64_t)g.count}, .data = keys};
    td_index_find_all(call->index, &wanted, positions);
    const float *values = (const float *)call->in[VALUES]->data + part->first_value, *by_group[MOST_GROUPS];
    for (size_t i = 0; i < g.count; i++) {
        /* A miss, or another combination's key, wraps past the count. */
        size_t position = (size_t)positions[i] - part->first_key;
        by_group[g.of_row[g.examples[i]]] = values + td_min_size(position, part->key_count) * part->width;
    }

    size_t stride = (size_t)call->out->shape[1];
    switch (part->width) { /* a copy of a known size is no call */
    case 1: copy_rows(out, stride, rows, g.of_row, by_group, 1); break;
    case 2: copy_rows(out, stride, rows, g.of_row, by_group, 2); break;
    case 3: copy_rows(out, stride, rows, g.of_row, by_group, 3); break;
    case 4: copy_rows(out, stride, rows, g.of_row, by_group, 4); break;
    default: copy_rows(out, stride, rows, g.of_row, by_group, part->width);
    }
}

static td_status look_up_block(td_call *call, block *b, float *out) {
    for (size_t column = 0; column < b->columns && b->rows >= FEWEST_TO_GROUP; column++) {
        b->code_counts[column] = (uint16_t)encode_column(b, column);
        TD_TRY(td_call_progress(call, b->rows * COLUMN_NS));
    }
    size_t length = (size_t)call->in[COMBINATIONS]->shape[1];
    combination part = {0};
    for (int64_t left = call->in[COMBINATIONS]->shape[0]; left > 0; left--) {
        part = combination_after(call, part);
        if (b->rows == 1) /* compiled apart, with no loops over rows */
            look_up(call, b, 1, &part, out + part.first_output);
        else
            look_up(call, b, b->rows, &part, out + part.first_output);
        TD_TRY(td_call_progress(call, b->rows * (KEY_NS + (length + part.width) * COLUMN_NS)));
    }
    return TD_OK;
}

static td_status look_up_rows(td_call *call, size_t rows) {
    size_t columns = (size_t)call->in[X]->shape[1];
    TD_NEW(uint16_t, codes, td_min_size(rows, BLOCK_ROWS) * columns, call->arena, call->err);
    TD_NEW(uint16_t, code_counts, columns, call->arena, call->err);
    block b = {.columns = columns, .codes = codes, .code_counts = code_counts};
    for (size_t first = 0; first < rows; first += BLOCK_ROWS) {
        b.x = (const int64_t *)call->in[X]->data + first * columns;
        b.rows = td_min_size(rows - first, BLOCK_ROWS);
        TD_TRY(look_up_block(call, &b, (float *)call->out->data + first * (size_t)call->out->shape[1]));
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
    return rows > 0 && width > 0 ? look_up_rows(call, rows) : TD_OK;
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
