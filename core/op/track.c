#include "core/op/track.h"

#include "core/tensor/ragged.h"

#include <inttypes.h>
#include <stdio.h>

static td_phrase name_of(const td_track *track, size_t input) {
    return td_op_input_name(track->call->op, input);
}

td_status td_track_defer(td_track *track) {
    track->out.kind = TD_UNDECIDED;
    track->needs_run = true;
    return TD_OK;
}

td_status td_track_refuse(td_track *track, size_t input, const char *format, ...) {
    char cause[sizeof track->call->err->reason];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    return td_fail_input(track->call, input, TD_ERR_SHAPE, TD_PLAIN ", or remove \"row_wise\"", cause);
}

td_status td_track_refuse_across(td_track *track, size_t input, const char *remedy) {
    return td_track_refuse(track, input, "it looks across the records, which are axis %d of %s; %s",
                           track->in[input].at, name_of(track, input).text, remedy);
}

static td_status refuse_batch_size(td_track *track, size_t input) {
    return td_track_refuse(track, input,
                           "%s depends on how many records are sent together; use that size only as the shape of a "
                           "Reshape or an Expand, or give Shape a start of 1",
                           name_of(track, input).text);
}

td_status td_track_need_same(td_track *track, size_t input) {
    if (track->in[input].kind == TD_SAME_FOR_ALL) return TD_OK;
    if (track->in[input].kind == TD_BATCH_SIZE) return refuse_batch_size(track, input);
    return td_track_refuse_across(track, input, td_phrase_of("make %s a constant", name_of(track, input).text).text);
}

td_status td_track_need_records(td_track *track, size_t input) {
    if (track->in[input].kind == TD_BY_RECORD) return TD_OK;
    if (track->in[input].kind == TD_BATCH_SIZE) return refuse_batch_size(track, input);
    return td_track_refuse(track, input,
                           "%s is the same in any batch, so a record would get the entry at its own position; make it "
                           "an input, or repeat it for each record with Expand and Shape",
                           name_of(track, input).text);
}

td_status td_track_carry(td_track *track, size_t input, int axis) {
    TD_TRY(td_track_need_records(track, input));
    td_spread carried = {TD_BY_RECORD, axis, track->in[input].shares};
    if (track->out.kind == TD_SAME_FOR_ALL) track->out = carried;
    if (track->out.at != axis)
        return td_track_refuse(track, input,
                               "it pairs each record with every other, as those of %s go to axis %d and another "
                               "input's to axis %d; Reshape one to line them up, as to [-1,1]",
                               name_of(track, input).text, axis, track->out.at);
    if (td_same_shares(track, track->out.shares, carried.shares)) return TD_OK;
    return td_track_refuse(track, input,
                           "a record has other entries in %s than in an input before it, so it would meet its "
                           "neighbours' values; give both a row for each record",
                           name_of(track, input).text);
}

td_status td_track_need_one(td_track *track, size_t input, int64_t size) {
    if (size < 0) track->needs_run = true;
    if (size < 0 || size == 1) return TD_OK;
    return td_track_refuse(track, input,
                           "%s lines %" PRId64 " entries up with the records, so each would get the one at its own "
                           "position; Reshape the records to [-1,1] first, or give a single value",
                           name_of(track, input).text, size);
}

td_status td_track_row_input(td_track *track, size_t input) {
    TD_TRY(td_track_carry(track, input, 0));
    return track->in[input].at == 0 ? TD_OK : td_track_refuse_across(track, input, "put the records on axis 0");
}

td_status td_track_rows(td_track *track) {
    for (size_t i = 0; i < track->call->input_count; i++)
        if (track->call->in[i]) TD_TRY(td_track_row_input(track, i));
    return TD_OK;
}

td_status td_track_first(td_track *track) {
    for (size_t i = 1; i < track->call->input_count; i++) TD_TRY(td_track_need_same(track, i));
    track->out = track->in[0];
    return TD_OK;
}

static int rank_as_seen(const td_tensor *x) {
    return x->rank == TD_UNKNOWN_RANK ? TD_UNKNOWN_RANK : td_nested_rank(x);
}

td_status td_track_along(td_track *track, const td_axis_list *axes, bool removes, const char *remedy) {
    TD_TRY(td_track_need_records(track, 0));
    int rank = rank_as_seen(track->call->in[0]), at = track->in[0].at;
    bool is_decided = axes->count != TD_UNKNOWN_RANK;
    track->out = track->in[0];
    for (int i = 0; i < axes->count; i++) {
        int64_t axis = axes->at[i];
        if (axis < 0 && rank == TD_UNKNOWN_RANK) {
            is_decided = false;
            continue;
        }
        if (axis < 0) axis += rank;
        if (axis == at) return td_track_refuse_across(track, 0, remedy);
        if (removes && axis < at) track->out.at--;
    }
    return is_decided ? TD_OK : td_track_defer(track);
}

