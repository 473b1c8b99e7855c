#include "core/pipeline/sifting.h"

#include "core/ops/categorical/lookup.h"
#include "core/tensor/flagged_rows.h"
#include "core/tensor/ragged.h"

enum { FEWEST_ROWS = 16 };

typedef struct {
    td_sifter *sifter;
    const td_runner *runner;
    const td_action *action;
    const td_tensor *inputs; /* of the step, with all their rows */
} sifted_step;

static bool has_records(const sifted_step *s, size_t input) {
    const td_step *step = s->action->step;
    return td_step_reads_slot(step, input) && td_has_row_for_each_record(s->sifter->spreads[step->slots[input]]);
}

static bool sees_whole_records(const sifted_step *s) {
    const td_step *step = s->action->step;
    for (size_t i = 0; i < step->call.input_count; i++) {
        if (!td_step_reads_slot(step, i) || s->sifter->spreads[step->slots[i]].kind == TD_SAME_FOR_ALL) continue;
        if (!has_records(s, i) || !s->inputs[i].rank || td_row_count(&s->inputs[i]) != s->sifter->records) return false;
    }
    return true;
}

static td_tensor *slot_of(const sifted_step *s, size_t input) {
    return &s->runner->tensors[s->action->step->slots[input]];
}

static td_status note_inputs(sifted_step *s) {
    const td_step *step = s->action->step;
    TD_NEW(td_tensor, inputs, step->call.input_count, s->sifter->lasting, s->runner->err);
    for (size_t i = 0; i < step->call.input_count; i++)
        if (td_step_reads_slot(step, i)) inputs[i] = *slot_of(s, i);
    s->inputs = inputs;
    return TD_OK;
}

static void restore_inputs(const sifted_step *s) {
    for (size_t i = 0; i < s->action->step->call.input_count; i++)
        if (td_step_reads_slot(s->action->step, i)) *slot_of(s, i) = s->inputs[i];
}

static td_status call_alone(const sifted_step *s, td_tensor *results, uint64_t *misses) {
    return td_step_call(s->action->step, s->runner->tensors, results, misses, s->runner->arena, s->runner->err);
}

/* Runs the step on some records, and keeps nothing. An error's row and element are those of the whole batch. */
static td_status attempt(const sifted_step *s, int64_t first, int64_t end) {
    td_arena *arena = s->runner->arena;
    td_error *err = s->runner->err;
    const td_arena before = *arena;
    td_tensor unused[TD_MAX_OUTPUTS];
    td_status status = TD_OK;
    for (size_t i = 0; status == TD_OK && i < s->action->step->call.input_count; i++) {
        if (!has_records(s, i)) continue;
        *slot_of(s, i) = s->inputs[i];
        status = td_view_rows(slot_of(s, i), first, end, arena, err);
    }
    if (status == TD_OK) status = call_alone(s, unused, &(uint64_t){0});
    restore_inputs(s);
    td_arena_free_since(arena, &before);
    if (!td_is_refusal(status)) return status;
    if (end - first == 1) err->row = 0;
    if (err->row >= 0) err->row += first;
    if (err->element.piece >= 0 && has_records(s, err->element.input)) {
        const td_tensor *whole = &s->inputs[err->element.input];
        err->element.index += (size_t)td_row_start(whole, first) * td_extent(whole, 1, whole->rank);
    }
    return status;
}

/* Whether the error's row is surely a record's, and the record alone would get the same words. */
static bool is_about_one_record(const sifted_step *s, const td_error *err) {
    if (err->element.piece >= 0) return has_records(s, err->element.input);
    for (size_t i = 0; i < s->action->step->call.input_count; i++)
        if (s->action->step->call.in[i] && !has_records(s, i)) return false;
    for (size_t i = 0; i < err->piece_count; i++)
        if (!err->pieces[i].is_plain) return false;
    return true;
}

static td_status reject_record(const sifted_step *s, int64_t row) {
    td_conceal_step_error(s->sifter->secrecy, s->action->step, s->runner->tensors, s->runner->err);
    td_error_in_step(s->runner->err, s->action->number, s->action->step->call.op->name);
    s->sifter->is_bad[row] = true;
    return s->sifter->reject(s->sifter->context, row);
}

/* Follows the refusal of the records [first, end), and gives TD_OK if it has found one that is bad. */
static td_status reject_suspect(const sifted_step *s, int64_t first, int64_t end, int64_t *row) {
    td_error *err = s->runner->err;
    td_status refusal = td_failure(err);
    *row = err->row;
    if (*row < first || *row >= end) return refusal;
    if (s->sifter->is_bad[*row]) return TD_OK;
    if (end - first > 1 && !is_about_one_record(s, err)) {
        td_status alone = attempt(s, *row, *row + 1);
        if (!td_is_refusal(alone)) return alone == TD_OK ? refusal : alone;
    }
    return reject_record(s, *row);
}

