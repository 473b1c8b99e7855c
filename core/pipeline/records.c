#include "core/pipeline/records.h"

#include <inttypes.h>

td_status td_prover_start(td_prover *prover, const td_open_proof *open, size_t variable_count, size_t slot_count,
                          int64_t records, td_arena *arena, td_error *err) {
    TD_NEW(td_spread, spreads, slot_count + open->most_inputs, arena, err);
    TD_NEW(const td_tensor *, inputs, open->most_inputs, arena, err);
    if (open->spreads) memcpy(spreads, open->spreads, slot_count * sizeof *spreads);
    for (size_t slot = 0; slot < variable_count; slot++) spreads[slot] = TD_ROW_FOR_EACH_RECORD;
    *prover = (td_prover){spreads, spreads + slot_count, inputs, records, .arena = arena, .err = err};
    return TD_OK;
}

td_status td_prover_step(td_prover *prover, const td_step *step, td_tensor *tensors) {
    td_call call = step->call;
    call.in = prover->inputs;
    call.arena = prover->arena;
    call.err = prover->err;
    if (tensors) call.out = &tensors[step->first_slot];
    for (size_t i = 0; i < call.input_count; i++) {
        bool varies = td_step_reads_slot(step, i);
        prover->inputs[i] = varies && tensors ? &tensors[step->slots[i]] : step->call.in[i];
        prover->of_inputs[i] = varies ? prover->spreads[step->slots[i]] : (td_spread){TD_SAME_FOR_ALL};
    }
    td_track track = {.call = &call, .in = prover->of_inputs, .records = prover->records};
    TD_TRY(td_track_step(&track));
    prover->needs_run |= track.needs_run;
    for (size_t i = 0; i < call.output_count; i++) prover->spreads[step->first_slot + i] = track.out;
    return TD_OK;
}

bool td_has_row_for_each_record(td_spread spread) {
    td_shares shares = spread.shares;
    return spread.kind == TD_BY_RECORD && spread.at == 0 && shares.rounds == 1 && !shares.starts && shares.each == 1;
}

static td_phrase fault_of(td_spread spread, const td_tensor *type) {
    if (spread.kind == TD_BY_RECORD)
        return td_phrase_of("has %s",
                            spread.at ? "the records on another axis than 0" : "another number of rows for some");
    if (type->rank == 0) return td_phrase_of("is a single value");
    int64_t rows = td_row_count(type);
    if (rows < 0) return td_phrase_of("has rows that do not come from the records");
    return td_phrase_of("always has %" PRId64 " row%s", rows, rows == 1 ? "" : "s");
}

td_status td_prover_finish(td_prover *prover, td_values outputs) {
    for (size_t i = 0; i < outputs.count; i++) {
        const td_value *output = &outputs.items[i];
        td_spread spread = prover->spreads[output->slot];
        if (spread.kind != TD_UNDECIDED && !td_has_row_for_each_record(spread))
            return td_fail(prover->err, TD_ERR_SHAPE, &output->place,
                           "output %s needs a row for each record, but %s; keep the records on axis 0, or remove "
                           "\"row_wise\"",
                           td_quote(output->name).text, fault_of(spread, &output->tensor).text);
    }
    return TD_OK;
}

static td_status survey_steps(td_open_proof *open, td_steps steps, size_t slot_count, td_values outputs,
                              td_arena *arena, td_error *err) {
    TD_NEW(bool, is_read, slot_count, arena, err);
    TD_NEW(bool, reaches_output, steps.count, arena, err);
    *open = (td_open_proof){reaches_output};
    for (size_t i = 0; i < outputs.count; i++) is_read[outputs.items[i].slot] = true;
    for (size_t i = steps.count; i-- > 0;) {
        const td_step *step = &steps.items[i];
        for (size_t output = 0; output < step->call.output_count; output++)
            reaches_output[i] |= is_read[step->first_slot + output];
        if (step->call.input_count > open->most_inputs) open->most_inputs = step->call.input_count;
        if (!reaches_output[i]) continue;
        for (size_t input = 0; input < step->call.input_count; input++)
            if (td_step_reads_slot(step, input)) is_read[step->slots[input]] = true;
    }
    return TD_OK;
}

/* A step that reaches no output may mix records, but it helps the search for bad ones to know if it does not.
 * Says whether it surely does not. */
static bool follow_without_proof(td_prover prover, const td_step *step) {
    prover.err = &(td_error){0};
    prover.needs_run = false;
    if (td_prover_step(&prover, step, NULL) == TD_OK && !prover.needs_run) return true;
    for (size_t i = 0; i < step->call.output_count; i++)
        prover.spreads[step->first_slot + i] = (td_spread){TD_UNDECIDED};
    return false;
}

td_status td_prove_row_wise(td_open_proof *open, td_steps steps, size_t variable_count, size_t slot_count,
                            td_values outputs, td_arena *arena, td_error *err) {
    td_prover prover;
    TD_TRY(survey_steps(open, steps, slot_count, outputs, arena, err));
    TD_TRY(td_prover_start(&prover, open, variable_count, slot_count, TD_UNKNOWN_SIZE, arena, err));
    open->covers_all_steps = true;
    for (size_t i = 0; i < steps.count; i++)
        if (!open->reaches_output[i])
            open->covers_all_steps &= follow_without_proof(prover, &steps.items[i]);
        else if (td_prover_step(&prover, &steps.items[i], NULL) != TD_OK)
            return td_error_in_step(err, i, steps.items[i].call.op->name);
    open->spreads = prover.spreads;
    if (!prover.needs_run) open->reaches_output = NULL;
    return td_prover_finish(&prover, outputs);
}
