#include "core/ops/text/pattern_survey.h"

enum { MOST_COPIES = 1000 }; /* RE2 refuses more, in one count or in nested ones together */

static uint64_t capped(uint64_t copies) {
    return copies < MOST_COPIES ? copies : MOST_COPIES;
}

/* The larger count of "n}", "n,}" or "n,m}"; 0 for other text. */
static uint64_t count_in_braces(const char *at, const char *end) {
    uint64_t largest = 0, number = 0;
    for (; at < end && (td_is_digit(*at) || *at == ','); at++) {
        number = *at == ',' ? 0 : capped(number * 10 + (uint64_t)(*at - '0'));
        if (number > largest) largest = number;
    }
    return at < end && *at == '}' ? largest : 0;
}

/* As in \x{2000}, where the number is no count. */
static bool opens_code_point(const char *begin, const char *brace) {
    if (brace == begin || brace[-1] != 'x') return false;
    const char *backslashes = brace - 1;
    while (backslashes > begin && backslashes[-1] == '\\') backslashes--;
    return (brace - 1 - backslashes) % 2 == 1;
}

static bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c);
}

static void survey_symbols(td_string pattern, td_pattern_survey *survey) {
    for (size_t at = 0; at < pattern.size; at++) {
        char symbol = pattern.bytes[at];
        const char *next = at + 1 < pattern.size ? &pattern.bytes[at + 1] : "";
        if (is_one_of(symbol, ".[") || (symbol == '\\' && is_one_of(*next, "CdDpPsSwW"))) survey->sets++;
        if (symbol == '^' || (symbol == '\\' && is_one_of(*next, "AbB"))) survey->looks_back = true;
        if (symbol == '?' && is_one_of(*next, "imsU")) survey->has_flags = true;
        if (symbol == '\\' || (symbol == '[' && *next == '^')) at++;
    }
}

td_pattern_survey td_survey_pattern(td_string pattern) {
    td_pattern_survey survey = {.copies = 1};
    survey_symbols(pattern, &survey);
    const char *end = pattern.bytes + pattern.size;
    for (const char *at = pattern.bytes; at + 1 < end; at++) {
        if (*at == '\\' && (at[1] == 'p' || at[1] == 'P')) survey.unicode_classes++;
        uint64_t count = *at == '{' && !opens_code_point(pattern.bytes, at) ? count_in_braces(at + 1, end) : 0;
        survey.repeats += *at == '?' || *at == '*' ? 1 : count;
        if (count > 0) survey.copies = capped(survey.copies * count);
    }
    return survey;
}

/* The next two give the size of the class that starts `text`, or 0. */

static size_t bracketed_class_size(td_string text) {
    size_t at = td_starts_with(text, "[^") ? 2 : 1;
    for (size_t first = at; at < text.size; at++) {
        if (text.bytes[at] == ']') return at == first ? 0 : at + 1;
        if (text.bytes[at] == '\\') {
            at++;
        } else if (text.bytes[at] == '[') { /* as in [:alpha:], unless it ends a range */
            td_string rest = {text.bytes + at, text.size - at};
            const char *close = memchr(rest.bytes, ']', rest.size);
            bool is_named = td_starts_with(rest, "[:") && close && close - rest.bytes > 2 && close[-1] == ':';
            if (!is_named || text.bytes[at - 1] == '-') return 0;
            at = (size_t)(close - text.bytes);
        }
    }
    return 0;
}

static size_t class_size(td_string text) {
    if (td_starts_with(text, "[")) return bracketed_class_size(text);
    if (text.size < 2 || text.bytes[0] != '\\') return 0;
    if (is_one_of(text.bytes[1], "dDsSwW")) return 2;
    if (text.size < 3 || !is_one_of(text.bytes[1], "pP")) return 0;
    if (text.bytes[2] != '{') return 3;
    const char *close = memchr(text.bytes, '}', text.size);
    return close ? (size_t)(close - text.bytes) + 1 : 0;
}

/* Of "(?i)" or its like at the start of `text`, if `last` is ')'; of "(?:" or "(?i:", if it is ':'. Or 0. */
static size_t flags_size(td_string text, char last) {
    if (!td_starts_with(text, "(?")) return 0;
    size_t at = 2;
    while (at < text.size && is_one_of(text.bytes[at], "imsU-")) at++;
    return at < text.size && text.bytes[at] == last ? at + 1 : 0;
}

/* Of the character, escape, class or group that starts `text`; 0 if that is not certain. */
static size_t part_size(td_string text) {
    size_t at = 0, depth = 0;
    do {
        td_string rest = {text.bytes + at, text.size - at};
        size_t size = *rest.bytes == '[' ? bracketed_class_size(rest) : *rest.bytes == '\\' ? 2 : 1;
        if (size == 0 || size > rest.size || td_starts_with(rest, "\\Q")) return 0;
        if (*rest.bytes == '(') depth++;
        if (*rest.bytes == ')') depth--;
        at += size;
    } while (depth > 0 && at < text.size);
    return at;
}

/* As part_size, but a class or a count is one part; 0 also for a part that could make others optional or
 * change them. */
