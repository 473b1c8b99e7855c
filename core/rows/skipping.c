#include "core/rows/skipping.h"

/* In stretches whose count fits a byte, which the compiler turns into vectors. */
static int64_t count_line_feeds(const char *at, const char *end) {
    enum { STRETCH = 128 };
    int64_t count = 0;
    for (; end - at >= STRETCH; at += STRETCH) {
        uint8_t found = 0;
        for (int i = 0; i < STRETCH; i++) found += at[i] == '\n';
        count += found;
    }
    for (; at < end; at++) count += *at == '\n';
    return count;
}

int64_t td_count_line_ends(const char *begin, const char *end) {
    int64_t count = count_line_feeds(begin, end);
    for (const char *at = begin; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        count += !(end - at > 1 && at[1] == '\n') && !(end - at > 2 && at[1] == '\r' && at[2] == '\n');
    return count;
}

int64_t td_line_at(td_inputs *inputs, const char *at) {
    const char *known = inputs->text.bytes + inputs->counted_bytes;
    inputs->counted_lines += at < known ? -td_count_line_ends(at, known) : td_count_line_ends(known, at);
    inputs->counted_bytes = (size_t)(at - inputs->text.bytes);
    return (inputs->options.first_line ? inputs->options.first_line : 1) + inputs->counted_lines;
}

td_status td_count_record_lines(td_inputs *inputs, int64_t count, td_arena *arena) {
    if (!inputs->text.bytes || inputs->record_lines) return TD_OK;
    TD_NEW(int64_t, lines, (size_t)count, arena, inputs->err);
    for (int64_t row = 0; row < count; row++)
        lines[row] = td_line_at(inputs, ((const char **)inputs->record_starts.bytes)[row]);
    inputs->record_lines = lines;
    return TD_OK;
}

td_status td_blame_row(td_inputs *inputs, int64_t row, td_status status) {
    if (!td_is_refusal(status)) return status;
    td_error *err = inputs->err;
    err->record = inputs->options.first_record + row;
    if (err->row != err->record) err->reason_names_row = false;
    if (inputs->text.bytes && !td_is_syntax_error(err))
        err->line = inputs->record_lines ? inputs->record_lines[row]
                                         : td_line_at(inputs, ((const char **)inputs->record_starts.bytes)[row]);
    return status;
}

td_status td_reject_row(td_inputs *inputs, int64_t row, td_status status) {
    td_blame_row(inputs, row, status);
    if (!td_is_refusal(status) || !inputs->options.skips_bad_records) return status;
    td_error *earliest = inputs->earliest_fault;
    if (earliest && inputs->err->record < earliest->record) *earliest = *inputs->err;
    return td_rejections_add(&inputs->rejections, inputs->arena, inputs->err);
}

/* A flag for each of the body's records. */
static td_status flag_rejected(const td_inputs *inputs, int64_t count, bool **flags) {
    TD_NEW(bool, rejected, (size_t)count, inputs->arena, inputs->err);
    const td_rejection *found = (const td_rejection *)inputs->rejections.bytes;
    for (size_t i = 0; i < inputs->rejections.size / sizeof *found; i++)
        rejected[found[i].record - inputs->options.first_record] = true;
    *flags = rejected;
    return TD_OK;
}

/* Those flags for the rows that an input has: all but the ones that it has omitted already. They may lie in `room`. */
static const bool *own_flags(const td_inputs *inputs, size_t input, const bool *rejected, int64_t count, bool *room) {
    if (!inputs->omitted || !inputs->omitted[input].size) return rejected;
    const int64_t *lacking = (const int64_t *)inputs->omitted[input].bytes;
    size_t passed = 0, lacking_count = inputs->omitted[input].size / sizeof *lacking;
    bool *own = room;
    for (int64_t row = 0; row < count; row++) {
        if (passed < lacking_count && lacking[passed] == row)
            passed++;
        else
            *own++ = rejected[row];
    }
    return room;
}

td_status td_drop_rejected(td_inputs *inputs, td_tensor *tensors, int64_t **rows) {
    *rows = NULL;
    if (inputs->rejections.size == 0) return TD_OK;
    const int64_t count = inputs->record_count;
    bool *rejected;
    TD_TRY(flag_rejected(inputs, count, &rejected));
    TD_NEW(bool, room, (size_t)count, inputs->arena, inputs->err);
    TD_NEW(int64_t, kept, (size_t)count, inputs->arena, inputs->err);
    for (size_t i = 0; i < inputs->stored->input_count; i++) {
        TD_TRY(td_work_charge(&inputs->arena->work, (uint64_t)count, inputs->err));
        TD_TRY(td_drop_rows(&tensors[i], own_flags(inputs, i, rejected, count, room), inputs->arena, inputs->err));
    }
    inputs->record_count = 0;
    for (int64_t row = 0; row < count; row++)
        if (!rejected[row]) kept[inputs->record_count++] = row;
    *rows = kept;
    return TD_OK;
}

td_status td_uncount_rejected_defaults(td_inputs *inputs, int64_t count) {
    if (inputs->rejections.size == 0 || !inputs->defaults) return TD_OK;
    bool *rejected;
    TD_TRY(flag_rejected(inputs, count, &rejected));
    TD_NEW(bool, room, (size_t)count, inputs->arena, inputs->err);
    for (size_t i = 0; i < inputs->stored->input_count; i++) {
        if (!inputs->defaults[i].count) continue;
        TD_TRY(td_work_charge(&inputs->arena->work, (uint64_t)count, inputs->err));
        td_defaults_uncount(&inputs->defaults[i], own_flags(inputs, i, rejected, count, room), (size_t)count);
    }
    return TD_OK;
}