/* Follows the refusal of all the records. It supposes that those before a bad one are good, which the step's next run
 * will show. A refused attempt may have worked on all its rows, so it takes a share of those that were just good. */
static td_status sweep(const sifted_step *s) {
    const int64_t count = s->sifter->records;
    int64_t last_bad;
    TD_TRY(reject_suspect(s, 0, count, &last_bad));
    for (int64_t first = last_bad + 1, end; first < count; first = end) {
        end = first + (first - last_bad) / 4 + FEWEST_ROWS;
        if (end > count) end = count;
        td_status status = attempt(s, first, end);
        if (status == TD_OK) continue;
        if (!td_is_refusal(status)) return status;
        TD_TRY(reject_suspect(s, first, end, &last_bad));
        end = last_bad + 1;
    }
    return TD_OK;
}

static uint64_t bytes_of_records(const sifted_step *s, int64_t first, int64_t end) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < s->action->step->call.input_count; i++) {
        if (!has_records(s, i)) continue;
        td_tensor rows = s->inputs[i];
        rows.data = (char *)rows.data + (size_t)td_row_start(&rows, first) * td_row_bytes(&rows);
        rows.shape[0] = td_row_start(&rows, end) - td_row_start(&rows, first);
        bytes += td_tensor_bytes(&rows) + (rows.dtype == TD_STRING ? td_text_bytes(&rows) : 0);
    }
    return bytes;
}

/* A good record so small that its copies at most double the step's inputs; or -1. */
static int64_t find_stand_in(const sifted_step *s) {
    const td_sifter *sifter = s->sifter;
    uint64_t bad = 0, whole = bytes_of_records(s, 0, sifter->records);
    for (int64_t row = 0; row < sifter->records; row++) bad += sifter->is_bad[row];
    for (int64_t row = 0; row < sifter->records; row++)
        if (!sifter->is_bad[row] && td_size_mul(bytes_of_records(s, row, row + 1), bad) <= whole) return row;
    return -1;
}

static td_status put_stand_in(const sifted_step *s, int64_t row) {
    for (size_t i = 0; i < s->action->step->call.input_count; i++) {
        if (!has_records(s, i)) continue;
        TD_TRY(td_arena_charge_bytes(s->runner->arena, td_tensor_bytes(&s->inputs[i]), s->runner->err));
        *slot_of(s, i) = s->inputs[i];
        TD_TRY(td_replace_rows(slot_of(s, i), s->sifter->is_bad, row, s->sifter->lasting, s->runner->err));
    }
    return TD_OK;
}

/* Keeps the inputs that the step has just read, since a later step may yet find some of their records bad. */
static td_status pin_inputs(sifted_step s) {
    td_sifter *sifter = s.sifter;
    const td_step *step = s.action->step;
    if (!sifter->is_pinned) {
        TD_NEW(bool, flags, sifter->slot_count, sifter->lasting, s.runner->err);
        sifter->is_pinned = flags;
    }
    for (size_t i = 0; i < step->call.input_count; i++)
        if (td_step_reads_slot(step, i)) sifter->is_pinned[step->slots[i]] = true;
    TD_TRY(note_inputs(&s));
    return td_buffer_append(&sifter->counted, &s, sizeof s, sifter->lasting, s.runner->err);
}

static td_status run_step(const sifted_step *s, uint64_t *misses) {
    const td_arena before = *s->runner->arena;
    td_status status = td_runner_step(s->runner, s->action, misses);
    if (td_is_refusal(status)) td_arena_free_since(s->runner->arena, &before);
    return status;
}

/* A marker that has refused may have left marks in its join. The one that opens the join makes a new one. */
static void wipe_marks(const sifted_step *s) {
    const td_action *marker = s->action;
    if (!marker->join_slot || marker->join.opens) return;
    const td_tensor *matrix = &s->runner->tensors[marker->join_slot];
    const size_t size = td_dtype_size(marker->dtype), width = (size_t)marker->step->call.out->shape[1];
    for (int64_t row = 0; matrix->data && row < matrix->shape[0]; row++)
        memset((char *)matrix->data + (size_t)(row * marker->join.width + marker->join.first_column) * size, 0,
               width * size);
}

/* Follows the step's refusal, and leaves the stand-in in its inputs. */
static td_status run_past_bad_records(sifted_step *s, uint64_t *misses) {
    td_status status = td_failure(s->runner->err);
    TD_TRY(note_inputs(s));
    /* The inputs of a join's Concat lie inside its output, and cannot be taken apart. */
    if (s->action->join.is_marked || !sees_whole_records(s)) return status;
    TD_TRY(sweep(s));
    int64_t stand_in = find_stand_in(s);
    if (stand_in < 0) return status;
    TD_TRY(put_stand_in(s, stand_in));
    wipe_marks(s);
    return run_step(s, misses);
}

