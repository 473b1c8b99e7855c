#include "core/pipeline/passes/footprint.h"

#include "core/ops/registry.h"

#include <math.h>

enum {
    STEP_BYTES = 32 << 10,    /* that a step should write for each call, to hide what the call costs */
    CONSTANT_USES = 8,        /* bytes written for each byte of a constant, which a call may have to fetch or pack */
    CACHED_BYTES = 1 << 20,   /* a batch whose values fit in this gains nothing from blocks */
    LAST_CACHE = 16 << 20,    /* one that fits in this gains little, so the case for blocks must be a clear one */
    LARGE_BLOCK = 8 << 20,    /* no block takes more in order to make its calls fewer */
    LARGEST_BLOCK = 32 << 20, /* or in order to fill a group, unless a single row does */
    ROW_GROUP = 128,          /* TreeEnsemble scans so many rows at a time, and MatMul's tiles need dozens */
    GUESSED_ROWS = 1024,      /* at least, if sizes are open: the guess at those tends to be too high */
    TEXT_BYTES = 16,          /* a guess, for each string */
};

static void add(td_record_bytes *sum, td_record_bytes bytes, double times) {
    sum->fixed += bytes.fixed * times;
    sum->open += bytes.open * times;
}

/* One unknown size is the batch's. Any other depends on the request. */
static td_record_bytes bytes_of(const td_tensor *type, td_dtype dtype) {
    double bytes = (double)td_dtype_size(dtype) + (dtype == TD_STRING ? TEXT_BYTES : 0);
    int unknown = 0;
    for (int axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] < 0)
            unknown++;
        else
            bytes *= (double)type->shape[axis];
    if (type->ragged || type->rank == TD_UNKNOWN_RANK || unknown > 1) return (td_record_bytes){.open = bytes};
    return (td_record_bytes){.fixed = unknown ? bytes : 0};
}

typedef struct {
    td_dtype dtype;        /* as the plan has it */
    td_record_bytes bytes; /* while it lives */
} slot_size;

static bool writes_its_outputs(const td_action *action, const slot_size *slots) {
    const td_step *step = action->step;
    const td_op *op = step->call.op;
    if (action->join_slot) return action->join_slot == step->first_slot; /* the join counts once, for its Concat */
    if (op == &td_op_cast) return !td_step_reads_slot(step, 0) || slots[step->slots[0]].dtype != action->dtype;
    return op != &td_op_identity && op != &td_op_reshape && op != &td_op_squeeze && op != &td_op_unsqueeze;
}

static void note_inputs(td_footprint *footprint, const td_step *step, slot_size *slots) {
    for (size_t i = 0; i < step->call.input_count; i++) {
        const td_tensor *input = step->call.in[i];
        if (!input) continue;
        if (!td_is_type(input))
            footprint->constant_bytes += (double)td_tensor_bytes(input);
        else if (!slots[step->slots[i]].bytes.fixed && !slots[step->slots[i]].bytes.open)
            slots[step->slots[i]].dtype = input->dtype; /* a variable, which takes none of the run's memory */
    }
}

static void end_lifetime(const td_plan *plan, size_t action, size_t slot, slot_size *slots, td_record_bytes *live) {
    if (plan->last_use[slot] != action) return;
    add(live, slots[slot].bytes, -1);
    slots[slot].bytes = (td_record_bytes){0};
}

td_status td_find_footprint(td_plan *plan, td_arena *arena, td_error *err) {
    TD_NEW(slot_size, slots, plan->slot_count, arena, err);
    td_footprint *footprint = &plan->footprint;
    td_record_bytes live = {0};
    for (size_t i = 0; i < plan->action_count; i++) {
        const td_action *action = &plan->actions[i];
        const td_step *step = action->step;
        note_inputs(footprint, step, slots);
        for (size_t output = 0; output < step->call.output_count; output++) {
            slot_size *slot = &slots[step->first_slot + output];
            slot->dtype = output == 0 ? action->dtype : step->call.out[output].dtype;
            slot->bytes = bytes_of(&step->call.out[output], slot->dtype);
            add(&live, slot->bytes, 1);
            if (writes_its_outputs(action, slots)) add(&footprint->written, slot->bytes, 1);
        }
        footprint->peak =
            (td_record_bytes){fmax(footprint->peak.fixed, live.fixed), fmax(footprint->peak.open, live.open)};
        for (size_t input = 0; input < step->call.input_count; input++)
            if (td_step_reads_slot(step, input)) end_lifetime(plan, i, step->slots[input], slots, &live);
        for (size_t output = 0; output < step->call.output_count; output++)
            end_lifetime(plan, i, step->first_slot + output, slots, &live);
    }
    for (size_t i = 0; i < plan->outputs.count; i++)
        add(&footprint->outputs, slots[plan->outputs.items[i].slot].bytes, 1);
    footprint->calls = plan->action_count;
    return TD_OK;
}

static double bytes_with(td_record_bytes bytes, double elements) {
    return bytes.fixed + bytes.open * elements;
}

int64_t td_block_rows(const td_footprint *footprint, int64_t records, double elements) {
    double peak = bytes_with(footprint->peak, elements), written = bytes_with(footprint->written, elements);
    if (peak * (double)records <= CACHED_BYTES) return 0;
    /* Blocks cost a copy of the outputs, which only intermediates that outweigh them repay. */
    double margin = peak * (double)records <= LAST_CACHE ? 16 : 2;
    if (written <= margin * bytes_with(footprint->outputs, elements)) return 0;

    double wanted = ((double)footprint->calls * STEP_BYTES + footprint->constant_bytes * CONSTANT_USES) / written;
    if (footprint->written.open > 0) wanted = fmax(wanted, GUESSED_ROWS);
    int64_t rows = (int64_t)fmax(1, round(fmin(wanted, LARGE_BLOCK / peak) / ROW_GROUP)) * ROW_GROUP;
    if ((double)rows * peak > LARGEST_BLOCK) rows = (int64_t)ceil(LARGEST_BLOCK / peak);
    return (double)rows * margin <= (double)records ? rows : 0;
}
