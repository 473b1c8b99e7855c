#include "core/op/tiles.h"

enum { TILE_TEXT = 256 << 10, GROUP = 8 };

td_tile td_tile_of(const td_tensor *x, size_t first) {
    td_tile tile = td_tile_from(first, td_tensor_count(x));
    if (x->dtype != TD_STRING) return tile;
    /* `text` is the size of strings[first..end). Whole groups are added while they fit, to spare most comparisons. */
    const td_string *strings = x->data;
    size_t end = first, text = 0;
    for (; end + GROUP <= tile.end; end += GROUP) {
        size_t group_text = 0;
        for (size_t i = 0; i < GROUP; i++) group_text += strings[end + i].size;
        if (text + group_text >= TILE_TEXT) break;
        text += group_text;
    }
    while (end < tile.end && text < TILE_TEXT) text += strings[end++].size;
    return (td_tile){first, end};
}
