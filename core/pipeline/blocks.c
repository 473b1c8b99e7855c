#include "core/pipeline/blocks.h"

#include "core/memory/spares.h"
#include "core/pipeline/passes/footprint.h"
#include "core/tensor/ragged.h"
#include "core/tensor/stitching.h"

enum { ELEMENTS_OF_TEXT = 8 }; /* a guess at the pieces that a string is cut into */

int64_t td_choose_block_rows(const td_pipeline *pipeline, const td_tensor *variables) {
    if (!pipeline->open_proof.covers_all_steps || !pipeline->variable_count || !variables->rank) return 0;
    int64_t records = td_row_count(variables);
    if (records < 2) return 0;
    double widest = 0;
    for (size_t i = 0; i < pipeline->variable_count; i++) {
        const td_tensor *variable = &variables[i];
        if (!variable->rank || td_row_count(variable) != records) return 0;
        double elements = (double)td_tensor_count(variable) * (variable->dtype == TD_STRING ? ELEMENTS_OF_TEXT : 1);
        if (elements > widest) widest = elements;
    }
    return td_block_rows(&pipeline->plan.footprint, records, widest / (double)records + 1);
}

typedef struct {
    td_runner runner;
    const td_pipeline *pipeline;
    const td_tensor *variables;
    td_sifter *sifter;  /* of the whole batch, or NULL */
    int64_t first, end; /* the block's records */

    td_arena aside;         /* for what lasts as long as a block does, though no step made it */
    td_stitched *outputs;   /* by position */
    uint64_t *block_misses; /* NULL if they are not wanted */
    bool has_outputs;       /* some block has had a good record */
} blocked_run;

static td_status allocate(blocked_run *run, bool counts_misses) {
    const td_pipeline *pipeline = run->pipeline;
    td_arena *arena = run->runner.arena;
    td_error *err = run->runner.err;
    TD_NEW(td_stitched, outputs, pipeline->plan.outputs.count, arena, err);
    for (size_t i = 0; i < pipeline->plan.outputs.count; i++) outputs[i].records = td_row_count(run->variables);
    TD_NEW(uint64_t, misses, pipeline->miss_counters.count, arena, err);
    run->outputs = outputs;
    run->block_misses = counts_misses ? misses : NULL;
    run->runner.first_block = arena->serial;
    run->runner.is_in_blocks = true;
    return TD_OK;
}

static td_status view_block(blocked_run *run) {
    for (size_t i = 0; i < run->pipeline->variable_count; i++) {
        run->runner.tensors[i] = run->variables[i];
        TD_TRY(td_view_rows(&run->runner.tensors[i], run->first, run->end, &run->aside, run->runner.err));
    }
    return TD_OK;
}

/* An output that is one of the variables is whole already. */
static bool is_computed(const blocked_run *run, size_t output) {
    return run->pipeline->plan.outputs.items[output].slot >= run->pipeline->variable_count;
}

static td_status keep_outputs(blocked_run *run, uint64_t *misses) {
    const td_runner *runner = &run->runner;
    td_values outputs = run->pipeline->plan.outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        if (!is_computed(run, i)) continue;
        const td_tensor *piece = &runner->tensors[outputs.items[i].slot];
        if (!td_stitch_fits(&run->outputs[i], piece, run->end - run->first))
            return td_fail(runner->err, TD_ERR_SHAPE, NULL, "an output's shape differs from block to block");
        TD_TRY(td_stitch(&run->outputs[i], piece, run->first, runner->arena, runner->err));
        td_holding_keep_text(&runner->holdings[outputs.items[i].slot]);
    }
    for (size_t i = 0; misses && i < run->pipeline->miss_counters.count; i++) misses[i] += run->block_misses[i];
    run->has_outputs = true;
    return TD_OK;
}

static td_status reject_in_batch(void *context, int64_t row) {
    const blocked_run *run = context;
    return run->sifter->reject(run->sifter->context, run->first + row);
}

