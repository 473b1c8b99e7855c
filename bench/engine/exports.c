/* One operator, visible to ctypes. It is bound once and run many times, as in a stored pipeline. */
#include "core/kernels/isa.h"
#include "core/op/sizes.h"
#include "core/ops/registry.h"
#include "core/pipeline/bind/step.h"

enum { MAX_INPUTS = 4, MAX_ARGS = 4, MAX_RANK = 2 };

/* As library.py lays it out. */
typedef struct {
    const char *name; /* of an arg */
    const char *dtype;
    int64_t rank, shape[MAX_RANK], batch;
    const int64_t *offsets; /* NULL unless ragged */
    void *data;
} bench_tensor;

static td_memory memory;
static td_arena bound, running;
static td_error err;
static td_step step;
static td_tensor first_input;

static td_status value_of(td_value *value, const bench_tensor *given) {
    *value = (td_value){.tensor = {.rank = (int)given->rank,
                                   .shape = {given->shape[0], given->shape[1]},
                                   .ragged = given->offsets != NULL,
                                   .batch = given->batch,
                                   .offsets = given->offsets,
                                   .data = given->data}};
    if (given->name) value->name = td_str(given->name);
    return td_dtype_parse(td_str(given->dtype), NULL, &value->tensor.dtype, &err);
}

#pragma GCC visibility push(default)

/* False if the processor lacks the instruction set. */
bool bench_start(const char *isa) {
    td_memory_init(&memory, (size_t)1 << 30, (size_t)1 << 26);
    bound = running = td_arena_make(&memory, memory.limit);
    return td_isa_select(isa);
}

const char *bench_error(void) {
    return err.reason;
}

/* Binding sees only the type of the first input, and the others are constants. All data must outlive the runs. */
td_status bench_bind(const char *op, const bench_tensor *inputs, size_t input_count, const bench_tensor *args,
                     size_t arg_count) {
    static td_value input_values[MAX_INPUTS], arg_values[MAX_ARGS];
    static td_given_input given_inputs[MAX_INPUTS];
    int position = td_op_position(td_str(op));
    if (position < 0 || input_count > MAX_INPUTS || arg_count > MAX_ARGS)
        return td_fail(&err, TD_ERR_ARG, NULL, "no such call of %s", op);

    for (size_t i = 0; i < input_count; i++) {
        TD_TRY(value_of(&input_values[i], &inputs[i]));
        given_inputs[i] = (td_given_input){.value = &input_values[i], .place = &input_values[i].place};
    }
    for (size_t i = 0; i < arg_count; i++) TD_TRY(value_of(&arg_values[i], &args[i]));
    first_input = input_values[0].tensor;
    input_values[0].tensor = td_type_of(&first_input);

    td_arena_release(&bound);
    bound = td_arena_make(&memory, memory.limit);
    td_given given = {given_inputs, input_count, {arg_values, arg_count}, 1, NULL};
    return td_step_bind(&step, td_ops[position], &given, &bound, &err);
}

/* The result lasts until the next run. */
td_status bench_run(bench_tensor *result) {
    td_tensor out[TD_MAX_OUTPUTS];
    uint64_t misses;
    td_arena_release(&running);
    running = td_arena_make(&memory, memory.limit);
    TD_TRY(td_step_call(&step, &first_input, out, &misses, &running, &err));
    *result = (bench_tensor){.dtype = td_dtype_name(out->dtype),
                             .rank = out->rank,
                             .shape = {out->shape[0], out->shape[1]},
                             .batch = out->batch,
                             .offsets = out->ragged ? out->offsets : NULL,
                             .data = out->data};
    return TD_OK;
}

#pragma GCC visibility pop
