#include "core/ops/categorical/vocabulary_review.h"

#include "core/base/names.h"
#include "core/numbers/single.h"

#include <math.h>

/* Keras' get_vocabulary() starts with the mask, if the layer has one, and then the word for unknown keys. */
static td_status review_special_tokens(td_review *review, size_t input, const td_string *words, size_t count) {
    size_t masks = count > 0 && words[0].size == 0 ? 1 : 0;
    if (count <= masks || !td_string_is(words[masks], "[UNK]")) return TD_OK;
    return td_review_refuse(
        review, input,
        masks
            ? "starts with Keras' own \"\" and \"[UNK]\", but Lookup adds ids for unknown keys itself, so its ids are "
              "not Keras'; remove those entries, as get_vocabulary(include_special_tokens=False) does, and give "
              "\"mask_value\": \"\""
            : "starts with Keras' own \"[UNK]\", but Lookup adds ids for unknown keys itself, so its ids are not "
              "Keras'; remove that entry, as get_vocabulary(include_special_tokens=False) does");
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

/* Real categories can start with numbers too. Those are few ("30 days", "2 weeks"), rise ("1 room", "2 rooms") or
 * repeat a word ("5 stars", "4 stars"), where tf.Transform lists each token once, the most frequent first. */
static bool all_start_with_counts(const td_string *words, size_t count) {
    enum { FEWEST = 20 };
    double number = INFINITY;
    td_string token = td_str("");
    for (size_t i = 0; i < count; i++) {
        double number_before = number;
        td_string token_before = token;
        if (!split_count(words[i], &number, &token) || td_string_equal(token, token_before)) return false;
        if (number > number_before) return false;
    }
    return count >= FEWEST;
}

td_status td_review_vocabulary(td_review *review, size_t input, bool adds_unknown_ids) {
    const td_tensor *vocabulary = review->call->in[input];
    if (!td_review_has_values(review, input) || vocabulary->dtype != TD_STRING) return TD_OK;
    const td_string *words = vocabulary->data;
    size_t count = td_tensor_count(vocabulary);
    if (adds_unknown_ids) TD_TRY(review_special_tokens(review, input, words, count));
    bool is_first;
    TD_TRY(td_review_note_scan(review, vocabulary, &is_first));
    if (is_first && all_end_in_space(words, count))
        return td_review_refuse(review, input,
                                "has white space at the end of every entry, so a key without it is not found; remove "
                                "it from the entries, or pass them through a StringStrip step");
    if (is_first && all_start_with_counts(words, count))
        return td_review_refuse(review, input,
                                "has COUNT TOKEN in every entry, so a token alone is not found; remove the counts "
                                "(cut -d' ' -f2-), or have tf.Transform write it with store_frequency=False");
    return TD_OK;
}
