#include "core/rows/column.h"
#include "tests/support/engine.h"
#include "tests/support/testing.h"

#include <stdio.h>

static td_column start_column(test_engine *engine, const char *declaration) {
    char text[256];
    (void)snprintf(text, sizeof text, "{'format':1,'inputs':{'x':%s},'outputs':['x']}", declaration);
    td_column column;
    td_column_start(&column, load_pipeline(engine, text)->inputs, &engine->arena, &engine->err);
    return column;
}

/* A row of int64 that counts up from `first`. */
static td_status add_row(td_column *column, int64_t first, td_row_shape shape) {
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++) count *= (size_t)shape.extents[axis];
    int64_t *elements = td_column_add(column, count);
    for (size_t i = 0; i < count; i++) elements[i] = first + (int64_t)i;
    return td_column_end_row(column, &shape, NULL);
}

static void values_and_gaps_survive_growth(void **state) {
    enum { ROWS = 100000 };
    td_column column = start_column(*state, "{'dtype':'int64','shape':[-1],'default':-7}");
    for (int64_t row = 0; row < ROWS; row++)
        assert_int_equal(row % 3 ? add_row(&column, row, (td_row_shape){0}) : td_column_add_gaps(&column, 1, NULL),
                         TD_OK);
    td_tensor tensor;
    assert_int_equal(td_column_finish(&column, &tensor), TD_OK);
    assert_string_equal(td_shape_text(&tensor).text, "[100000]");
    for (int64_t row = 0; row < ROWS; row++) assert_int_equal(td_integer_at(&tensor, (size_t)row), row % 3 ? row : -7);
}

static void sequences_get_offsets_and_an_empty_one_hides_its_axes(void **state) {
    td_column column = start_column(*state, "{'dtype':'int64','ragged':true,'default':[[8,9]]}");
    assert_int_equal(add_row(&column, 0, (td_row_shape){1, {0}}), TD_OK);
    assert_int_equal(add_row(&column, 1, (td_row_shape){2, {2, 2}}), TD_OK);
    assert_int_equal(td_column_add_gaps(&column, 2, NULL), TD_OK);
    td_tensor tensor;
    assert_int_equal(td_column_finish(&column, &tensor), TD_OK);
    assert_string_equal(td_shape_text(&tensor).text, "[4,-1,2]");
    assert_memory_equal(tensor.offsets, ((int64_t[]){0, 0, 2, 3, 4}), 5 * sizeof(int64_t));
    assert_memory_equal(tensor.data, ((int64_t[]){1, 2, 3, 4, 8, 9, 8, 9}), 8 * sizeof(int64_t));
}

static void no_rows_have_the_declared_sizes(void **state) {
    td_column column = start_column(*state, "{'dtype':'int64','shape':[-1,3]}");
    td_tensor tensor;
    assert_int_equal(td_column_finish(&column, &tensor), TD_OK);
    assert_string_equal(td_shape_text(&tensor).text, "[0,3]");
    assert_non_null(tensor.data);
}

static void a_row_of_another_shape_is_refused(void **state) {
    static const struct {
        const char *declaration;
        td_row_shape first, second;
        const char *cause;
    } cases[] = {
        {"{'dtype':'int64','shape':[-1,2]}", {1, {2}}, {1, {3}}, "declares x as [-1,2]"},
        {"{'dtype':'int64','shape':[-1]}", {0}, {1, {2}}, "each row is a single value"},
        {"{'dtype':'int64'}", {1, {2}}, {1, {1}}, "does not declare it ragged"},
        {"{'dtype':'int64'}", {1, {0}}, {0}, "each row before it"},
        {"{'dtype':'int64'}", {0}, {1, {0}}, "each row before it"},
        {"{'dtype':'int64','ragged':true}", {1, {2}}, {0}, "must be sequences"},
        {"{'dtype':'int64','ragged':true}", {2, {1, 2}}, {2, {1, 3}}, "each row before it"},
    };
    test_engine *engine = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        td_column column = start_column(engine, cases[i].declaration);
        assert_int_equal(add_row(&column, 0, cases[i].first), TD_OK);
        assert_int_equal(add_row(&column, 0, cases[i].second), TD_ERR_SHAPE);
        if (!strstr(td_error_message(&engine->err).text, cases[i].cause))
            fail_msg("%s: %s", cases[i].declaration, td_error_message(&engine->err).text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_gaps_survive_growth),
        cmocka_unit_test(sequences_get_offsets_and_an_empty_one_hides_its_axes),
        cmocka_unit_test(no_rows_have_the_declared_sizes),
        cmocka_unit_test(a_row_of_another_shape_is_refused),
    };
    return cmocka_run_group_tests(tests, start_engine, stop_engine);
}
