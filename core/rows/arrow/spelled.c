#include "core/rows/arrow/spelled.h"

#include "core/base/calendar.h"
#include "core/io/json/tensor_write.h"
#include "core/rows/arrow/decimal.h"
#include "core/rows/arrow/elements.h"

#include <inttypes.h>

enum { WORK_PER_CELL = 100 };

/* Gives room in which a text stays in one piece, from scratch->at on. */
static td_status reserve(td_output *scratch, size_t size) {
    TD_TRY(td_work_charge(&scratch->arena->work, WORK_PER_CELL + size, scratch->err));
    return td_output_room(scratch, size) ? TD_OK : scratch->status;
}

static size_t room_for(td_kept_field field) {
    return field.is_json ? field.text.size + 1 : td_json_string_room(field.text);
}

static void write_field(td_output *scratch, td_kept_field field) {
    if (field.is_json)
        td_output_copy(scratch, field.text.bytes, field.text.size);
    else
        td_json_write_string(scratch, field.text);
}

static td_status spell_into(const td_cells *cells, td_output *scratch, td_kept_field *fields);

static td_status spell_lists(const td_cells *lists, td_output *scratch, td_kept_field *fields) {
    const int64_t *offsets;
    td_cells cells;
    TD_TRY(td_cells_of_items(lists, lists->place, &offsets, &cells));
    TD_NEW(td_kept_field, items, cells.count, cells.arena, cells.err);
    TD_TRY(spell_into(&cells, scratch, items));
    for (size_t i = 0; i < lists->count; i++) {
        size_t size = strlen("[]");
        for (int64_t item = offsets[i]; item < offsets[i + 1]; item++) size += room_for(items[item]);
        TD_TRY(reserve(scratch, size));
        const char *start = scratch->at;
        td_output_text(scratch, "[");
        for (int64_t item = offsets[i]; item < offsets[i + 1]; item++) {
            if (item > offsets[i]) td_output_text(scratch, ",");
            write_field(scratch, items[item]);
        }
        td_output_text(scratch, "]");
        fields[i] = (td_kept_field){td_span(start, scratch->at), true};
    }
    return TD_OK;
}

static td_status refuse_bytes(const td_cells *cells) {
    return td_fail(cells->err, TD_ERR_UNWRITABLE, cells->place,
                   "the kept column %s has bytes that are not UTF-8; ask for a reply in Arrow",
                   td_place_text(cells->place).text);
}

typedef struct {
    td_string name;
    td_kept_field *values;
} member;

static td_status spell_structs(const td_cells *structs, td_output *scratch, td_kept_field *fields) {
    const size_t count = (size_t)structs->schema->n_children;
    TD_NEW(member, members, count, structs->arena, structs->err);
    for (size_t m = 0; m < count; m++) {
        const char *name = structs->schema->children[m]->name;
        members[m].name = td_str(name ? name : "");
        if (!td_is_utf8(members[m].name)) return refuse_bytes(structs);
        td_cells cells;
        TD_TRY(td_cells_of_field(structs, (int64_t)m, structs->place, &cells));
        TD_TRY(td_spell_cells(&cells, scratch, &members[m].values));
    }
    for (size_t i = 0; i < structs->count; i++) {
        size_t size = strlen("{}");
        for (size_t m = 0; m < count; m++)
            size += td_json_string_room(members[m].name) + room_for(members[m].values[i]);
        TD_TRY(reserve(scratch, size));
        const char *start = scratch->at;
        td_output_text(scratch, "{");
        for (size_t m = 0; m < count; m++) {
            if (m) td_output_text(scratch, ",");
            td_json_write_string(scratch, members[m].name);
            td_output_text(scratch, ":");
            write_field(scratch, members[m].values[i]);
        }
        td_output_text(scratch, "}");
        fields[i] = (td_kept_field){td_span(start, scratch->at), true};
    }
    return TD_OK;
}

static int64_t ticks_a_second(td_tick tick) {
    int64_t count = 1;
    for (td_tick finer = TD_SECONDS; finer < tick; finer++) count *= 1000;
    return count;
}

static void write_duration(td_output *scratch, td_tick tick, int64_t count) {
    const uint64_t size = count < 0 ? -(uint64_t)count : (uint64_t)count, a_second = (uint64_t)ticks_a_second(tick);
    td_output_text(scratch, td_phrase_of("%sPT%" PRIu64, count < 0 ? "-" : "", size / a_second).text);
    if (size % a_second)
        td_output_text(scratch, td_phrase_of(".%0*" PRIu64, 3 * (int)(tick - TD_SECONDS), size % a_second).text);
    td_output_text(scratch, "S");
}

