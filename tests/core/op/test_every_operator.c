/* What every operator must do, checked from its descriptor alone. Each test is named "Operator: check". */
#include "api/oip/infer.h"
#include "core/base/names.h"
#include "core/kernels/pace.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/registry.h"
#include "core/tensor/ragged.h"
#include "tests/core/op/sample.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MEMORY = 1 << 30 };

static td_arena arena; /* of the run under test */

static void restart_arena(void) {
    td_arena_release(&arena);
    arena = td_arena_make(&memory, MEMORY);
}

/* The linker sends the library's polls and charges here; see tests/CMakeLists.txt. */
static size_t polls, charges;
static atomic_bool cancelled;
static bool cancel_at_poll;

/* A fresh page becomes resident when it is first written, which shows how far a run has got without any clock. */
static struct {
    bool on;
    size_t resident, longest_stride; /* bytes: at the last poll, and the most that came between two */
} watch;

static void watch_pages(void) {
    if (!watch.on) return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), resident = 0;
    for (td_block *block = arena.newest; block; block = block->older) {
        static unsigned char flags[MEMORY / 4096];
        assert_int_equal(mincore(block, block->mapped, flags), 0);
        for (size_t i = 0; i < block->mapped / page; i++) resident += (flags[i] & 1) * page;
    }
    if (resident > watch.resident + watch.longest_stride) watch.longest_stride = resident - watch.resident;
    watch.resident = resident;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
td_status __real_td_work_poll(td_work *work, td_error *error);
td_status __wrap_td_work_poll(td_work *work, td_error *error) {
    polls++;
    watch_pages();
    if (cancel_at_poll) cancelled = true;
    return __real_td_work_poll(work, error);
}

td_status __real_td_work_charge(td_work *work, uint64_t units, td_error *error);
td_status __wrap_td_work_charge(td_work *work, uint64_t units, td_error *error) {
    charges++;
    td_status status = __real_td_work_charge(work, units, error);
    if (work->unpolled == 0) watch_pages(); /* it polled */
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void assert_same_outputs(const td_op *op, td_values got, td_values wanted) {
    assert_int_equal(got.count, wanted.count);
    for (size_t i = 0; i < got.count; i++)
        if (!same_tensor(&got.items[i].tensor, &wanted.items[i].tensor))
            fail_msg("%s differs from that of a run alone", op->outputs[i].name);
}

/* Earlier steps make the inputs, so they are released once the operator has run. A later one overwrites all that is. */
static td_status run_as_step(const sample *s, td_values *outputs) {
    trial_pipeline trial = trial_start(&fixtures, s->input_count + 1);
    td_reference inputs[TRIAL_MAX_INPUTS] = {0};
    for (size_t i = 0; i < s->input_count; i++) {
        if (!s->inputs[i].data) continue;
        td_reference variable = trial_variable(&trial, &s->inputs[i]);
        inputs[i] = TRIAL_STEP(&trial, &trial_copy, variable);
    }
    const td_reference *names = trial_step(&trial, s->op, inputs, s->input_count, values_from_json(s->args, &fixtures));
    td_pipeline pipeline;
    TD_TRY(trial_compile(&trial, (td_references){names, td_op_output_count(s->op)}, &pipeline, &err));
    return td_pipeline_run(&pipeline, trial.tensors, outputs, NULL, &arena, &err);
}

/* What `infer` is told of an input.  */
typedef enum { KNOWS_VALUES, KNOWS_SIZES, KNOWS_ALL_BUT_BATCH, KNOWS_RANK, KNOWS_DTYPE, KNOWLEDGE_COUNT } knowledge;

static td_tensor as_known(const td_tensor *x, knowledge known) {
    if (known == KNOWS_VALUES) return *x;
    td_tensor type = td_type_of(x);
    if (known == KNOWS_SIZES) return type;
    if (known == KNOWS_RANK) td_forget_sizes(&type);
    if (known == KNOWS_DTYPE) type = td_type(x->dtype, TD_UNKNOWN_RANK, x->ragged);
    if (x->rank == 0) return type;
    type.shape[0] = TD_UNKNOWN_SIZE;
    type.batch = x->ragged ? TD_UNKNOWN_SIZE : 0;
    return type;
}

/* `chosen` has a bit for each input that is known so far; the others are constants. */
static td_status bind_knowing(const sample *s, knowledge known, unsigned chosen, td_step *step) {
    td_value *values = td_arena_zeroed(&arena, TRIAL_MAX_INPUTS, sizeof *values, &err);
    assert_non_null(values);
    size_t count = inputs_of(s, values).count;
    td_given_input named[TRIAL_MAX_INPUTS];
    for (size_t i = 0; i < count; i++) {
        if (chosen >> i & 1) values[i].tensor = as_known(&values[i].tensor, known);
        named[i] = (td_given_input){values[i].name, &values[i]};
    }
    td_given given = {named, count, values_from_json(s->args, &fixtures), td_op_output_count(s->op)};
    return td_step_bind(step, s->op, &given, &arena, &err);
}

/* A size below TD_UNKNOWN_SIZE has been computed from an unknown one. */
static bool open_sizes_hold(const td_tensor *type) {
    for (int axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] < TD_UNKNOWN_SIZE) return false;
    return !type->ragged || type->batch >= TD_UNKNOWN_SIZE;
}

