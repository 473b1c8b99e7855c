#include "core/base/sizes.h"
#include "core/op/convert.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>

enum { X, INDICES };
enum { AXIS };
enum { PICK_NS = 2 }; /* for each entry, beyond copying it */
enum { CACHED_TABLE_BYTES = 1 << 20, PICKS_AHEAD = 48 };
enum { FEW_PICKS = 16, TABLES_IN_CACHE = 64 };

/* Sets *axis, unless the rank of x is unknown. */
static td_status resolve_axis(td_call *call, int *axis) {
    const td_tensor *x = call->in[X], *indices = call->in[INDICES];
    int64_t given = call->args[AXIS].integer;
    bool may_be_first = given <= 0;
    if (x->rank != TD_UNKNOWN_RANK) {
        TD_TRY(td_call_axis(call, call->args[AXIS].place, given, x->rank, axis));
        may_be_first = *axis == 0;
    }
    if (indices->ragged && !may_be_first)
        return td_fail_input(call, INDICES, TD_ERR_SHAPE, "indices is ragged, so axis must be 0, not %" PRId64, given);
    return td_call_check_rank(call, x->rank - 1 + td_nested_rank(indices));
}

static td_status gather_infer(td_call *call) {
    const td_tensor *x = call->in[X], *indices = call->in[INDICES];
    td_tensor *out = call->out;
    int axis = 0;
    TD_TRY(resolve_axis(call, &axis));
    if (x->rank != TD_UNKNOWN_RANK && indices->rank != TD_UNKNOWN_RANK) {
        td_remove_axis(out, axis);
        for (int i = 0; i < indices->rank; i++) td_insert_axis(out, axis + i, indices->shape[i]);
    } else {
        *out = td_type(x->dtype, TD_UNKNOWN_RANK, false);
    }
    out->ragged = indices->ragged;
    out->batch = indices->batch;
    return TD_OK;
}

/* What an index is read against. */
typedef struct {
    uint64_t extent;
    uint64_t negatives; /* added to a negative index: the extent, or 0 for a uint64, which only looks negative */
} index_range;

static index_range range_of(const td_call *call, int axis) {
    uint64_t extent = (uint64_t)call->in[X]->shape[axis];
    return (index_range){extent, call->in[INDICES]->dtype == TD_UINT64 ? 0 : extent};
}

/* Not below the extent if the index is out of range at either end. Negative ids come at random, so it has no branch. */
TD_INLINE uint64_t entry_at(int64_t index, index_range range) {
    return (uint64_t)index + ((uint64_t)(index >> 63) & range.negatives);
}

static td_status check_indices(td_call *call, const int64_t *indices, size_t count, int axis) {
    index_range range = range_of(call, axis);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++)
            if (entry_at(indices[i], range) >= range.extent)
                return td_fail_element(call, INDICES, i, "is out of range: axis %d of x has extent %" PRIu64, axis,
                                       range.extent);
    }
    return TD_OK;
}

/* `src` is `tables` tables, each of `extent` entries of `size` bytes. The same entries are picked from each. False at
 * an index that is out of range. */
TD_INLINE bool pick(char *restrict dst, const char *restrict src, size_t tables, index_range range,
                    const int64_t *indices, size_t count, size_t size) {
    bool fetches = size > 16 && size <= 128 && range.extent * size > CACHED_TABLE_BYTES && count > PICKS_AHEAD;
    size_t fetching = fetches ? count - PICKS_AHEAD : 0;
    for (size_t table = 0; table < tables; table++, src += range.extent * size) {
        for (size_t i = 0; i < fetching; i++, dst += size) {
            uint64_t entry = entry_at(indices[i], range), later = entry_at(indices[i + PICKS_AHEAD], range);
            if (entry >= range.extent || later >= range.extent) return false;
            __builtin_prefetch(src + later * size);
            __builtin_prefetch(src + later * size + size - 1);
            td_copy_item(dst, src + entry * size, size);
        }
#pragma GCC unroll 4
        for (size_t i = fetching; i < count; i++, dst += size) {
            uint64_t entry = entry_at(indices[i], range);
            if (entry >= range.extent) return false;
            td_copy_item(dst, src + entry * size, size);
        }
    }
    return true;
}

/* The same, for many tables and so few indices that a loop over those would hardly start. */
TD_INLINE bool pick_columns(char *restrict dst, const char *restrict src, size_t tables, index_range range,
                            const int64_t *indices, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        uint64_t entry = entry_at(indices[i], range);
        if (entry >= range.extent) return false;
#pragma GCC unroll 4
        for (size_t table = 0; table < tables; table++)
            td_copy_item(dst + (table * count + i) * size, src + (table * range.extent + entry) * size, size);
    }
    return true;
}

static bool pick_columns_by_size(char *dst, const char *src, size_t tables, index_range range, const int64_t *indices,
                                 size_t count, size_t size) {
    TD_WITH_SIZE(size, return pick_columns, dst, src, tables, range, indices, count)
}

static bool pick_by_size(char *dst, const char *src, size_t tables, index_range range, const int64_t *indices,
                         size_t count, size_t size) {
    if (tables > count && count <= FEW_PICKS && size <= sizeof(uint64_t)) {
        size_t at_once = count == 1 ? tables : TABLES_IN_CACHE;
        for (size_t table = 0; table < tables; table += at_once) {
            if (!pick_columns_by_size(dst + table * count * size, src + table * range.extent * size,
                                      td_min_size(at_once, tables - table), range, indices, count, size))
                return false;
        }
        return true;
    }
    TD_WITH_ROW_SIZE(size, return pick, dst, src, tables, range, indices, count)
}

/* Each round picks a tile of entries, or a piece if that is less: from several tables if the indices are few, or else
 * from part of one. */
