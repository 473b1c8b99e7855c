#define TD_WITH_AVX512
#include "core/stored/range.h"

#include "core/kernels/isa.h"

enum { LOW, HIGH };
enum { MOST_EXEMPT = 16, BLOCK = 1 << 20 }; /* a block's count has 32 bits, so that vectors hold more of them */

typedef uint32_t counter(const void *data, size_t count, const void *given);

/* NaN is neither below nor above. */
#define DEFINE_OUTSIDE(function, isa, name)                                                                            \
    TD_TARGET(isa) static uint32_t function(const void *data, size_t count, const void *given) {                       \
        const td_stored_##name *x = data, *bounds = given;                                                             \
        td_value_##name low = td_load_##name(bounds[LOW]), high = td_load_##name(bounds[HIGH]);                        \
        uint32_t found = 0;                                                                                            \
        for (size_t i = 0; i < count; i++) found += (int)(td_load_##name(x[i]) < low) | (td_load_##name(x[i]) > high); \
        return found;                                                                                                  \
    }
#define DEFINE_EQUAL(function, isa, name)                                                                              \
    TD_TARGET(isa) static uint32_t function(const void *data, size_t count, const void *given) {                       \
        const td_stored_##name *x = data;                                                                              \
        td_value_##name value = td_load_##name(*(const td_stored_##name *)given);                                      \
        uint32_t found = 0;                                                                                            \
        for (size_t i = 0; i < count; i++) found += td_load_##name(x[i]) == value;                                     \
        return found;                                                                                                  \
    }
#define DEFINE_COUNTERS(name, ...)                                                                                     \
    TD_FOR_EACH_ISA(DEFINE_OUTSIDE, outside_##name, name) TD_FOR_EACH_ISA(DEFINE_EQUAL, equal_##name, name)
TD_FOR_NUMBERS(DEFINE_COUNTERS, )

typedef counter *const counter_table[TD_DTYPE_COUNT][TD_ISA_COUNT];
static counter_table outside = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, outside)};
static counter_table equal = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, equal)};

static uint32_t count_with(counter_table table, td_dtype dtype, const void *data, size_t count, const void *given) {
    return table[dtype][td_isa_selected()](data, count, given);
}

static const void *element_at(const td_tensor *tensor, size_t i) {
    return (const char *)tensor->data + i * td_dtype_size(tensor->dtype);
}

uint64_t td_count_out_of_range(const td_range *range, const td_tensor *input) {
    uint64_t total = 0;
    for (size_t first = 0, end = td_tensor_count(input); first < end; first += BLOCK) {
        const void *block = element_at(input, first);
        size_t count = end - first < BLOCK ? end - first : BLOCK;
        uint32_t found = count_with(outside, input->dtype, block, count, range->bounds);
        for (size_t i = 0; found && i < td_tensor_count(&range->exempt); i++)
            found -= count_with(equal, input->dtype, block, count, element_at(&range->exempt, i));
        total += found;
    }
    return total;
}

static td_status read_bounds(td_range *range, td_dtype dtype, const td_place *place, td_arena *arena, td_error *err) {
    td_json json = td_json_open(range->written, arena, err);
    td_value value = {0};
    TD_TRY(td_json_read_value(&json, place, &value));
    TD_TRY(td_value_declare(&value, dtype, arena, err));
    const td_tensor *pair = &value.tensor;
    range->bounds = pair->data;
    bool is_pair = !pair->ragged && pair->rank == 1 && pair->shape[0] == 2;
    if (is_pair && td_dtype_in(dtype, TD_FLOATS)) is_pair = td_float_at(pair, LOW) <= td_float_at(pair, HIGH);
    if (is_pair && !count_with(outside, dtype, pair->data, 2, pair->data)) return TD_OK;
    return td_fail(err, TD_ERR_ARG, place, TD_PLAIN " must be [low,high]: two numbers, the lower one first",
                   td_place_text(place).text);
}

static td_status exempt(td_range *range, const td_tensor *values, const td_place *place, td_error *err) {
    td_tensor *known = &range->exempt;
    for (size_t i = 0, count = td_tensor_count(values); i < count; i++) {
        const void *value = element_at(values, i);
        size_t so_far = td_tensor_count(known), size = td_dtype_size(known->dtype);
        if (!count_with(outside, known->dtype, value, 1, range->bounds)) continue;
        if (count_with(equal, known->dtype, known->data, so_far, value)) continue;
        if (so_far == MOST_EXEMPT)
            return td_fail(err, TD_ERR_ARG, place, TD_PLAIN " leaves out over %d different values of the default",
                           td_place_text(place).text, MOST_EXEMPT);
        memcpy((char *)known->data + so_far * size, value, size);
        known->shape[0]++;
    }
    return TD_OK;
}

td_status td_range_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err) {
    td_range *range = &declaration->range;
    td_dtype dtype = declaration->type.dtype;
    if (!td_dtype_in(dtype, TD_NUMBERS))
        return td_fail(err, TD_ERR_DTYPE, place, TD_PLAIN " is for numbers and times, not for " TD_PLAIN,
                       td_place_text(place).text, td_dtype_name(dtype));
    TD_TRY(read_bounds(range, dtype, place, arena, err));
    TD_NEW(uint64_t, room, MOST_EXEMPT, arena, err);
    range->exempt = (td_tensor){.dtype = dtype, .rank = 1, .data = room};
    td_tensor not_a_time = {.dtype = TD_INT64, .data = &(int64_t){INT64_MIN}};
    if (declaration->unit) TD_TRY(exempt(range, &not_a_time, place, err));
    if (declaration->item_fallback.given) TD_TRY(exempt(range, &declaration->item_fallback.tensor, place, err));
    return declaration->fallback.given ? exempt(range, &declaration->fallback.tensor, place, err) : TD_OK;
}
