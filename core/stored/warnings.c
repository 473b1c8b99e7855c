#include "core/stored/warnings.h"

#include "core/op/review.h"

typedef struct {
    td_review review; /* first, so that its callbacks can find the rest */
    const td_pipeline *pipeline;
    const td_pipeline_source *source;
} file_review;

/* The constant or arg that is the step's input; NULL if a request or a step gives it. */
static const td_value *written_value(const td_review *review, size_t input) {
    const file_review *file = (const file_review *)review;
    td_values args = file->source->steps[review->step].args, constants = file->source->constants;
    for (size_t i = 0; i < args.count; i++)
        if (review->call->input_places[input] == &args.items[i].place) return &args.items[i];
    size_t slot = file->pipeline->steps[review->step].slots[input], first = file->source->variables.count;
    return slot >= first && slot - first < constants.count ? &constants.items[slot - first] : NULL;
}

static td_phrase name_of(const td_review *review, size_t input) {
    const td_value *value = written_value(review, input);
    return value ? td_place_text(&value->place) : td_op_input_name(review->call->op, input);
}

static td_status read_as_written(const td_review *review, size_t input, td_tensor *exact) {
    const td_value *value = written_value(review, input);
    *exact = (td_tensor){0};
    if (!value || !value->bare) return TD_OK;
    *exact = value->tensor;
    return value->bare->read(value, TD_FLOAT64, TD_READ_DECLARED | TD_READ_LIST, exact, review->arena, review->err);
}

td_status td_warnings_find(td_warnings *warnings, const td_pipeline *pipeline, const td_pipeline_source *source,
                           bool has_checks, td_arena *arena, td_error *err) {
    file_review file = {
        {.has_checks = has_checks, .name_of = name_of, .read_as_written = read_as_written, .arena = arena, .err = err},
        pipeline,
        source};
    td_review *review = &file.review;
    for (size_t i = 0; i < source->constants.count; i++)
        if (td_value_is_null(&source->constants.items[i]))
            TD_TRY(td_review_warn(
                review,
                TD_PLAIN " is null, which a step takes as NaN or as an input left out; give its value, or write "
                         "{\"dtype\":\"float32\",\"data\":\"NaN\"} if NaN is meant",
                td_place_text(&source->constants.items[i].place).text));
    for (; review->step < pipeline->step_count; review->step++) {
        const td_step *step = &pipeline->steps[review->step];
        review->call = &step->call;
        /* A folded step's inputs may have been released. */
        if (step->call.op->review && !step->folded) TD_TRY(step->call.op->review(review));
    }
    *warnings = (td_warnings){(const char *const *)review->warnings.bytes, review->warnings.size / sizeof(const char *),
                              (const char *const *)review->concealed_warnings.bytes};
    return TD_OK;
}

td_status td_warnings_add(td_warnings *warnings, const char *text, td_arena *arena, td_error *err) {
    size_t size = strlen(text) + 1, count = warnings->count;
    TD_NEW(char, lasting, size, arena, err);
    TD_NEW(const char *, items, count + 1, arena, err);
    TD_NEW(const char *, concealed, count + 1, arena, err);
    for (size_t i = 0; i < count; i++) {
        items[i] = warnings->items[i];
        concealed[i] = warnings->concealed[i];
    }
    items[count] = concealed[count] = memcpy(lasting, text, size);
    *warnings = (td_warnings){items, count + 1, concealed};
    return TD_OK;
}