td_status td_track_new_axes(td_track *track, const td_axis_list *axes) {
    if (axes->count == TD_UNKNOWN_RANK) return td_track_defer(track);
    int rank = rank_as_seen(track->call->out);
    unsigned is_new = 0;
    for (int i = 0; i < axes->count; i++) {
        int64_t axis = axes->at[i];
        if (axis == -1) continue; /* it comes after all the others */
        if (axis < 0 && rank == TD_UNKNOWN_RANK) return td_track_defer(track);
        if (axis < 0) axis += rank;
        if (axis >= 0 && axis < TD_MAX_RANK) is_new |= 1U << axis;
    }
    for (int axis = 0; axis <= track->out.at && axis < TD_MAX_RANK; axis++)
        if (is_new >> axis & 1) track->out.at++;
    return TD_OK;
}

bool td_same_shares(const td_track *track, td_shares a, td_shares b) {
    if (a.rounds != b.rounds || !a.starts != !b.starts) return false;
    if (!a.starts) return a.each == b.each;
    return memcmp(a.starts, b.starts, ((size_t)track->records + 1) * sizeof *a.starts) == 0;
}

bool td_is_size_of(const td_track *track, int64_t size, td_shares shares) {
    return (uint64_t)size == td_size_mul((uint64_t)shares.rounds, (uint64_t)td_share_start(shares, track->records));
}

/* Equal shares have one form, so that they compare equal however they came about. */
static void set_starts(const td_track *track, td_shares *shares, const int64_t *starts) {
    shares->each = starts[1];
    shares->starts = NULL;
    for (int64_t record = 1; record < track->records && !shares->starts; record++)
        if (starts[record + 1] - starts[record] != shares->each) shares->starts = starts;
}

/* At load no tensor has passed a check of its size, so a product may overflow: the run then refuses the shape. */
static bool scale(int64_t count, int64_t times, int64_t over, int64_t *scaled) {
    int64_t product;
    if (__builtin_mul_overflow(count, times, &product)) product = INT64_MAX / over * over;
    *scaled = product / over;
    return product % over == 0;
}

td_status td_scale_shares(td_track *track, td_shares *shares, int64_t times, int64_t over, int64_t *uneven) {
    *uneven = -1;
    if (!shares->starts) {
        if (!scale(shares->each, times, over, &shares->each)) *uneven = 0;
        return TD_OK;
    }
    TD_NEW(int64_t, starts, (size_t)track->records + 1, track->call->arena, track->call->err);
    for (int64_t record = 0; record < track->records && *uneven < 0; record++)
        if (!scale(shares->starts[record + 1], times, over, &starts[record + 1])) *uneven = record;
    set_starts(track, shares, starts);
    return TD_OK;
}

td_status td_track_items(td_track *track, size_t input, td_spread *items) {
    const td_tensor *x = track->call->in[input];
    *items = track->in[input];
    if (!x->ragged || items->kind != TD_BY_RECORD) return TD_OK;
    if (items->shares.rounds != 1) return td_track_refuse_across(track, input, "keep each record's sequences together");
    TD_NEW(int64_t, starts, (size_t)track->records + 1, track->call->arena, track->call->err);
    for (int64_t record = 1; record <= track->records; record++)
        starts[record] = x->offsets[td_share_start(items->shares, record)];
    set_starts(track, &items->shares, starts);
    return TD_OK;
}

/* What td_spread cannot say is refused, whichever rule gave it. */
static td_status check_outputs(td_track *track, size_t blamed) {
    const td_tensor *out = track->call->out;
    if (track->out.kind == TD_BATCH_SIZE && out->rank == TD_UNKNOWN_RANK) return td_track_defer(track);
    if (track->out.kind == TD_BATCH_SIZE && td_nested_rank(out) > 1) return refuse_batch_size(track, blamed);
    if (track->out.kind != TD_BY_RECORD) return TD_OK;
    if (track->out.at > TD_MAX_RANK) return td_track_defer(track); /* the run refuses such a rank */
    if (!out->ragged || track->out.at == 0) return TD_OK;
    return td_track_refuse(track, blamed,
                           "it would spread the records of %s along axis %d of ragged rows; repeat each record's "
                           "value with SequenceExpandAs",
                           name_of(track, blamed).text, track->out.at);
}

td_status td_track_step(td_track *track) {
    const td_call *call = track->call;
    size_t varying = call->input_count; /* the first input that is not the same for all */
    track->out = (td_spread){TD_SAME_FOR_ALL};
    for (size_t i = call->input_count; i-- > 0;) {
        if (track->in[i].kind == TD_UNDECIDED) return td_track_defer(track);
        if (track->in[i].kind != TD_SAME_FOR_ALL) varying = i;
    }
    if (varying == call->input_count) return TD_OK;
    switch (call->op->rows.treatment) {
    case TD_ROWS_APART: TD_TRY(td_track_first(track)); break;
    case TD_ROWS_CHECKED: TD_TRY(call->op->rows.check(track)); break;
    default: return td_track_need_same(track, varying);
    }
    return check_outputs(track, varying);
}
