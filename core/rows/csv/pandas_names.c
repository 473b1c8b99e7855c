#include "core/rows/csv/pandas_names.h"

#include <stdio.h>
#include <stdlib.h>

enum { NUMBER_ROOM = 24 };

typedef struct {
    td_string name;
    size_t position;
} written_name;

static int compare_names(const void *left, const void *right) {
    td_string a = ((const written_name *)left)->name, b = ((const written_name *)right)->name;
    return a.size == b.size ? memcmp(a.bytes, b.bytes, a.size) : (a.size > b.size) - (a.size < b.size);
}

static int compare_names_and_positions(const void *left, const void *right) {
    size_t a = ((const written_name *)left)->position, b = ((const written_name *)right)->position;
    int order = compare_names(left, right);
    return order ? order : (a > b) - (a < b);
}

static bool follows_pandas(const td_stored *stored) {
    for (size_t i = 0; i < stored->input_count; i++)
        if (stored->inputs[i].csv == TD_PANDAS_CSV) return true;
    return false;
}

static td_status numbered(const td_records *records, td_string stem, const char *joint, size_t number,
                          td_path_member *column) {
    char *text = td_arena_alloc_text(records->arena, stem.size + NUMBER_ROOM, records->err);
    if (!text) return td_failure(records->err);
    memcpy(text, stem.bytes, stem.size);
    td_string name = {text, stem.size + (size_t)snprintf(text + stem.size, NUMBER_ROOM, "%s%zu", joint, number)};
    *column = (td_path_member){name, td_path_find(records->stored->paths.root, name)};
    return td_work_charge(&records->arena->work, TD_WORK_PER_NAME + name.size, records->err);
}

/* Gives the column the first name STEM.N, with N past *number, that the header does not have. */
static td_status number_apart(const td_records *records, const written_name *sorted, size_t count, size_t *number,
                              td_path_member *column) {
    td_string stem = column->name;
    do TD_TRY(numbered(records, stem, ".", ++*number, column));
    while (bsearch(&(written_name){column->name}, sorted, count, sizeof *sorted, compare_names));
    return TD_OK;
}

td_status td_name_columns_as_pandas(const td_records *records, td_path_member *columns, size_t count) {
    if (!follows_pandas(records->stored)) return TD_OK;
    TD_NEW(written_name, sorted, count, records->arena, records->err);
    for (size_t i = 0; i < count; i++) sorted[i] = (written_name){columns[i].name, i};
    qsort(sorted, count, sizeof *sorted, compare_names_and_positions);
    for (size_t i = 0, number = 0; i < count; i++) {
        td_path_member *column = &columns[sorted[i].position];
        if (!column->name.size) {
            td_path_member named;
            TD_TRY(numbered(records, td_str("Unnamed:"), " ", sorted[i].position, &named));
            if (bsearch(&(written_name){named.name}, sorted, count, sizeof *sorted, compare_names))
                TD_TRY(number_apart(records, sorted, count, &(size_t){0}, &named));
            if (named.node) *column = named;
        } else if (i > 0 && compare_names(&sorted[i - 1], &sorted[i]) == 0) {
            TD_TRY(number_apart(records, sorted, count, &number, column));
        } else {
            number = 0;
        }
    }
    return TD_OK;
}
