#include "core/ops/sequence/doubles.h"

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

td_status td_find_vast_items(td_call *call, const double *items, size_t count, bool *found) {
    double any = 0; /* not a bool, with which the loop would not vectorise */
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            double size = fabs(items[i]);
            any = ((size > 1e130) & (size < INFINITY)) | ((size < 1e-130) & (size > 0)) ? 1 : any;
        }
    }
    *found = any != 0;
    return TD_OK;
}