static td_status sift_block(blocked_run *run, uint64_t *misses) {
    td_sifter sifter = {run->end - run->first, run->sifter->is_bad + run->first, reject_in_batch, run, &run->aside};
    td_status status = td_follow_plan(&run->runner, run->pipeline, &sifter, run->block_misses);
    if (status == TD_OK) return keep_outputs(run, misses);
    /* If all are bad, none is left to stand in for the others, and none needs an output. */
    return td_is_refusal(status) && !memchr(sifter.is_bad, false, (size_t)sifter.records) ? TD_OK : status;
}

static td_status run_block(blocked_run *run, uint64_t *misses) {
    TD_TRY(view_block(run));
    if (run->sifter) return sift_block(run, misses);
    TD_TRY(td_follow_plan(&run->runner, run->pipeline, NULL, run->block_misses));
    return keep_outputs(run, misses);
}

static void release_block(blocked_run *run) {
    td_arena_release(&run->aside);
    for (size_t slot = 0; slot < run->pipeline->slot_count; slot++)
        td_holding_release(&run->runner.holdings[slot], run->runner.arena);
}

static td_status run_blocks(blocked_run *run, int64_t block_rows, uint64_t *misses) {
    td_work *work = &run->runner.arena->work;
    const int64_t records = td_row_count(run->variables);
    for (run->first = 0; run->first < records; run->first = run->end) {
        run->end = records - run->first > block_rows ? run->first + block_rows : records;
        uint64_t charged = work->charged;
        TD_TRY(run_block(run, misses));
        release_block(run);
        /* So that a large job is deferred early. The first block has also paid for the outputs' memory. */
        if (run->first == block_rows)
            TD_TRY(td_work_foresee(work,
                                   td_size_mul(work->charged - charged, (uint64_t)((records - run->end) / block_rows)),
                                   run->runner.err));
    }
    return TD_OK;
}

static td_status finish_outputs(const blocked_run *run) {
    const td_runner *runner = &run->runner;
    td_values outputs = run->pipeline->plan.outputs;
    for (size_t i = 0; i < run->pipeline->variable_count; i++) runner->tensors[i] = run->variables[i];
    for (size_t i = 0; i < outputs.count; i++)
        if (is_computed(run, i))
            TD_TRY(td_stitch_finish(&run->outputs[i], &runner->tensors[outputs.items[i].slot], runner->arena,
                                    runner->err));
    return TD_OK;
}

/* Follows the refusal of a block. If the row that it names is refused alone too, that becomes the run's error. */
static bool fails_alone(blocked_run *run) {
    td_error *err = run->runner.err;
    if (err->row < 0 || err->row >= run->end - run->first) return false;
    run->first += err->row;
    run->end = run->first + 1;
    release_block(run);
    if (view_block(run) != TD_OK) return false;
    if (!td_is_refusal(td_follow_plan(&run->runner, run->pipeline, NULL, NULL))) return false;
    err->row = run->first;
    return true;
}

td_status td_run_in_blocks(const td_runner *runner, const td_pipeline *pipeline, const td_tensor *variables,
                           int64_t block_rows, td_sifter *sifter, uint64_t *misses, bool *is_settled) {
    blocked_run run = {*runner, pipeline, variables, sifter,
                       .aside = td_arena_make(runner->arena->memory, runner->arena->limit)};
    if (misses) memset(misses, 0, pipeline->miss_counters.count * sizeof *misses);
    td_spares spares;
    td_spares_start(&spares, runner->arena->memory, &runner->arena->used);
    td_status status = allocate(&run, misses);
    if (status == TD_OK) status = run_blocks(&run, block_rows, misses);
    if (status == TD_OK && run.has_outputs) status = finish_outputs(&run);
    if (td_is_refusal(status))
        *is_settled = !sifter && fails_alone(&run);
    else
        *is_settled = status == TD_OK ? run.has_outputs : status == TD_DEFERRED || status == TD_ERR_TIMEOUT;
    td_arena_release(&run.aside);
    td_spares_end(&spares);
    return status == TD_OK ? TD_OK : td_failure(runner->err);
}
