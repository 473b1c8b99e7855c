#include "core/rows/values/gaps.h"

#include "core/json/element.h"
#include "core/rows/values/time_rules.h"
#include "core/tensor/nan.h"

#include <endian.h>

/* Else "missing" lists callers' numbers, which say nothing of the counts that they and times have become. */
static bool lists_elements(const td_declaration *input) {
    return td_lists_values(input) && input->number_unit == input->unit;
}

/* For what is not written as the input's dtype is: a bool is 0 or 1, and a time is a count of the unit. */
static bool convert_other_kind(const td_declaration *input, td_string text, void *element, td_phrase *problem) {
    td_dtype dtype = input->type.dtype;
    if (dtype == TD_STRING) return false;
    if (!td_screens_numbers(input) && td_truth_as_number(text, dtype, element)) return true;
    return input->unit != TD_NO_UNIT && td_text_to_count(input, text, element, problem);
}

td_status td_cell_convert(const td_declaration *input, td_json_kind kind, td_string text, void *element, bool *missing,
                          td_phrase *problem) {
    td_dtype dtype = input->type.dtype;
    *missing = td_is_gap_in(dtype, kind, text);
    if (*missing) return TD_OK;
    td_status status = td_element_convert(kind, text, dtype, TD_READ_DECLARED | TD_READ_LOSSLESS, element, problem);
    if (status == TD_OK && td_screens_numbers(input)) {
        *missing = td_is_listed_value(input, element);
        return *missing || td_number_to_count(input, element, problem) ? TD_OK : TD_ERR_VALUE;
    }
    if (status != TD_OK && !td_is_listed_text(input, text) && convert_other_kind(input, text, element, problem))
        status = TD_OK;
    *missing =
        status == TD_OK ? lists_elements(input) && td_is_listed_value(input, element) : td_is_listed_text(input, text);
    return *missing ? TD_OK : status;
}

td_filler td_filler_of(const td_declaration *input, bool is_row) {
    const td_default *fallback = is_row ? &input->fallback : &input->item_fallback;
    bool is_one_element = fallback->is_row ? fallback->row.rank == 0 : fallback->tensor.rank == 0;
    if (fallback->given && is_one_element) return (td_filler){fallback->tensor.data, true};
    return (td_filler){td_nan_element(input->type.dtype), false};
}

td_phrase td_unfilled_text(const td_declaration *input, bool is_row) {
    return td_phrase_of("counts as missing, and the pipeline gives input %s no %s", td_excerpt(input->name).text,
                        is_row ? "default for a row" : "item_default");
}

static td_status convert_or_mark(td_element_rule *rule, td_json_kind kind, td_string text, size_t index, void *element,
                                 td_phrase *problem) {
    td_gaps *gaps = (td_gaps *)rule;
    if (kind == TD_JSON_NULL && gaps->null_is_nan) {
        kind = TD_JSON_NONFINITE;
        text = td_str("NaN");
    }
    bool missing;
    gaps->last_converted = index;
    TD_TRY(td_cell_convert(gaps->input, kind, text, element, &missing, problem));
    if (!missing) return TD_OK;
    if (td_filler_of(gaps->input, gaps->are_rows).element) return td_gaps_mark(gaps, index);
    *problem = td_unfilled_text(gaps->input, gaps->are_rows);
    return TD_ERR_VALUE;
}

td_gaps td_gaps_start(const td_declaration *input, bool are_rows, size_t count, td_arena *arena, td_error *err) {
    return (td_gaps){{input->type.dtype, convert_or_mark, td_screens_numbers(input)},
                     input,
                     are_rows,
                     .count = count,
                     .arena = arena,
                     .err = err};
}

td_status td_gaps_mark(td_gaps *gaps, size_t index) {
    if (!gaps->marks) gaps->marks = td_arena_zeroed(gaps->arena, gaps->count, 1, gaps->err);
    if (!gaps->marks) return td_failure(gaps->err);
    gaps->marks[index] = 1;
    return TD_OK;
}

td_status td_gaps_mark_all(td_gaps *gaps, const uint8_t *marks) {
    gaps->marks = td_arena_alloc(gaps->arena, gaps->count, 1, gaps->err);
    if (!gaps->marks) return td_failure(gaps->err);
    memcpy(gaps->marks, marks, gaps->count);
    return TD_OK;
}

td_status td_gaps_refuse(td_gaps *gaps, const td_tensor *tensor, size_t index, td_status code, const td_place *place,
                         const char *problem) {
    if (gaps->refuse) return gaps->refuse(gaps, index, code, problem);
    td_error_set(gaps->err, code, place, "input %s: %s", gaps->input->name.bytes, problem);
    return td_error_in_row(gaps->err, td_row_of(tensor, index));
}

