/* One operator on a vector, visible to ctypes. It is bound once and run many times, as in a stored pipeline. */
#include "core/bind/step.h"
#include "core/op/registry.h"

enum { MAX_ARGS = 2 };

static td_memory memory;
static td_arena bound, running;
static td_error err;
static td_step step;

static td_status vector_of(td_tensor *vector, const char *dtype, void *data, size_t count) {
    *vector = (td_tensor){.rank = 1, .shape = {(int64_t)count}, .data = data};
    return td_dtype_parse(td_str(dtype), NULL, &vector->dtype, &err);
}

#pragma GCC visibility push(default)

void bench_start(void) {
    td_memory_init(&memory, (size_t)1 << 30, (size_t)1 << 26);
    bound = running = td_arena_make(&memory, memory.limit);
}

const char *bench_error(void) {
    return err.message;
}

/* `table`, unless NULL, is the second input. It and the args, which are integers, must outlive the runs. */
td_status bench_bind(const char *op, const char *dtype, void *table, size_t table_count, const char **arg_names,
                     const int64_t *arg_values, size_t arg_count) {
    static td_value x, constant, args[MAX_ARGS];
    static const td_given_input inputs[] = {{.value = &x, .place = &x.place},
                                            {.value = &constant, .place = &constant.place}};
    int position = td_op_position(td_str(op));
    if (position < 0 || arg_count > MAX_ARGS) return td_fail(&err, TD_ERR_ARG, NULL, "no such call of %s", op);

    x = constant = (td_value){0};
    TD_TRY(vector_of(&x.tensor, dtype, NULL, 0));
    TD_TRY(vector_of(&constant.tensor, dtype, table, table_count));
    for (size_t i = 0; i < arg_count; i++)
        args[i] =
            (td_value){.name = td_str(arg_names[i]), .tensor = {.dtype = TD_INT64, .data = (void *)&arg_values[i]}};
    td_arena_release(&bound);
    bound = td_arena_make(&memory, memory.limit);
    td_given given = {inputs, table ? 2 : 1, {args, arg_count}, 1, NULL};
    return td_step_bind(&step, td_ops[position], &given, &bound, &err);
}

/* The result lasts until the next run. */
td_status bench_run(void *keys, size_t count, void **result) {
    td_tensor x = {.dtype = step.call.in[0]->dtype, .rank = 1, .shape = {(int64_t)count}, .data = keys};
    td_tensor out[TD_MAX_OUTPUTS];
    uint64_t misses;
    td_arena_release(&running);
    running = td_arena_make(&memory, memory.limit);
    TD_TRY(td_step_call(&step, &x, out, &misses, &running, &err));
    *result = out[0].data;
    return TD_OK;
}

#pragma GCC visibility pop
