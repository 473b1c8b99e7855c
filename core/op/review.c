#include "core/op/review.h"

#include <inttypes.h>

static td_status add_text(td_review *review, td_buffer *list, const td_error *warning) {
    td_message message = td_error_message(warning);
    size_t size = strlen(message.text) + 1;
    TD_NEW(char, text, size, review->arena, review->err);
    memcpy(text, message.text, size);
    return td_buffer_append(list, (const void *)&text, sizeof text, review->arena, review->err);
}

static bool is_size_or_name(const td_error *warning, size_t number, td_string text, const void *context) {
    const td_review *review = context;
    if (warning->pieces[number].is_number) return true;
    for (size_t i = 0; review->call && i < review->call->input_count; i++)
        if (review->call->in[i] && td_string_is(text, review->name_of(review, i).text)) return true;
    return td_is_fixed_name(review->call ? review->call->op : NULL, text);
}

td_status td_review_warn(td_review *review, const char *format, ...) {
    td_error warning;
    td_error_set(&warning, TD_ERR_VALUE, NULL, TD_PLAIN, "");
    if (review->call) td_error_in_step(&warning, review->step, review->call->op->name);
    va_list values;
    va_start(values, format);
    td_error_append_list(&warning, format, values);
    va_end(values);
    TD_TRY(add_text(review, &review->warnings, &warning));
    td_error_conceal(&warning, is_size_or_name, review);
    return add_text(review, &review->concealed_warnings, &warning);
}

td_status td_review_refuse(td_review *review, size_t input, const char *fault) {
    if (review->has_checks) return TD_OK;
    td_error_set(review->err, TD_ERR_VALUE, review->call->input_places[input],
                 TD_PLAIN " " TD_PLAIN ". If it is meant as it is, add \"checks\" with a known answer",
                 review->name_of(review, input).text, fault);
    return td_error_in_step(review->err, review->step, review->call->op->name);
}

td_status td_review_note_scan(td_review *review, const td_tensor *table, bool *is_first) {
    const void *const *scanned = (const void *const *)review->scanned.bytes;
    *is_first = false;
    for (size_t i = 0; i < review->scanned.size / sizeof *scanned; i++)
        if (scanned[i] == table->data) return TD_OK;
    *is_first = true;
    return td_buffer_append(&review->scanned, (const void *)&table->data, sizeof table->data, review->arena,
                            review->err);
}

/* The size of the last axis of what a request or a step gives; 0 or less if it is not known. */
static int64_t column_count(const td_tensor *x) {
    if (!td_is_type(x)) return TD_UNKNOWN_SIZE;
    if (x->ragged && x->rank == 1) return 1;
    return x->rank > 0 ? x->shape[x->rank - 1] : TD_UNKNOWN_SIZE;
}

td_status td_review_statistics(td_review *review) {
    const td_call *call = review->call;
    int64_t columns = column_count(call->in[0]);
    if (columns <= 0) return TD_OK;
    for (size_t i = 1; i < call->input_count; i++) {
        if (!td_review_has_values(review, i) || call->in[i]->rank != 1 || call->in[i]->ragged) continue;
        int64_t size = call->in[i]->shape[0];
        if (size == 1 || size == columns) continue;
        TD_TRY(td_review_warn(
            review,
            "%s has %" PRId64 " values, but the declared shapes give %s a last axis of %" PRId64
            ", so requests will fail; give one value, or one for each column, or correct the input's shape",
            review->name_of(review, i).text, size, td_op_input_name(call->op, 0).text, columns));
    }
    return TD_OK;
}

td_status td_review_operands(td_review *review) {
    return column_count(review->call->in[0]) == 1 ? TD_OK : td_review_statistics(review);
}