static void assert_types(const td_step *step, td_values outputs) {
    for (size_t i = 0; i < outputs.count; i++) {
        const td_tensor *got = &outputs.items[i].tensor, *type = &step->call.out[i];
        const char *name = step->call.op->outputs[i].name;
        if (!td_is_type(type)) fail_msg("infer gave %s data", name);
        if (!td_has_type(got, type) || !open_sizes_hold(type))
            fail_msg("%s is %s %s, but infer said %s %s; see core/op/sizes.h", name, td_dtype_name(got->dtype),
                     td_shape_text(got).text, td_dtype_name(type->dtype), td_shape_text(type).text);
    }
}

static void assert_infer_agrees(const sample *s, td_values outputs) {
    for (knowledge known = KNOWS_VALUES; known < KNOWLEDGE_COUNT; known++)
        for (unsigned chosen = 0; chosen < 1U << s->input_count; chosen++) {
            if ((known == KNOWS_VALUES) != (chosen == 0)) continue;
            td_step step;
            must(bind_knowing(s, known, chosen, &step));
            assert_types(&step, outputs);
        }
}

static void assert_well_formed(const td_tensor *tensor) {
    assert_non_null(tensor->data);
    if (!tensor->ragged) return;
    assert_int_equal(tensor->offsets[0], 0);
    for (int64_t i = 0; i < tensor->batch; i++) assert_true(td_sequence_length(tensor, i) >= 0);
    assert_int_equal(tensor->offsets[tensor->batch], tensor->shape[0]);
}

/* Either it is refused both alone and as a step, or both give the same tensors, of the types that `infer` gave. The two
 * runs find different bytes in their memory, so an output that is not wholly written shows too. */
static td_status check_sample(const sample *s) {
    td_values alone, as_step;
    scribble_on_cache(&memory, 0);
    td_status status = run_alone(s, &alone, &fixtures);
    if (status != TD_OK && !td_is_refusal(status)) fail_msg("%s", td_error_message(&err).text);
    scribble_on_cache(&memory, 0x5A);
    restart_arena();
    if (status != TD_OK) {
        assert_true(td_is_refusal(run_as_step(s, &as_step)));
        return status;
    }
    must(run_as_step(s, &as_step));
    for (size_t i = 0; i < alone.count; i++) assert_well_formed(&alone.items[i].tensor);
    assert_same_outputs(s->op, as_step, alone);
    assert_infer_agrees(s, alone);
    return TD_OK;
}

/* An arg, or an input given as one, with such a name would be taken by the URL's reader or by /v2. */
static void assert_no_route_takes(const char *name) {
    static const char *const url_keys[] = {"op", "args", "layout", NULL};
    if (td_name_index(td_str(name), url_keys) >= 0 || td_is_protocol_parameter(td_str(name)))
        fail_msg("a route takes the name %s for itself", name);
}