static void write_instant(td_output *scratch, td_time_scale scale, int64_t count) {
    const int64_t a_day = scale.tick == TD_DAYS ? 1 : TD_DAY * ticks_a_second(scale.tick);
    char room[TD_PERIOD_ROOM];
    td_string time = td_format_period(room, (td_period){TD_PERIOD_TICKS, .ticks_a_day = a_day}, count);
    td_string date = td_split(&time, ' ');
    for (size_t size = date.size; *date.bytes != '-' && size < strlen("0000-00-00"); size++)
        td_output_text(scratch, "0");
    td_output_copy(scratch, date.bytes, date.size);
    if (scale.kind == TD_DATES) return;
    td_output_text(scratch, "T");
    td_output_copy(scratch, time.bytes, time.size);
    if (scale.is_zoned) td_output_text(scratch, "Z");
}

static td_status spell_times(const td_cells *cells, td_output *scratch, td_kept_field *fields) {
    const td_time_scale scale = cells->layout.times;
    int64_t *counts;
    TD_TRY(td_cells_integers(cells, &counts));
    for (size_t i = 0; i < cells->count; i++) {
        TD_TRY(reserve(scratch, TD_PERIOD_ROOM));
        const char *start = scratch->at;
        if (scale.kind == TD_DURATIONS)
            write_duration(scratch, scale.tick, counts[i]);
        else
            write_instant(scratch, scale, counts[i]);
        fields[i].text = td_span(start, scratch->at);
    }
    return TD_OK;
}

static td_status spell_decimals(const td_cells *cells, td_output *scratch, td_kept_field *fields) {
    void *values;
    TD_TRY(td_cells_values(cells, &values));
    for (size_t i = 0; i < cells->count; i++) {
        TD_TRY(reserve(scratch, TD_DECIMAL_ROOM));
        char *start = scratch->at;
        scratch->at = td_format_decimal(start, &cells->layout, values, i);
        fields[i] = (td_kept_field){td_span(start, scratch->at), true};
    }
    return TD_OK;
}

static td_status spell_number(const td_tensor *numbers, size_t i, td_output *scratch, td_kept_field *field) {
    enum { ROOM = 1 << 10 }; /* more than the writer asks for one number */
    TD_TRY(td_work_charge(&scratch->arena->work, WORK_PER_CELL, scratch->err));
    if (!td_output_room(scratch, ROOM)) return scratch->status;
    const char *start = scratch->at;
    const td_tensor number = {.dtype = numbers->dtype,
                              .data = (char *)numbers->data + i * td_dtype_size(numbers->dtype)};
    TD_TRY(td_json_write_data(scratch, &number, false, td_str("")));
    const bool is_quoted = *start == '"';
    *field = (td_kept_field){td_span(start + is_quoted, scratch->at - is_quoted), !is_quoted};
    return TD_OK;
}

static td_dtype dtype_that_holds(td_arrow_layout layout) {
    if (layout.kind == TD_ARROW_BOOL || layout.meaning == TD_ARROW_BYTE_BOOL) return TD_BOOL;
    return layout.kind == TD_ARROW_NUMBER && layout.meaning == TD_ARROW_AS_STORED ? layout.dtype : TD_STRING;
}

static td_status spell_elements(const td_cells *cells, td_output *scratch, td_kept_field *fields) {
    const td_declaration as_sent = {.type.dtype = dtype_that_holds(cells->layout)};
    td_gaps gaps = td_gaps_start(&as_sent, true, cells->count, cells->arena, cells->err);
    td_tensor elements;
    TD_TRY(td_cells_elements(cells, &gaps, &elements));
    for (size_t i = 0; i < cells->count; i++) {
        if (td_cell_is_null(cells, i)) continue;
        if (elements.dtype != TD_STRING) {
            TD_TRY(spell_number(&elements, i, scratch, &fields[i]));
            continue;
        }
        const td_string text = ((const td_string *)elements.data)[i];
        TD_TRY(td_work_charge(&cells->arena->work, sizeof text + text.size, cells->err));
        if (!td_is_utf8(text)) return refuse_bytes(cells);
        fields[i].text = text.size ? text : td_str("");
    }
    return TD_OK;
}

static td_status spell_values(const td_cells *cells, td_output *scratch, td_kept_field *fields) {
    if (td_arrow_is_list(cells->layout)) return spell_lists(cells, scratch, fields);
    if (cells->layout.kind == TD_ARROW_STRUCT) return spell_structs(cells, scratch, fields);
    if (cells->layout.kind == TD_ARROW_DECIMAL) return spell_decimals(cells, scratch, fields);
    if (cells->layout.times.kind != TD_NOT_TIMES) return spell_times(cells, scratch, fields);
    return spell_elements(cells, scratch, fields);
}

static td_status spell_into(const td_cells *cells, td_output *scratch, td_kept_field *fields) {
    if (td_cells_first_value(cells) < cells->count) TD_TRY(spell_values(cells, scratch, fields));
    for (size_t i = 0; i < cells->count; i++)
        if (td_cell_is_null(cells, i)) fields[i] = (td_kept_field){td_str("null"), true};
    return scratch->status;
}

td_status td_spell_cells(const td_cells *cells, td_output *scratch, td_kept_field **fields) {
    TD_NEW(td_kept_field, spelled, cells->count, cells->arena, cells->err);
    *fields = spelled;
    return spell_into(cells, scratch, spelled);
}
