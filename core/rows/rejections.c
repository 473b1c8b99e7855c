#include "core/rows/rejections.h"

#include <stdlib.h>

static td_status copy_text(const char *text, td_string *copy, td_arena *arena, td_error *err) {
    size_t size = strlen(text);
    char *bytes = td_arena_alloc(arena, size + 1, 1, err);
    if (!bytes) return td_failure(err);
    *copy = (td_string){memcpy(bytes, text, size + 1), size};
    return TD_OK;
}

td_status td_rejections_add(td_buffer *found, td_arena *arena, td_error *err) {
    td_rejection rejection = {err->record, err->line, err->step, err->code, .serial = found->size / sizeof rejection};
    TD_TRY(copy_text(td_error_message(err).text, &rejection.message, arena, err));
    td_error unplaced = *err;
    unplaced.line = unplaced.record = unplaced.row = -1;
    TD_TRY(copy_text(td_error_message(&unplaced).text, &rejection.reason, arena, err));
    TD_TRY(copy_text(err->at, &rejection.at, arena, err));
    TD_TRY(td_work_charge(&arena->work, TD_WORK_PER_REFUSAL, err));
    return td_buffer_append(found, &rejection, sizeof rejection, arena, err);
}

static int compare_rejections(const void *first, const void *second) {
    const td_rejection *a = first, *b = second;
    if (a->record != b->record) return a->record < b->record ? -1 : 1;
    return a->serial < b->serial ? -1 : 1;
}

td_rejections td_rejections_sort(td_buffer *found) {
    td_rejection *items = (td_rejection *)found->bytes;
    size_t count = found->size / sizeof *items, kept = 0;
    if (count) qsort(items, count, sizeof *items, compare_rejections);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || items[i].record != items[kept - 1].record) items[kept++] = items[i];
    found->size = kept * sizeof *items;
    return (td_rejections){items, kept};
}

/* A refused attempt may have worked on all its rows. So past the refused range, an attempt takes only about as many
 * rows as have been good since the last bad one, and those pay for it. Inside it, a suspect is followed once: hints
 * that are always wrong, or always name the last bad row, would otherwise cost the whole range for each row. */
td_status td_search_rows(const td_search *search, int64_t count, int64_t suspect) {
    enum { FEWEST_ROWS = 8 };
    int64_t first = 0, refused_end = count, good_since = 0;
    while (first < count) {
        bool is_narrowing = first < refused_end;
        int64_t end = first + (is_narrowing ? (refused_end - first + 1) / 2 : first - good_since + FEWEST_ROWS);
        if (suspect >= first && suspect < refused_end) end = suspect > first ? suspect : first + 1;
        if (end > count) end = count;

        int64_t blamed = -1;
        td_status status = search->attempt(search->context, first, end, &blamed);
        if (status == TD_OK) {
            first = end;
        } else if (!td_is_refusal(status)) {
            return status;
        } else if (end - first > 1) {
            refused_end = end;
            suspect = is_narrowing ? -1 : blamed;
        } else {
            TD_TRY(search->reject(search->context, first, status));
            first = refused_end = good_since = end;
        }
    }
    return TD_OK;
}
