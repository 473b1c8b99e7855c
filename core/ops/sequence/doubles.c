#include "core/ops/sequence/doubles.h"

#include "core/base/double_bits.h"
#include "core/op/convert.h"

static td_status convert(td_call *call, void *dst, td_dtype to, const void *src, td_dtype from, size_t count) {
    td_loop *loop = td_cast_loop(from, to);
    TD_FOR_TILES(tile, count, call) {
        const char *values = (const char *)src + tile.first * td_dtype_size(from);
        loop((char *)dst + tile.first * td_dtype_size(to), values, values, values, tile.end - tile.first, false);
    }
    return TD_OK;
}

td_status td_doubles_start(td_call *call, const td_tensor *x, td_doubles *doubles) {
    *doubles = (td_doubles){x->data, call->out->data};
    if (x->dtype == TD_FLOAT64) return TD_OK;
    size_t count = td_tensor_count(x);
    double *room = td_arena_alloc(call->arena, count + td_tensor_count(call->out), sizeof *room, call->err);
    if (!room) return td_failure(call->err);
    *doubles = (td_doubles){room, room + count};
    return convert(call, room, TD_FLOAT64, x->data, x->dtype, count);
}

td_status td_doubles_finish(td_call *call, const td_doubles *doubles) {
    const td_tensor *out = call->out;
    if (out->dtype == TD_FLOAT64) return TD_OK;
    return convert(call, out->data, out->dtype, doubles->results, TD_FLOAT64, td_tensor_count(out));
}

/* In its top bit: whether the size of `item` is between two others. Unlike comparisons, this vectorises everywhere. */
TD_INLINE uint64_t is_between(double item, uint64_t low, uint64_t high) {
    uint64_t size = td_double_bits(item) & INT64_MAX;
    return (low - size) & (size - high);
}

td_status td_find_nan(td_call *call, const double *items, size_t count, bool *found) {
    uint64_t any = 0;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++)
            any |= is_between(items[i], td_double_bits(INFINITY), 1ULL << 63);
    }
    *found = any >> 63;
    return TD_OK;
}

td_status td_find_vast_items(td_call *call, const double *items, size_t count, bool *found) {
    uint64_t any = 0;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++)
            any |= is_between(items[i], 0, td_double_bits(1e-130)) |
                   is_between(items[i], td_double_bits(1e130), td_double_bits(INFINITY));
    }
    *found = any >> 63;
    return TD_OK;
}
