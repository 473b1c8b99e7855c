/* An input is a header of four bytes, and then six for each node. Small numbers make most tables nearly right. If they
 * are taken, a batch must give each row what it gets alone, which holds the two kernels to each other. */
#include "tests/fuzz/operator.h"

#include <math.h>

enum { HEADER = 4, NODE_BYTES = 6, MOST_NODES = 700, MOST_TREES = 8, ROWS = 140, COLUMNS = 4, LEAF_ROWS = 16 };
enum { X, ROOTS, TARGETS, FEATURES, THRESHOLDS, CHILDREN, FLAGS, VALUES, BASE, CATEGORIES, INDICES, INPUT_COUNT };

static double number_of(uint8_t byte) {
    static const double odd[] = {NAN, INFINITY, -INFINITY, -0.0, 1e-36, -0.5, 0x1p31, 1e300};
    return byte < sizeof odd / sizeof *odd ? odd[byte] : (byte - 64) / 2.0;
}

static td_value matrix(const char *name, td_dtype dtype, void *data, size_t rows, size_t columns) {
    return (td_value){.name = td_str(name),
                      .tensor = {.dtype = dtype, .rank = 2, .shape = {(int64_t)rows, (int64_t)columns}, .data = data}};
}

static td_value list(const char *name, td_dtype dtype, void *data, size_t count) {
    return (td_value){.name = td_str(name),
                      .tensor = {.dtype = dtype, .rank = 1, .shape = {(int64_t)count}, .data = data}};
}

static td_status predict(const td_value *inputs, size_t count, td_values *outputs, td_arena *arena) {
    td_value copies[INPUT_COUNT]; /* a value keeps what an arena has read from it */
    memcpy(copies, inputs, sizeof copies);
    const td_op *op = td_ops[td_op_position(td_str("TreeEnsemble"))];
    return td_run_op(op, (td_values){copies, count}, (td_values){0}, outputs, arena, &(td_error){0});
}

static void compare_with_single_rows(td_value *inputs, size_t count, td_values batch, td_arena *arena) {
    double *x = inputs[X].tensor.data;
    inputs[X].tensor.shape[0] = inputs[INDICES].tensor.shape[0] = 1;
    for (size_t row = 0; row < ROWS; row += 23) {
        inputs[X].tensor.data = x + row * COLUMNS;
        td_values alone;
        if (predict(inputs, count, &alone, arena) != TD_OK) abort();
        for (size_t i = 0; i < alone.count; i++) {
            size_t size = td_tensor_bytes(&alone.items[i].tensor);
            if (memcmp(alone.items[i].tensor.data, (char *)batch.items[i].tensor.data + row * size, size) != 0) abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER || (size - HEADER) / NODE_BYTES > MOST_NODES) return 0;
    size_t nodes = (size - HEADER) / NODE_BYTES, trees = data[0] % MOST_TREES, codes = 0;
    size_t width = data[1] % 4, scores = data[1] / 4 % 4;
    int32_t roots[MOST_TREES], targets[MOST_TREES], features[MOST_NODES], flags[MOST_NODES];
    int32_t children[MOST_NODES][2], categories[MOST_NODES][2];
    double thresholds[MOST_NODES], x[ROWS * COLUMNS], values[LEAF_ROWS * 4];
    int64_t indices[ROWS * COLUMNS];
    for (size_t tree = 0; tree < trees; tree++) {
        roots[tree] = (int32_t)tree;
        targets[tree] = data[2] >> tree & 1;
    }
    /* A split's children are the next two nodes that have no parent, unless its bytes move them. */
    for (int32_t i = 0, next = (int32_t)trees; i < (int32_t)nodes; i++) {
        const uint8_t *node = data + HEADER + (size_t)i * NODE_BYTES;
        features[i] = (int8_t)node[0] - 1;
        thresholds[i] = number_of(node[1]);
        flags[i] = node[2];
        children[i][0] = (int8_t)node[3] + (features[i] < 0 ? 0 : next++);
        children[i][1] = (int8_t)node[4] + (features[i] < 0 ? i : next++);
        if (node[5] == 0) continue;
        categories[codes][0] = i - (node[5] & 1);
        categories[codes++][1] = node[5] > 253 ? INT32_MAX : node[5] / 2 - 1;
    }
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
        x[i] = number_of((uint8_t)(data[i % size] + i / size * 37));
        indices[i] = (int64_t)(i % COLUMNS) * (data[3] / 2 % 4);
    }
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) values[i] = 1.0 / (double)(i + 3);

    td_value inputs[INPUT_COUNT] = {
        [X] = matrix("x", TD_FLOAT64, x, ROWS, COLUMNS),
        [ROOTS] = list("roots", TD_INT32, roots, trees),
        [TARGETS] = list("targets", TD_INT32, targets, trees),
        [FEATURES] = list("features", TD_INT32, features, nodes),
        [THRESHOLDS] = list("thresholds", TD_FLOAT64, thresholds, nodes),
        [CHILDREN] = matrix("children", TD_INT32, children, nodes, 2),
        [FLAGS] = list("flags", TD_INT32, flags, nodes),
        [VALUES] = matrix("values", TD_FLOAT64, values, LEAF_ROWS, width),
        [BASE] = list("base", TD_FLOAT64, values, scores),
        [CATEGORIES] = matrix("categories", TD_INT32, categories, codes, 2),
        [INDICES] = matrix("indices", TD_INT64, indices, ROWS, COLUMNS),
    };
    size_t count = data[3] & 1 ? INPUT_COUNT : INDICES;
    td_memory *memory = &fuzz_service()->memory;
    td_arena arena = td_arena_make(memory, 16 << 20);
    td_values batch;
    td_status status = predict(inputs, count, &batch, &arena);
    if (status == TD_OK) compare_with_single_rows(inputs, count, batch, &arena);
    td_arena_release(&arena);
    if ((status != TD_OK && !td_is_refusal(status)) || atomic_load(&memory->in_use)) abort();
    return 0;
}
