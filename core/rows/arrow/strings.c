#include "core/rows/arrow/strings.h"

/* Each returns false if a string lies outside its buffer. */

TD_INLINE bool view_by_offsets(const td_cells *cells, const int64_t *picks, size_t width, td_tile tile,
                               td_string *restrict strings) {
    const struct ArrowArray *array = cells->array;
    const void *offsets = array->buffers[1];
    const char *bytes = array->buffers[2] ? array->buffers[2] : "";
    int64_t size = td_arrow_offset_at(offsets, width, (size_t)(array->offset + array->length));
    if (size < 0 || (size > 0 && !array->buffers[2])) return false;
    size_t first = (size_t)cells->first;
    for (size_t i = tile.first; i < tile.end; i++) {
        size_t position = first + (picks ? (size_t)picks[i] : i);
        uint64_t start = (uint64_t)td_arrow_offset_at(offsets, width, position);
        uint64_t end = (uint64_t)td_arrow_offset_at(offsets, width, position + 1);
        if (start > end || end > (uint64_t)size) return false;
        strings[i] = (td_string){bytes + start, end - start};
    }
    return true;
}

static bool view_text(const td_cells *cells, td_tile tile, td_string *strings) {
    if (cells->picks) return view_by_offsets(cells, cells->picks, cells->layout.width, tile, strings);
    if (cells->layout.width == 4) return view_by_offsets(cells, NULL, 4, tile, strings);
    return view_by_offsets(cells, NULL, 8, tile, strings);
}

/* A view is four int32: a size, and then either the bytes themselves, or a prefix, a buffer's number and a start in it.
 * Those buffers follow the views, and the last one of the array has their sizes. */
static bool view_views(const td_cells *cells, td_tile tile, td_string *restrict strings) {
    enum { SIZE, PREFIX, BUFFER, START, FIELDS, LONGEST_INLINE = 12 };
    const void **buffers = cells->array->buffers;
    const void *sizes = buffers[cells->array->n_buffers - 1];
    int64_t buffer_count = sizes ? cells->array->n_buffers - 3 : 0;
    const char *views = buffers[1];
    for (size_t i = tile.first; i < tile.end; i++) {
        const char *view = views + td_cell_position(cells, i) * FIELDS * sizeof(int32_t);
        int64_t size = td_arrow_offset_at(view, sizeof(int32_t), SIZE);
        strings[i] = (td_string){view + PREFIX * sizeof(int32_t), td_cell_is_null(cells, i) ? 0 : (size_t)size};
        if (strings[i].size <= LONGEST_INLINE) continue;
        int64_t buffer = td_arrow_offset_at(view, sizeof(int32_t), BUFFER);
        int64_t start = td_arrow_offset_at(view, sizeof(int32_t), START);
        if (size < 0 || start < 0 || buffer < 0 || buffer >= buffer_count || !buffers[2 + buffer]) return false;
        if (start + size > td_arrow_offset_at(sizes, sizeof(int64_t), (size_t)buffer)) return false;
        strings[i].bytes = (const char *)buffers[2 + buffer] + start;
    }
    return true;
}

static bool view_tile(const td_cells *cells, td_tile tile, td_string *strings) {
    if (cells->layout.kind == TD_ARROW_TEXT) return view_text(cells, tile, strings);
    if (cells->layout.kind == TD_ARROW_TEXT_VIEW) return view_views(cells, tile, strings);
    size_t size = cells->layout.width;
    const char *bytes = size ? cells->array->buffers[1] : "";
    for (size_t i = tile.first; i < tile.end; i++)
        strings[i] = (td_string){bytes + td_cell_position(cells, i) * size, size};
    return true;
}

td_status td_cells_strings(const td_cells *cells, td_string *strings) {
    TD_WORK_TILES(tile, cells->count, &cells->arena->work, cells->err) {
        if (!view_tile(cells, tile, strings))
            return td_arrow_fail_malformed(cells->place, "a string lies outside its buffer", cells->err);
    }
    return TD_OK;
}
