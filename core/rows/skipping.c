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

/* The flags of `rejected` for the rows that an input has: all but those that it has omitted already. */
static void flag_own_rows(bool *own, const bool *rejected, int64_t count, const td_buffer *omitted) {
    const int64_t *lacking = (const int64_t *)omitted->bytes;
    size_t passed = 0, lacking_count = omitted->size / sizeof *lacking;
    for (int64_t row = 0; row < count; row++) {
        if (passed < lacking_count && lacking[passed] == row)
            passed++;
        else
            *own++ = rejected[row];
    }
}

td_status td_drop_rejected(td_inputs *inputs, td_tensor *tensors, int64_t **rows) {
    *rows = NULL;
    if (inputs->rejections.size == 0) return TD_OK;
    const int64_t count = inputs->record_count;
    TD_NEW(bool, rejected, (size_t)count, inputs->arena, inputs->err);
    TD_NEW(bool, own, (size_t)count, inputs->arena, inputs->err);
    TD_NEW(int64_t, kept, (size_t)count, inputs->arena, inputs->err);
    const td_rejection *found = (const td_rejection *)inputs->rejections.bytes;
    for (size_t i = 0; i < inputs->rejections.size / sizeof *found; i++)
        rejected[found[i].record - inputs->options.first_record] = true;

    for (size_t i = 0; i < inputs->stored->input_count; i++) {
        TD_TRY(td_work_charge(&inputs->arena->work, (uint64_t)count, inputs->err));
        bool has_omitted = inputs->omitted && inputs->omitted[i].size;
        if (has_omitted) flag_own_rows(own, rejected, count, &inputs->omitted[i]);
        TD_TRY(td_drop_rows(&tensors[i], has_omitted ? own : rejected, inputs->arena, inputs->err));
    }
    inputs->record_count = 0;
    for (int64_t row = 0; row < count; row++)
        if (!rejected[row]) kept[inputs->record_count++] = row;
    *rows = kept;
    return TD_OK;
}