static void descriptor_is_sound(void **state) {
    const td_op *op = *state;
    assert_true(op->summary && op->details && op->reference && op->example && op->run);
    if (op->rows.treatment == TD_ROWS_UNSAID) fail_msg("it must say how it treats rows; see td_row_treatment");
    assert_int_equal(op->rows.check != NULL, op->rows.treatment == TD_ROWS_CHECKED);
    assert_true(!op->marks || op->run_joined);
    assert_ptr_equal(td_ops[td_op_position(td_str(op->name))], op); /* no earlier name reads the same */
    assert_in_range(td_op_output_count(op), 1, TD_MAX_OUTPUTS);
    size_t input_count = td_op_input_count(op), indexed = 0;
    for (size_t i = 0; i < input_count; i++) {
        if (i > 0) assert_no_route_takes(op->inputs[i].name);
        if (op->inputs[i].flags & TD_IN_VARIADIC) assert_int_equal(input_count, 1);
        if (op->inputs[i].flags & TD_IN_INDEXED) indexed++;
    }
    assert_in_range(indexed, 0, 1); /* a call has one index */
    for (size_t i = 0; i < td_op_arg_count(op); i++) {
        assert_no_route_takes(op->args[i].name);
        for (size_t j = 0; j < input_count; j++) assert_string_not_equal(op->args[i].name, op->inputs[j].name);
    }
}

static void example_is_the_same_as_a_step(void **state) {
    sample s = example_of(*state);
    must(check_sample(&s));
}

static void large_outputs_outlive_their_step(void **state) {
    sample s = large_sample(*state);
    must(check_sample(&s));
}

static void empty_inputs_are_taken_as_it_says(void **state) {
    sample s = scaled(*state, 0);
    td_status status = check_sample(&s);
    if (s.op->refuses_empty)
        assert_int_not_equal(status, TD_OK);
    else
        must(status);
}

static void ragged_inputs_work_or_are_refused(void **state) {
    const sample dense = large_sample(*state);
    sample all = dense;
    for (size_t i = 0; i < dense.input_count; i++) {
        sample one = dense;
        if (!make_ragged(&one.inputs[i])) continue;
        td_status status = check_sample(&one);
        if (td_op_input(dense.op, i)->flags & TD_IN_RAGGED)
            all.inputs[i] = one.inputs[i];
        else
            assert_int_equal(status, TD_ERR_SHAPE);
    }
    check_sample(&all);
}

/* What the operator says of its outputs if the `chosen` inputs have a row for each record. False if it refuses. */
static bool track_sample(const sample *s, unsigned chosen, int64_t records, td_values outputs, td_spread *spread) {
    td_step step;
    must(bind_knowing(s, KNOWS_VALUES, 0, &step));
    td_spread in[TRIAL_MAX_INPUTS] = {0};
    for (size_t i = 0; i < s->input_count; i++)
        if (chosen >> i & 1) in[i] = TD_ROW_FOR_EACH_RECORD;
    for (size_t i = 0; i < outputs.count; i++) step.call.out[i] = outputs.items[i].tensor;
    td_track track = {&step.call, in, .records = records};
    td_status status = td_track_step(&track);
    if (status != TD_OK && !td_is_refusal(status)) must(status);
    assert_false(track.needs_run);
    *spread = track.out;
    return status == TD_OK;
}

static void assert_half_equals(sample s, unsigned chosen, td_values whole, td_spread spread, int64_t first,
                               int64_t end) {
    for (size_t i = 0; i < s.input_count; i++)
        if (chosen >> i & 1) must(td_view_rows(&s.inputs[i], first, end, &fixtures, &err));
    td_values half;
    must(run_alone(&s, &half, &fixtures));
    for (size_t i = 0; i < whole.count; i++) {
        td_tensor wanted = whole.items[i].tensor;
        if (spread.kind == TD_BY_RECORD)
            must(td_view_rows(&wanted, td_share_start(spread.shares, first), td_share_start(spread.shares, end),
                              &fixtures, &err));
        if (!same_tensor(&half.items[i].tensor, &wanted))
            fail_msg("%s of rows %d to %d differs from the whole batch's", s.op->outputs[i].name, (int)first, (int)end);
    }
}

/* The rows that the `chosen` inputs all have, or 0. */
static int64_t shared_rows(const sample *s, unsigned chosen) {
    int64_t rows = 0;
    for (size_t i = 0; i < s->input_count; i++) {
        const td_tensor *x = &s->inputs[i];
        if (!(chosen >> i & 1)) continue;
        if (!x->data || x->rank == 0 || (rows && td_row_count(x) != rows)) return 0;
        rows = td_row_count(x);
    }
    return rows;
}

