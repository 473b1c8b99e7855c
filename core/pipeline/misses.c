#include "core/pipeline/misses.h"

#include "core/memory/buffer.h"
#include "core/ops/categorical/lookup.h"

static td_origin origin_of_keys(const td_origin *origins, const td_step *step) {
    if (step->call.op != &td_op_lookup) return (td_origin){origins[step->first_slot].input};
    td_origin keys = td_origin_of_input(origins, step, 0);
    return step->call.index ? keys : (td_origin){keys.input};
}

/* Finds the counter among its step's, which are the last in `items`, or adds it. */
static td_status counter_for(td_buffer *items, td_step_counters *own, td_miss_counter wanted, size_t *number,
                             td_arena *arena, td_error *err) {
    if (wanted.input < 0) wanted.input = TD_FROM_SEVERAL_INPUTS;
    for (*number = own->first; *number < own->first + own->count; ++*number)
        if (((const td_miss_counter *)items->bytes)[*number].input == wanted.input) return TD_OK;
    own->count++;
    return td_buffer_append(items, &wanted, sizeof wanted, arena, err);
}

static td_status add_step(td_buffer *items, td_step_counters *own, size_t step, td_origin keys, td_arena *arena,
                          td_error *err) {
    *own = (td_step_counters){.first = items->size / sizeof(td_miss_counter)};
    if (!keys.columns) return counter_for(items, own, (td_miss_counter){step, keys.input}, &(size_t){0}, arena, err);
    TD_NEW(size_t, of_column, keys.width, arena, err);
    own->of_column = of_column;
    own->width = keys.width;
    for (size_t i = 0; i < keys.width; i++)
        TD_TRY(counter_for(items, own, (td_miss_counter){step, keys.columns[i]}, &of_column[i], arena, err));
    return TD_OK;
}

td_status td_miss_counters_make(td_miss_counters *counters, td_steps steps, const td_origin *origins, td_arena *arena,
                                td_error *err) {
    TD_NEW(td_step_counters, by_step, steps.count, arena, err);
    td_buffer items = {0};
    for (size_t i = 0; i < steps.count; i++)
        if (td_op_has_index(steps.items[i].call.op))
            TD_TRY(add_step(&items, &by_step[i], i, origin_of_keys(origins, &steps.items[i]), arena, err));
    *counters = (td_miss_counters){(const td_miss_counter *)items.bytes, items.size / sizeof(td_miss_counter), by_step};
    return TD_OK;
}

void td_count_misses(const td_step_counters *own, const td_step *step, const td_tensor *tensors, uint64_t missed,
                     uint64_t *counts) {
    if (own->count == 1) counts[own->first] = missed;
    if (own->count <= 1) return;
    memset(counts + own->first, 0, own->count * sizeof *counts);
    if (missed)
        td_lookup_count_by_column(&step->call, &tensors[step->slots[0]], tensors[step->first_slot].data, own->of_column,
                                  own->width, counts);
}
