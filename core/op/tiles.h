/* Tiles of a tensor whose elements may be strings, which take time by their size as well as their number. */
#pragma once

#include "core/op/op.h"

/* The tile of x's elements that starts at `first`: TD_TILE of them, or fewer if they hold much text. It is empty only
 * at the end of x. */
td_tile td_tile_of(const td_tensor *x, size_t first);

/* As TD_FOR_TILES, over the elements of x. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_FOR_TILES_OF(tile, x, call)                                                                                 \
    for (td_tile tile = td_tile_of(x, 0); tile.first < tile.end; tile = td_tile_of(x, tile.end))                       \
        if (tile.first > 0 && td_call_poll(call) != TD_OK)                                                             \
            return td_failure((call)->err);                                                                            \
        else
// NOLINTEND(bugprone-macro-parentheses)
