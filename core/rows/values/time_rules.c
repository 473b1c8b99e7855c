#include "core/rows/values/time_rules.h"

#include "core/rows/values/time_text.h"

static const char *const examples[] = {[TD_ANY_TIME] = "2025-03-04T05:06:07Z",
                                       [TD_NAIVE_TIME] = "2025-03-04T05:06:07",
                                       [TD_ZONED_TIME] = "2025-03-04T05:06:07Z",
                                       [TD_DURATION] = "PT90S"};

bool td_takes_time_sort(const td_declaration *input, td_time_sort given, td_phrase *problem) {
    static const char *const sorts[] = {
        [TD_NAIVE_TIME] = "a time with no zone", [TD_ZONED_TIME] = "a time with a zone", [TD_DURATION] = "a duration"};
    if (input->time == TD_ANY_TIME || input->time == given) return true;
    *problem =
        td_phrase_of("is %s, where %s is due, such as %s", sorts[given], sorts[input->time], examples[input->time]);
    return false;
}

bool td_number_to_count(const td_declaration *input, int64_t *count, td_phrase *problem) {
    if (input->refuses_bare_numbers) {
        *problem =
            td_phrase_of("is a number with no unit; send ISO 8601, such as %s, or export with a \"unit\" in inputs=",
                         examples[input->time]);
        return false;
    }
    int64_t from = td_units_in_second(input->number_unit), to = td_units_in_second(input->unit);
    if (to < from) *count = td_floor_divide(*count, from / to);
    if (to <= from || !__builtin_mul_overflow(*count, to / from, count)) return true;
    *problem = td_phrase_of("is out of range for a time in the unit %s", td_time_unit_names[input->number_unit]);
    return false;
}

bool td_text_to_count(const td_declaration *input, td_string text, int64_t *count, td_phrase *problem) {
    td_time_sort sort;
    if (td_read_time_text(text, input->unit, count, &sort)) return td_takes_time_sort(input, sort, problem);
    *problem = td_phrase_of("is %s ISO 8601, such as %s", input->refuses_bare_numbers ? "not" : "neither an int64 nor",
                            examples[input->time]);
    return false;
}