/* Cuts the batch at every row. False if the operator refuses it, or does not claim to keep its rows on axis 0. */
static bool compare_halves(const sample *s, unsigned chosen) {
    int64_t records = shared_rows(s, chosen);
    td_values whole;
    td_spread spread;
    if (records < 2 || run_alone(s, &whole, &fixtures) != TD_OK) return false;
    if (!track_sample(s, chosen, records, whole, &spread)) return false;
    bool has_rows = spread.kind == TD_BY_RECORD && spread.at == 0 && spread.shares.rounds == 1;
    if (!has_rows && spread.kind != TD_SAME_FOR_ALL) return false;
    for (int64_t cut = 1; cut < records; cut++) {
        assert_half_equals(*s, chosen, whole, spread, 0, cut);
        assert_half_equals(*s, chosen, whole, spread, cut, records);
    }
    return true;
}

/* Any set of inputs may be the records, and the others constants. */
static void two_halves_equal_the_whole(void **state) {
    const sample example = row_wise_example_of(*state);
    size_t compared = 0;
    for (unsigned chosen = 1; chosen < 1U << example.input_count; chosen++) {
        sample longer = with_repeats(example, chosen, 3), ragged = longer;
        for (size_t i = 0; i < example.input_count; i++)
            if (chosen >> i & 1) make_ragged(&ragged.inputs[i]);
        compared += compare_halves(&example, chosen);
        compared += compare_halves(&longer, chosen);
        compared += compare_halves(&ragged, chosen);
    }
    if (example.op->rows.treatment == TD_ROWS_ACROSS)
        assert_int_equal(compared, 0);
    else if (compared == 0)
        fail_msg("its example never keeps rows apart; add one that does to sample.h");
}

/* Every allocation is charged as work. So an allowance of just what had been charged when one attempt failed makes the
 * next attempt fail one allocation, or one other charge, later. */
static void each_allocation_may_fail(void **state) {
    sample s = example_of(*state);
    td_values wanted, got;
    must(run_alone(&s, &wanted, &fixtures));
    for (uint64_t allowance = 0;; allowance = arena.work.charged) {
        restart_arena();
        arena.work.allowance = allowance;
        td_status status = run_alone(&s, &got, &arena);
        if (arena.work.charged <= allowance) {
            must(status);
            break;
        }
        assert_int_equal(status, TD_DEFERRED);
    }
    assert_same_outputs(s.op, got, wanted);
}

static td_status must_not_run(td_call *call) {
    return td_fail(call->err, TD_ERR_INTERNAL, NULL, "it ran");
}

/* What the descriptor says that reading the inputs costs. */
static uint64_t declared_work(const sample *s) {
    uint64_t work = 0, most = 0;
    for (size_t i = 0; i < s->input_count; i++) {
        const td_tensor *x = &s->inputs[i];
        if (!x->data || td_op_input(s->op, i)->flags & (TD_IN_TABLE | TD_IN_INDEXED)) continue;
        work += td_tensor_bytes(x) + td_text_bytes(x) * (1 + (uint64_t)s->op->text_cost);
        if (td_tensor_count(x) > most) most = td_tensor_count(x);
    }
    return work + most * s->op->cost;
}

static void large_run_is_charged_before_it_starts(void **state) {
    sample s = large_sample(*state);
    td_values outputs;
    must(run_alone(&s, &outputs, &arena));
    assert_true(arena.work.charged >= declared_work(&s));
    assert_true(arena.work.charged >= td_tensor_count(&outputs.items[0].tensor) * s.op->cost);

    td_op idle = *s.op;
    idle.run = must_not_run;
    s.op = &idle;
    restart_arena();
    arena.work.allowance = declared_work(&s);
    assert_int_equal(run_alone(&s, &outputs, &arena), TD_DEFERRED);
}

/* Runs the sample, and returns how often it could have been stopped. */
static size_t count_stops(const sample *s) {
    td_values outputs;
    td_value inputs[TRIAL_MAX_INPUTS];
    td_values args = values_from_json(s->args, &fixtures);
    restart_arena();
    polls = charges = 0;
    must(td_run_op(s->op, inputs_of(s, inputs), args, &outputs, &arena, &err));
    return polls + charges;
}

static void large_run_can_be_stopped(void **state) {
    const td_op *op = *state;
    sample small = scaled(op, 1), large = scaled(op, 4 * (int64_t)REPEATS);
    size_t small_stops = count_stops(&small), large_stops = count_stops(&large);
    if ((op->cost || op->text_cost) && large_stops <= small_stops)
        fail_msg("it declares that it is slower than a copy, but its loop never polls; see TD_FOR_TILES");
    if (arena.work.charged < 64 << 10) return; /* it only makes a view, or reads a shape */
    bool polls_in_its_loop = polls > 0;

    td_values outputs;
    restart_arena();
    arena.work.deadline_ns = 0;
    assert_int_equal(run_alone(&large, &outputs, &arena), TD_ERR_TIMEOUT);

    restart_arena();
    arena.work.cancelled = &cancelled;
    cancelled = !polls_in_its_loop;
    cancel_at_poll = true;
    assert_int_equal(run_alone(&large, &outputs, &arena), TD_ERR_TIMEOUT);
}

