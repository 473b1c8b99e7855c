#include "core/stored/warnings.h"

#include "core/base/names.h"
#include "core/numbers/single.h"

#include <inttypes.h>
#include <stdio.h>

enum { X, TABLE }; /* Lookup's and Bucketize's inputs */

typedef struct {
    const td_pipeline_source *source;
    const td_declaration *inputs;
    const td_step *step; /* NULL before the steps */
    size_t number;       /* of that step */
    td_buffer scanned;   /* the data of tables that have been read through: steps may share a large one */
    td_buffer found;     /* of const char * */
    td_arena *arena;
    td_error *err;
} reviewer;

TD_PRINTF(2) static td_status warn(reviewer *r, const char *format, ...) {
    enum { LONGEST = 800 };
    TD_NEW(char, text, LONGEST, r->arena, r->err);
    if (r->step) (void)snprintf(text, LONGEST, "step %zu (%s): ", r->number, r->step->call.op->name);
    size_t prefix = strlen(text);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text + prefix, LONGEST - prefix, format, values);
    va_end(values);
    return td_buffer_append(&r->found, (const void *)&text, sizeof text, r->arena, r->err);
}

static td_status note_scan(reviewer *r, const td_tensor *table, bool *is_first) {
    const void *const *scanned = (const void *const *)r->scanned.bytes;
    *is_first = false;
    for (size_t i = 0; i < r->scanned.size / sizeof *scanned; i++)
        if (scanned[i] == table->data) return TD_OK;
    *is_first = true;
    return td_buffer_append(&r->scanned, (const void *)&table->data, sizeof table->data, r->arena, r->err);
}

/* The constant or arg that is the step's input; NULL if a request or a step gives it. */
static const td_value *written_value(const reviewer *r, size_t input) {
    td_values args = r->source->steps[r->number].args, constants = r->source->constants;
    for (size_t i = 0; i < args.count; i++)
        if (r->step->call.input_places[input] == &args.items[i].place) return &args.items[i];
    size_t slot = r->step->slots[input], first = r->source->variables.count;
    return slot >= first && slot - first < constants.count ? &constants.items[slot - first] : NULL;
}

static td_phrase name_of(const reviewer *r, size_t input) {
    const td_value *value = written_value(r, input);
    return value ? td_place_text(&value->place) : td_op_input_name(r->step->call.op, input);
}

static bool has_values(const td_call *call, size_t input) {
    return call->in[input] && !td_is_type(call->in[input]);
}

static int64_t integer_arg(const td_call *call, const char *name) {
    size_t i = 0;
    while (strcmp(call->op->args[i].name, name) != 0) i++;
    return call->args[i].integer;
}

/* Keras' get_vocabulary() starts with the mask, if the layer has one, and then the word for unknown keys. */
static td_status review_special_tokens(reviewer *r, const td_string *words, size_t count) {
    size_t masks = count > 0 && words[0].size == 0 ? 1 : 0;
    if (count <= masks || !td_string_is(words[masks], "[UNK]") || !integer_arg(&r->step->call, "num_oov")) return TD_OK;
    return warn(r,
                "%s starts with Keras' own %s\"[UNK]\", but Lookup adds ids for unknown keys itself, so its ids are "
                "not Keras'; remove %s, as get_vocabulary(include_special_tokens=False) does%s",
                name_of(r, TABLE).text, masks ? "\"\" and " : "", masks ? "those entries" : "that entry",
                masks ? ", and give \"mask_value\": \"\"" : "");
}

static bool all_end_in_space(const td_string *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!words[i].size || !td_is_space(words[i].bytes[words[i].size - 1])) return false;
    return count > 0;
}

/* With weights or labels, tf.Transform's count has a fraction. */
static bool split_count(td_string line, double *count, td_string *token) {
    if (!line.size || !td_is_digit(line.bytes[0])) return false;
    const char *end = line.bytes + line.size, *space = td_parse_float64(line.bytes, end, count);
    if (!space || end - space < 2 || *space != ' ') return false;
    *token = td_span(space + 1, end);
    return true;
}

/* Real categories can start with numbers too. Those rise ("1 room", "2 rooms") or repeat a word ("5 stars",
 * "4 stars"), where tf.Transform lists each token once, and by default the most frequent first. */
static bool all_start_with_counts(const td_string *words, size_t count) {
    bool always_rises = true;
    double number = 0;
    td_string token = td_str("");
    for (size_t i = 0; i < count; i++) {
        double number_before = number;
        td_string token_before = token;
        if (!split_count(words[i], &number, &token) || td_string_equal(token, token_before)) return false;
        if (i > 0 && number <= number_before) always_rises = false;
    }
    return !always_rises;
}

static td_status review_vocabulary(reviewer *r) {
    const td_tensor *vocabulary = r->step->call.in[TABLE];
    if (!has_values(&r->step->call, TABLE) || vocabulary->dtype != TD_STRING) return TD_OK;
    const td_string *words = vocabulary->data;
    size_t count = td_tensor_count(vocabulary);
    TD_TRY(review_special_tokens(r, words, count));
    bool is_first;
    TD_TRY(note_scan(r, vocabulary, &is_first));
    if (is_first && all_end_in_space(words, count))
        TD_TRY(warn(r,
                    "every entry of %s ends in white space, as %s does, so a key without it is not found; remove it "
                    "from the entries, or pass them through a StringStrip step",
                    name_of(r, TABLE).text, td_quote(words[0]).text));
    if (is_first && all_start_with_counts(words, count))
        TD_TRY(warn(r,
                    "every entry of %s is COUNT TOKEN, as %s is, so a token alone is not found; remove the counts "
                    "(cut -d' ' -f2-), or have tf.Transform write it with store_frequency=False",
                    name_of(r, TABLE).text, td_quote(words[0]).text));
    return TD_OK;
}