static td_status pick_all(td_call *call, int axis, const int64_t *indices, size_t count) {
    const td_tensor *x = call->in[X];
    index_range range = range_of(call, axis);
    size_t entry_bytes = td_extent(x, axis + 1, x->rank) * td_dtype_size(x->dtype);
    size_t most = td_items_in_piece(entry_bytes) < TD_TILE ? td_items_in_piece(entry_bytes) : TD_TILE;
    size_t tables = td_extent(x, 0, axis), tables_at_once = count < most ? most / count : 1;
    TD_TRY(td_call_charge(call, tables * count, PICK_NS));
    char *dst = call->out->data;
    for (size_t table = 0; table < tables; table += tables_at_once) {
        size_t tables_now = tables - table < tables_at_once ? tables - table : tables_at_once;
        const char *src = (const char *)x->data + table * range.extent * entry_bytes;
        for (size_t first = 0; first < count; first += most) {
            size_t picks = count - first < most ? count - first : most;
            if (entry_bytes > td_piece_bytes) {
                uint64_t entry = entry_at(indices[first], range);
                if (entry >= range.extent) return check_indices(call, indices, count, axis);
                TD_TRY(td_move_bytes(dst, src + entry * entry_bytes, entry_bytes, call->arena, call->err));
            } else if (!pick_by_size(dst, src, tables_now, range, indices + first, picks, entry_bytes)) {
                return check_indices(call, indices, count, axis);
            }
            dst += tables_now * picks * entry_bytes;
            TD_TRY(td_call_progress(call, tables_now * picks * (PICK_NS + entry_bytes)));
        }
    }
    return TD_OK;
}

static td_status gather_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor indices, *out = call->out;
    int axis = 0;
    TD_TRY(resolve_axis(call, &axis));
    TD_TRY(td_call_convert(call, INDICES, TD_INT64, &indices));
    size_t count = td_tensor_count(&indices);

    *out = (td_tensor){.dtype = x->dtype, .ragged = indices.ragged, .batch = indices.batch, .offsets = indices.offsets};
    for (int i = 0; i < axis; i++) out->shape[out->rank++] = x->shape[i];
    for (int i = 0; i < indices.rank; i++) out->shape[out->rank++] = indices.shape[i];
    for (int i = axis + 1; i < x->rank; i++) out->shape[out->rank++] = x->shape[i];
    TD_TRY(td_call_alloc(call, out));
    if (count == 0 || td_tensor_count(out) == 0) return check_indices(call, indices.data, count, axis);
    return pick_all(call, axis, indices.data, count);
}

/* Picks from a shape, which may leave the size of the batch behind. */
static td_status track_sizes(td_track *track) {
    const td_tensor *x = track->call->in[X], *indices = track->call->in[INDICES];
    TD_TRY(td_track_need_same(track, INDICES));
    if (td_is_type(indices) || !td_size_is_fixed(x->shape[0])) return td_track_defer(track);
    for (size_t i = 0, count = td_tensor_count(indices); i < count; i++) {
        int64_t index = td_index_at(indices, i);
        if ((index < 0 ? index + x->shape[0] : index) != track->in[X].at) continue;
        if (track->out.kind != TD_SAME_FOR_ALL || i > INT16_MAX) return td_track_need_same(track, X);
        track->out = track->in[X];
        track->out.at = (int)i;
    }
    return TD_OK;
}

static td_status gather_check_rows(td_track *track) {
    const td_tensor *x = track->call->in[X], *indices = track->call->in[INDICES];
    if (track->in[X].kind == TD_BATCH_SIZE) return track_sizes(track);
    int64_t axis = track->call->args[AXIS].integer;
    if (axis < 0 ? x->rank == TD_UNKNOWN_RANK : axis >= TD_MAX_RANK) return td_track_defer(track);
    if (axis < 0) axis += x->rank;
    if (track->in[X].kind == TD_BY_RECORD) {
        int at = track->in[X].at;
        if (at == axis) return td_track_refuse_across(track, X, "give another axis, or make x a constant");
        if (at > axis && indices->rank == TD_UNKNOWN_RANK) return td_track_defer(track);
        TD_TRY(td_track_carry(track, X, at < axis ? at : at - 1 + td_nested_rank(indices)));
    }
    if (track->in[INDICES].kind == TD_SAME_FOR_ALL) return TD_OK;
    return td_track_carry(track, INDICES, (int)axis + track->in[INDICES].at);
}

const td_op td_op_gather = {
    .name = "Gather",
    .summary = "Picks rows, or entries of another axis, by index.",
    .details = "A negative index counts from the end, so an out-of-vocabulary id of -1 reads the last row; one out of "
               "range is an error. Ragged indices keep their lengths, and need axis 0. A request pays for what it "
               "picks, not for the size of `x`.",
    .reference =
        "ONNX `Gather`, `numpy.take`. Of a slice that holds several strings, ONNX Runtime copies only the first.",
    .example = "{\"inputs\":{\"x\":[10,20,30],\"indices\":[[2,0],[-1]]}}",
    .inputs = (const td_input_spec[]){{"x", "The table.", TD_ANY, TD_IN_TABLE},
                                      {"indices", "Which entries to pick.", TD_INTEGERS, TD_IN_RAGGED},
                                      {0}},
    .args = (const td_arg_spec[]){{"axis", "The axis to index; negative counts from the end.", TD_ARG_INTEGER}, {0}},
    .outputs =
        (const td_output_spec[]){{"output", "The shape of `x`, with that of `indices` in place of the axis."}, {0}},
    .rows = {TD_ROWS_CHECKED, gather_check_rows},
    .infer = gather_infer,
    .run = gather_run,
};