static bool looks_up_records_strictly(const sifted_step *s) {
    const td_step *step = s->action->step;
    return td_is_strict_lookup(&step->call) && !step->needs_twin_check && has_records(s, 0) && slot_of(s, 0)->rank &&
           td_row_count(slot_of(s, 0)) == s->sifter->records;
}

/* The commonest refusal needs no search: one pass shows every unknown key, and the id 0 stands in for each. */
static td_status run_past_unknown_keys(const sifted_step *s) {
    td_step relaxed = *s->action->step;
    td_arg args[TD_LOOKUP_ARGS];
    td_lookup_relax(&relaxed.call, args);
    td_action action = *s->action;
    action.step = &relaxed;
    uint64_t unknown;
    TD_TRY(td_runner_step(s->runner, &action, &unknown));

    const td_tensor *keys = slot_of(s, 0), *in[] = {keys, relaxed.call.in[1]};
    td_call call = relaxed.call;
    call.in = in;
    call.err = s->runner->err;
    int64_t *ids = s->runner->tensors[relaxed.first_slot].data;
    for (size_t i = 0; unknown; i++, unknown--) {
        while (ids[i] >= 0) i++;
        ids[i] = 0;
        int64_t row = td_row_of(keys, i);
        if (s->sifter->is_bad[row]) continue;
        td_lookup_refuse_key(&call, i);
        TD_TRY(reject_record(s, row));
    }
    return TD_OK;
}

static td_status run_any_step(sifted_step *s, uint64_t *misses) {
    *misses = 0;
    if (looks_up_records_strictly(s)) return run_past_unknown_keys(s);
    td_status status = run_step(s, misses);
    return td_is_refusal(status) ? run_past_bad_records(s, misses) : status;
}

td_status td_sift_step(td_sifter *sifter, const td_runner *runner, const td_action *action, td_prover *prover,
                       uint64_t *misses) {
    sifted_step s = {sifter, runner, action};
    td_status status = run_any_step(&s, misses);
    if (status == TD_OK && prover) status = td_prover_step(prover, action->step, runner->tensors);
    if (status == TD_OK && *misses) status = pin_inputs(s);
    if (s.inputs) restore_inputs(&s);
    return status;
}

static td_status count_misses_of_bad_records(const sifted_step *s, const bool *is_good, uint64_t *misses) {
    if (!sees_whole_records(s))
        return td_fail(s->runner->err, TD_ERR_SHAPE, NULL, "a step's misses cannot be told apart by record");
    restore_inputs(s);
    for (size_t i = 0; i < s->action->step->call.input_count; i++) {
        if (!has_records(s, i)) continue;
        *slot_of(s, i) = s->inputs[i];
        TD_TRY(td_drop_rows(slot_of(s, i), is_good, s->runner->arena, s->runner->err));
    }
    return call_alone(s, &s->runner->tensors[s->action->step->first_slot], misses);
}

td_status td_sift_misses(td_sifter *sifter, const td_runner *runner, const td_miss_counters *counters,
                         uint64_t *misses) {
    if (!counters->count || !sifter->counted.size || !memchr(sifter->is_bad, true, (size_t)sifter->records))
        return TD_OK;
    TD_NEW(bool, is_good, (size_t)sifter->records, sifter->lasting, runner->err);
    for (int64_t row = 0; row < sifter->records; row++) is_good[row] = !sifter->is_bad[row];
    TD_NEW(uint64_t, of_bad, counters->count, sifter->lasting, runner->err);
    td_runner apart = *runner; /* so that the outputs' slots stay as they are */
    apart.tensors = td_arena_alloc(sifter->lasting, sifter->slot_count, sizeof *apart.tensors, runner->err);
    if (!apart.tensors) return td_failure(runner->err);
    for (size_t i = 0; i < sifter->counted.size / sizeof(sifted_step); i++) {
        sifted_step s = ((const sifted_step *)sifter->counted.bytes)[i];
        s.runner = &apart;
        const td_arena before = *runner->arena;
        const td_step_counters *own = &counters->steps[s.action->number];
        uint64_t missed = 0;
        TD_TRY(count_misses_of_bad_records(&s, is_good, &missed));
        td_count_misses(own, s.action->step, apart.tensors, missed, of_bad);
        td_arena_free_since(runner->arena, &before);
        for (size_t k = own->first; k < own->first + own->count; k++) misses[k] -= of_bad[k];
    }
    return TD_OK;
}