td_status td_gaps_mark_listed(td_gaps *gaps, const td_tensor *tensor) {
    enum { WORK_PER_COMPARISON = 4 };
    if (!lists_elements(gaps->input)) return TD_OK;
    uint64_t comparisons = td_size_mul(gaps->count, (uint64_t)gaps->input->missing.values.shape[0]);
    TD_TRY(td_work_charge(&gaps->arena->work, td_size_mul(comparisons, WORK_PER_COMPARISON), gaps->err));
    size_t width = td_dtype_size(tensor->dtype);
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        for (size_t i = tile.first; i < tile.end; i++)
            if (!td_is_gap(gaps, i) && td_is_listed_value(gaps->input, (const char *)tensor->data + i * width))
                TD_TRY(td_gaps_mark(gaps, i));
    }
    return TD_OK;
}

static td_status fail_unfilled(const td_gaps *gaps, const td_tensor *tensor, const td_place *place) {
    size_t first = (size_t)((const uint8_t *)memchr(gaps->marks, 1, gaps->count) - gaps->marks);
    td_error_set(gaps->err, TD_ERR_VALUE, place, "%s: a value %s", td_place_text(place).text,
                 td_unfilled_text(gaps->input, gaps->are_rows).text);
    /* Below a record, the tensor is one value's items. */
    return gaps->err->row >= 0 ? TD_ERR_VALUE : td_error_in_row(gaps->err, td_row_of(tensor, first));
}

/* Eight marks, each 0 or 1, as eight bits. Mark k is bit 8k of the word. The factor has the bits 56 - 7k, so the
 * product has mark k at bit 56 + k. Its other terms fall past bit 63, or on distinct bits below 56, and never carry. */
TD_INLINE uint64_t bits_of_eight_marks(const uint8_t *marks) {
    uint64_t word;
    memcpy(&word, marks, sizeof word);
    return (le64toh(word) * 0x0102040810204080) >> 56;
}

/* Given `differs`, it only compares. */
TD_INLINE void visit_gap(char *element, const void *filler, size_t width, bool *differs) {
    if (differs)
        *differs |= memcmp(element, filler, width) != 0;
    else
        memcpy(element, filler, width);
}

/* Returns how many there are. Gaps come at random, so it takes 64 marks as the bits of a word, and visits those set. */
TD_INLINE uint64_t visit_tile(char *data, const uint8_t *marks, td_tile tile, const void *filler, size_t width,
                              bool *differs) {
    uint64_t count = 0;
    size_t i = tile.first;
    for (; i + 64 <= tile.end; i += 64) {
        uint64_t bits = 0;
        for (size_t shift = 0; shift < 64; shift += 8) bits |= bits_of_eight_marks(marks + i + shift) << shift;
        for (; bits; bits &= bits - 1, count++)
            visit_gap(data + (i + (size_t)__builtin_ctzll(bits)) * width, filler, width, differs);
    }
    for (; i < tile.end; i++) {
        if (marks[i]) visit_gap(data + i * width, filler, width, differs);
        count += marks[i];
    }
    return count;
}

TD_INLINE uint64_t visit_by_width(const td_tensor *tensor, const uint8_t *marks, td_tile tile, const void *filler,
                                  bool *differs) {
    switch (td_dtype_size(tensor->dtype)) {
    case 1: return visit_tile(tensor->data, marks, tile, filler, 1, differs);
    case 2: return visit_tile(tensor->data, marks, tile, filler, 2, differs);
    case 4: return visit_tile(tensor->data, marks, tile, filler, 4, differs);
    case 8: return visit_tile(tensor->data, marks, tile, filler, 8, differs);
    default: return visit_tile(tensor->data, marks, tile, filler, sizeof(td_string), differs);
    }
}

td_status td_gaps_settle_nans(td_gaps *gaps, const td_tensor *tensor) {
    td_filler filler = td_filler_of(gaps->input, gaps->are_rows);
    const void *not_a_number = td_nan_element(tensor->dtype);
    if (!gaps->marks || !not_a_number || !filler.element) return TD_OK;
    if (memcmp(filler.element, not_a_number, td_dtype_size(tensor->dtype)) != 0) return TD_OK;
    uint64_t count = 0;
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        bool differs = false;
        count += visit_by_width(tensor, gaps->marks, tile, not_a_number, &differs);
        if (differs) return TD_OK;
    }
    if (filler.is_default) gaps->defaults_used += count;
    gaps->marks = NULL;
    return TD_OK;
}

td_status td_gaps_fill(td_gaps *gaps, const td_tensor *tensor, const td_place *place) {
    if (!gaps->marks) return TD_OK;
    td_filler filler = td_filler_of(gaps->input, gaps->are_rows);
    if (!filler.element) return fail_unfilled(gaps, tensor, place);
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        uint64_t filled = visit_by_width(tensor, gaps->marks, tile, filler.element, NULL);
        if (filler.is_default) gaps->defaults_used += filled;
    }
    return TD_OK;
}
