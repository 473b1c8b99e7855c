/* Follows the records of a row-wise pipeline through one step, to prove that each gets what it would get alone.
 *
 * The same rule serves twice. At load it sees types, refuses what is certain to mix records, and defers what depends on
 * a rank, a size or a value that is not known yet. If any step deferred, each run applies the rules again, after each
 * `run` and to its tensors. A rule asks where the records are, and never whether two sizes happen to be equal. */
#pragma once

#include "core/op/axis_list.h"

/* How the entries along an axis are dealt to the records: all get their shares in turn, `rounds` times over. */
typedef struct {
    int64_t rounds;
    int64_t each;          /* entries in a share, if `starts` is NULL */
    const int64_t *starts; /* only in a run, and only if shares differ: where each starts, and then the last one ends */
} td_shares;

typedef enum {
    TD_SAME_FOR_ALL, /* a constant, or something else that no other record can change, such as a width */
    TD_BY_RECORD,    /* axis `at`, as users count them, is dealt to the records */
    TD_BATCH_SIZE,   /* a scalar or a flat list whose entry `at` comes from the size of such an axis */
    TD_UNDECIDED,    /* only at load */
} td_spread_kind;

/* How a value depends on the batch. A ragged tensor can have the records only on axis 0. Arithmetic may have changed a
 * TD_BATCH_SIZE, so a rule that uses one compares it with its shares first. */
typedef struct {
    td_spread_kind kind;
    int at;
    td_shares shares;
} td_spread;

#define TD_ROW_FOR_EACH_RECORD ((td_spread){TD_BY_RECORD, 0, {.rounds = 1, .each = 1}})

struct td_track {
    td_call *call;       /* with its outputs, or their types. What it allocates lasts to the end of the run */
    const td_spread *in; /* for each input. A rule sees none that is undecided, and one at least that is not the same */
    td_spread out;       /* of all the outputs; it starts as the same for all */
    int64_t records;     /* at least 1; or at load, TD_UNKNOWN_SIZE */
    bool needs_run;      /* `out` holds only if the rule passes in the run too */
};

/* Applies the operator's rule, and sets `out`. */
td_status td_track_step(td_track *track);

/* The rule for inputs that are all sequences, or rows, that line up on axis 0. */
td_status td_track_rows(td_track *track);
/* The same for one of the inputs. */
td_status td_track_row_input(td_track *track, size_t input);
/* The rule for an operator that keeps the elements of its first input where they are. */
td_status td_track_first(td_track *track);

/* The rest are for writing rules. A `remedy` is what the message tells the user to do. */

/* Leaves the step to each run, and with it all that reads its outputs. */
td_status td_track_defer(td_track *track);
td_status td_track_refuse(td_track *track, size_t input, const char *format, ...) TD_PRINTF(3);
/* Refuses to work along the axis of an input that has the records. */
td_status td_track_refuse_across(td_track *track, size_t input, const char *remedy);

/* These refuse an input of any other kind. The first passes one that is omitted. */
td_status td_track_need_same(td_track *track, size_t input);
td_status td_track_need_records(td_track *track, size_t input);

/* The records of an input go to `axis` of the outputs. Those of any earlier input must have gone there too, alike. */
td_status td_track_carry(td_track *track, size_t input, int axis);
/* `size` is that of an input that is the same for all, where it meets the records. It must broadcast. */
td_status td_track_need_one(td_track *track, size_t input, int64_t size);

/* For work along some axes of the first input, which `removes` them or not. Axes are as users give them. */
td_status td_track_along(td_track *track, const td_axis_list *axes, bool removes, const char *remedy);
/* Moves `out` past new axes, which are given as positions in the output. */
td_status td_track_new_axes(td_track *track, const td_axis_list *axes);

/* The rest take sizes from tensors, so they serve only in a run, or for shares with no `starts`. */

static inline int64_t td_share_start(td_shares shares, int64_t record) {
    return shares.starts ? shares.starts[record] : shares.each * record;
}

bool td_same_shares(const td_track *track, td_shares a, td_shares b);
/* Whether `size` is that of the whole axis. */
bool td_is_size_of(const td_track *track, int64_t size, td_shares shares);
/* Multiplies each share by times / over. *uneven is the first record for which that is not whole, or -1. */
td_status td_scale_shares(td_track *track, td_shares *shares, int64_t times, int64_t over, int64_t *uneven);
/* How the concatenated rows of an input are spread, which differs from track->in if it is ragged. */
td_status td_track_items(td_track *track, size_t input, td_spread *items);