/* Sets *changed to the first boundary that `rounded` does not hold as it is written, or to an empty phrase. */
static td_status find_rounded(reviewer *r, const td_value *written, const td_tensor *rounded, td_phrase *changed) {
    td_arena mark = *r->arena;
    td_tensor exact = written->tensor;
    TD_TRY(written->bare->read(written, TD_FLOAT64, TD_READ_DECLARED | TD_READ_LIST, &exact, r->arena, r->err));
    *changed = (td_phrase){0};
    for (size_t i = 0, count = td_tensor_count(rounded); i < count && !changed->text[0]; i++)
        if (td_float_at(&exact, i) != td_float_at(rounded, i))
            *changed = td_phrase_of("%s to %.17g", td_element_text(&exact, i).text, td_float_at(rounded, i));
    td_arena_rewind(r->arena, &mark);
    return TD_OK;
}

static td_status review_boundaries(reviewer *r) {
    const td_tensor *rounded = r->step->call.in[TABLE];
    const td_value *written = written_value(r, TABLE);
    if (!written || !written->bare || (rounded->dtype != TD_FLOAT32 && rounded->dtype != TD_FLOAT16)) return TD_OK;
    bool is_first;
    TD_TRY(note_scan(r, rounded, &is_first));
    if (!is_first) return TD_OK;
    td_phrase changed;
    TD_TRY(find_rounded(r, written, rounded, &changed));
    if (!changed.text[0]) return TD_OK;
    return warn(r,
                "%s has no dtype, so the boundaries are rounded to x's %s, which changes %s; write them as "
                "{\"dtype\":\"float64\",\"data\":[...]} to equal NumPy and scikit-learn, or as float32 to equal Keras",
                name_of(r, TABLE).text, td_dtype_name(rounded->dtype), changed.text);
}

/* The size of the last axis of what a request or a step gives; 0 or less if it is not known. */
static int64_t column_count(const reviewer *r, size_t input) {
    if (!td_step_reads_slot(r->step, input)) return TD_UNKNOWN_SIZE;
    size_t slot = r->step->slots[input];
    const td_tensor *type = slot < r->source->variables.count ? &r->inputs[slot].type : r->step->call.in[input];
    if (type->ragged && type->rank == 1) return 1;
    return type->rank > 0 ? type->shape[type->rank - 1] : TD_UNKNOWN_SIZE;
}

/* With `broadcasts`, one column meets any number of values. */
static td_status review_statistics(reviewer *r, bool broadcasts) {
    const td_call *call = &r->step->call;
    int64_t columns = column_count(r, X);
    if (columns <= 0 || (broadcasts && columns == 1)) return TD_OK;
    for (size_t i = X + 1; i < call->input_count; i++) {
        if (!has_values(call, i) || call->in[i]->rank != 1 || call->in[i]->ragged) continue;
        int64_t size = call->in[i]->shape[0];
        if (size == 1 || size == columns) continue;
        TD_TRY(warn(r,
                    "%s has %" PRId64 " values, but the declared shapes give %s a last axis of %" PRId64
                    ", so requests will fail; give one value, or one for each column, or correct the input's shape",
                    name_of(r, i).text, size, td_op_input_name(call->op, X).text, columns));
    }
    return TD_OK;
}

static td_status review_step(reviewer *r) {
    static const char *const arithmetic[] = {"Add", "Sub", "Mul", "Div", NULL};
    td_string op = td_str(r->step->call.op->name);
    if (td_string_is(op, "Lookup")) return review_vocabulary(r);
    if (td_string_is(op, "Bucketize")) return review_boundaries(r);
    if (td_string_is(op, "Standardize")) return review_statistics(r, false);
    return td_name_index(op, arithmetic) >= 0 ? review_statistics(r, true) : TD_OK;
}

td_status td_warnings_find(td_warnings *warnings, const td_pipeline *pipeline, const td_pipeline_source *source,
                           const td_declaration *inputs, td_arena *arena, td_error *err) {
    reviewer r = {.source = source, .inputs = inputs, .arena = arena, .err = err};
    for (size_t i = 0; i < source->constants.count; i++)
        if (td_value_is_null(&source->constants.items[i]))
            TD_TRY(warn(&r,
                        "%s is null, which a step takes as NaN or as an input left out; give its value, or write "
                        "{\"dtype\":\"float32\",\"data\":\"NaN\"} if NaN is meant",
                        td_place_text(&source->constants.items[i].place).text));
    for (; r.number < pipeline->step_count; r.number++) {
        r.step = &pipeline->steps[r.number];
        if (!r.step->folded) TD_TRY(review_step(&r)); /* a folded step's inputs may have been released */
    }
    *warnings = (td_warnings){(const char *const *)r.found.bytes, r.found.size / sizeof(const char *)};
    return TD_OK;
}