enum { SMALL_PIECE = 16 << 10, LONGEST_STRIDE = 640 << 10, WATCHED_BYTES = 3 * LONGEST_STRIDE };

/* Whatever an operator declares, it may not write much between two polls. */
static void polls_are_spread_through_a_large_run(void **state) {
    sample s = large_sample(*state);
    size_t bytes;
    assert_true(measure_outputs(&s, &bytes));
    if (bytes >= REPEATS && bytes < WATCHED_BYTES) s = scaled(*state, REPEATS * (int64_t)(WATCHED_BYTES / bytes + 1));
    td_value inputs[TRIAL_MAX_INPUTS];
    td_values outputs, args = values_from_json(s.args, &fixtures);
    td_memory_trim(&memory);
    td_piece_bytes = SMALL_PIECE;
    watch.on = true;
    watch.resident = watch.longest_stride = 0;
    must(td_run_op(s.op, inputs_of(&s, inputs), args, &outputs, &arena, &err));
    watch_pages();
    if (watch.longest_stride > LONGEST_STRIDE)
        fail_msg("it wrote %zu bytes with no poll; see TD_FOR_TILES and core/tensor/move.h", watch.longest_stride);
}

/* From less than an element to several rows. */
static void pieces_do_not_change_the_result(void **state) {
    sample s = scaled(*state, 37);
    td_values whole, in_pieces;
    must(run_alone(&s, &whole, &fixtures));
    for (td_piece_bytes = 1; td_piece_bytes < 1000; td_piece_bytes = td_piece_bytes * 2 + 1) {
        restart_arena();
        scribble_on_cache(&memory, 0x5A);
        must(run_alone(&s, &in_pieces, &arena));
        assert_same_outputs(s.op, in_pieces, whole);
    }
}

static size_t usual_piece_bytes;

static int start(void **state) {
    (void)state;
    td_memory_init(&memory, 4 * (size_t)MEMORY, MEMORY);
    fixtures = td_arena_make(&memory, MEMORY);
    arena = td_arena_make(&memory, MEMORY);
    cancel_at_poll = watch.on = false;
    td_piece_bytes = usual_piece_bytes;
    return 0;
}

static int finish(void **state) {
    (void)state;
    td_arena_release(&arena);
    td_arena_release(&fixtures);
    td_memory_trim(&memory);
    return memory.in_use == 0 ? 0 : -1;
}

#define CHECK(name) cmocka_unit_test_setup_teardown(name, start, finish)

/* With an argument, such as "Lookup*", runs only the tests whose names match. */
int main(int argc, char **argv) {
    const struct CMUnitTest checks[] = {
        CHECK(descriptor_is_sound),
        CHECK(example_is_the_same_as_a_step),
        CHECK(large_outputs_outlive_their_step),
        CHECK(empty_inputs_are_taken_as_it_says),
        CHECK(two_halves_equal_the_whole),
        CHECK(ragged_inputs_work_or_are_refused),
        CHECK(each_allocation_may_fail),
        CHECK(large_run_is_charged_before_it_starts),
        CHECK(large_run_can_be_stopped),
        CHECK(polls_are_spread_through_a_large_run),
        CHECK(pieces_do_not_change_the_result),
    };
    usual_piece_bytes = td_piece_bytes;
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* one write would make a whole huge page resident */
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    int failures = 0;
    for (size_t op = 0; op < td_op_count; op++) {
        struct CMUnitTest tests[COUNT(checks)];
        td_phrase names[COUNT(checks)];
        for (size_t i = 0; i < COUNT(checks); i++) {
            names[i] = td_phrase_of("%s: %s", td_ops[op]->name, checks[i].name);
            tests[i] = checks[i];
            tests[i].name = names[i].text;
            tests[i].initial_state = (void *)td_ops[op];
        }
        failures += cmocka_run_group_tests_name(td_ops[op]->name, tests, NULL, NULL);
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