static size_t certain_part_size(td_string text) {
    size_t size = class_size(text);
    if (size > 0) return size;
    const char *end = text.bytes + text.size;
    if (*text.bytes == '{') return count_in_braces(text.bytes + 1, end) ? td_split(&text, '}').size + 1 : 0;
    bool is_long_escape = *text.bytes == '\\' && text.size > 1 && (text.bytes[1] == 'x' || td_is_digit(text.bytes[1]));
    return is_long_escape || *text.bytes == '|' || flags_size(text, ')') ? 0 : part_size(text);
}

td_string td_needed_text(td_string pattern) {
    td_string longest = td_str("");
    for (const char *at = pattern.bytes, *start = at, *end = at + pattern.size; at < end;) {
        size_t size = certain_part_size(td_span(at, end));
        if (size == 0) return td_str("");
        bool is_plain = (signed char)*at > 0 && !is_one_of(*at, "\\.^$*+?()[]{}");
        at += size;
        if (!is_plain || (at < end && is_one_of(*at, "*+?{"))) start = at;
        if ((size_t)(at - start) > longest.size) longest = td_span(start, at);
    }
    return longest;
}

/* Takes off leading flags, and groups that hold everything. */
static td_string unwrapped(td_string text) {
    while (td_starts_with(text, "(")) {
        size_t opening = flags_size(text, ')'), closing = 0;
        if (opening == 0 && part_size(text) == text.size) {
            opening = td_starts_with(text, "(?") ? flags_size(text, ':') : 1;
            closing = 1;
        }
        if (opening == 0) break;
        text = (td_string){text.bytes + opening, text.size - opening - closing};
    }
    return text;
}

bool td_read_branches(td_string pattern, td_branches *found) {
    td_string body = unwrapped(pattern);
    const char *start = body.bytes, *end = start + body.size;
    *found =
        (td_branches){.before = td_span(pattern.bytes, start), .after = td_span(end, pattern.bytes + pattern.size)};
    for (const char *at = start; at < end && found->count < TD_MOST_BRANCHES - 1;) {
        size_t size = part_size(td_span(at, end));
        if (size == 0 || flags_size(td_span(at, end), ')')) return false; /* flags reach into later branches */
        if (*at == '|') {
            found->branches[found->count++] = td_span(start, at);
            start = at + 1;
        }
        at += size;
    }
    found->branches[found->count++] = td_span(start, end);
    return found->count > 1;
}

bool td_read_class_run(td_string pattern, td_class_run *run) {
    size_t size = class_size(pattern);
    if (size == 0) return false;
    td_string repeat = {pattern.bytes + size, pattern.size - size};
    *run = (td_class_run){{pattern.bytes, size}, 1, repeat.size == 0 ? 1 : SIZE_MAX};
    if (repeat.size == 0 || td_string_is(repeat, "+")) return true;
    if (repeat.size != strlen("{n,}") || repeat.bytes[0] != '{' || !is_one_of(repeat.bytes[1], "123456789"))
        return false;
    run->least = (size_t)(repeat.bytes[1] - '0');
    return td_string_is((td_string){repeat.bytes + 2, 2}, ",}");
}

static bool take(td_string *text, td_string start) {
    if (text->size < start.size || memcmp(text->bytes, start.bytes, start.size) != 0) return false;
    *text = (td_string){text->bytes + start.size, text->size - start.size};
    return true;
}

/* Empty if no class starts `text`. */
static td_string take_class(td_string *text) {
    td_string members = {text->bytes, class_size(*text)};
    take(text, members);
    return members;
}

bool td_is_class_or_nothing(td_string pattern) {
    return take_class(&pattern).size > 0 && td_string_is(pattern, "*");
}

bool td_is_class_at_edges(td_string pattern) {
    bool is_at_start = take(&pattern, td_str("^"));
    td_string members = take_class(&pattern);
    if (members.size == 0) return false;
    if (is_at_start && td_string_is(pattern, "+")) return true;
    if (is_at_start && !(take(&pattern, td_str("+|")) && take(&pattern, members))) return false;
    return td_string_is(pattern, "+$");
}

static bool take_anything(td_string *text) {
    return take(text, td_str("\\C*")) || take(text, td_str("(?s:.*)"));
}

bool td_read_literal(td_string pattern, char *room, td_literal *literal) {
    static const char special[] = "\\.^$*+?()[]{}|", other_marks[] = " !\"#%&',-/:;<=>@_`~";
    bool is_open_before = take_anything(&pattern), in_group = take(&pattern, td_str("(?:"));
    const char *at = pattern.bytes, *end = at + pattern.size;
    size_t size = 0;
    while (at < end) {
        bool is_escape = *at == '\\' && at + 1 < end && (is_one_of(at[1], special) || is_one_of(at[1], other_marks));
        if (!is_escape && is_one_of(*at, special)) break;
        at += is_escape;
        room[size++] = *at++;
    }
    td_string rest = td_span(at, end);
    if (size == 0 || (in_group && !take(&rest, td_str(")")))) return false;
    bool is_open_after = take_anything(&rest);
    if (rest.size > 0) return false;
    *literal = (td_literal){{room, size}, is_open_before, is_open_after};
    return true;
}
