#include "core/ops/text/pattern.h"

#include "core/base/sizes.h"
#include "core/ops/text/sieve.h"

#include <inttypes.h>
#include <stdlib.h>

/* RE2's own cap covers neither parsing nor time, which the first three bound. To compile a run of optional parts takes
 * time by the square of their number. */
enum { MOST_BYTES = 16 << 10, MOST_CLASSES = 64, MOST_REPEATS = 2 << 10, PROGRAM_MEMORY = 2 << 20 };
enum { MOST_STEPS = 1 << 25 }; /* of one search: its bytes times the pattern's width */

enum { MOST_TOGETHER = 64, SHORT_TEXT = 128 }; /* strings that are admitted at once, and the bytes of each */
enum { MOST_TRIES = 3 };                       /* at single places, before a search */

enum { COMPILE_NS = 20000, COMPILE_BYTE_NS = 1000, COMPILE_CLASS_NS = 1000000, COMPILE_PAIR_NS = 10 };
enum { LONGEST_COMPILE_NS = 100000000 };
enum { SEARCH_NS = 80, BYTE_NS = 2, STEP_NS = 4, RUN_NS = 10, UNFELT_NS = 100000 };
enum { BYTE_WIDTH = 8, CLASS_WIDTH = 64 }; /* what a byte of a pattern, and a Unicode class, can add to its width */

enum { OUTSIDE, INSIDE, NOT_ASCII }; /* byte_kinds */

static td_status check_size(td_call *call, uint64_t size, int most, const char *what) {
    if (size <= (uint64_t)most) return TD_OK;
    return td_fail_arg(call, TD_PATTERN_ARG, TD_ERR_ARG, "pattern has %" PRIu64 " %s, and the most is %d", size, what,
                       most);
}

typedef struct {
    size_t programs; /* RE2's cap on them and on their caches of states */
    size_t charged;  /* with the parsed pattern, and a search's scratch */
} pattern_memory;

/* Room for every state of a simple pattern. Plain text has one for each instruction, and each set of characters or
 * repeat can double them. RE2 keeps to the cap if there are more, by forgetting some. */
static pattern_memory memory_for(td_string text, td_pattern_survey survey) {
    enum { LEAST = 64 << 10, CACHES = 3, SET_SIZE = 12, CLASS_SIZE = 2000, FOLDED_SIZE = 4, PARSED_BYTES = 128 };
    uint64_t instructions = survey.copies * (4 + text.size * (survey.has_flags ? FOLDED_SIZE : 1) +
                                             survey.sets * SET_SIZE + survey.unicode_classes * CLASS_SIZE);
    uint64_t doublings = 1 + survey.sets * survey.copies + survey.repeats;
    uint64_t states = td_size_mul(instructions, UINT64_C(1) << (doublings < 32 ? doublings : 32));
    uint64_t state_bytes = 64 + instructions * (sizeof(int) + sizeof(void *));
    uint64_t programs = td_size_add(LEAST, td_size_mul(states, CACHES * state_bytes));
    uint64_t beside = LEAST + instructions * PARSED_BYTES;
    if (programs > PROGRAM_MEMORY) programs = PROGRAM_MEMORY;
    return (pattern_memory){programs, programs + (beside < PROGRAM_MEMORY ? beside : PROGRAM_MEMORY)};
}

static td_status compile(td_call *call, td_string text, bool longest, const td_regex **compiled) {
    td_pattern_survey survey = td_survey_pattern(text);
    uint64_t ns = survey.copies * (text.size * COMPILE_BYTE_NS + survey.unicode_classes * COMPILE_CLASS_NS);
    ns += survey.repeats * survey.repeats * COMPILE_PAIR_NS;
    TD_TRY(td_call_charge(call, 1, COMPILE_NS + (ns < LONGEST_COMPILE_NS ? ns : LONGEST_COMPILE_NS)));
    pattern_memory memory = memory_for(text, survey);
    TD_TRY(td_arena_foresee(call->arena, memory.charged, call->err));
    td_regex *regex = td_regex_compile(text, memory.programs, longest);
    TD_TRY(td_call_adopt(call, regex, td_regex_free, memory.charged));
    *compiled = regex;
    td_string error = td_regex_error(regex);
    if (error.size == 0) return TD_OK;
    return td_fail_arg(call, TD_PATTERN_ARG, TD_ERR_ARG, "pattern %s is refused by RE2: %s",
                       td_quote(td_text_arg(call, TD_PATTERN_ARG, "")).text, td_excerpt(error).text);
}

td_status td_pattern_compile_branches(td_call *call, const td_regex **branches, size_t *count) {
    td_string whole = td_text_arg(call, TD_PATTERN_ARG, "");
    td_branches found;
    *count = 0;
    if (!td_read_branches(whole, &found)) return TD_OK;
    size_t most = found.count * memory_for(whole, td_survey_pattern(whole)).charged;
    if (!td_arena_has_room(call->arena, most + whole.size)) return TD_OK;
    TD_NEW(char, text, whole.size, call->arena, call->err);
    for (size_t i = 0; i < found.count; i++) {
        td_string parts[] = {found.before, found.branches[i], found.after};
        size_t size = 0;
        for (size_t part = 0; part < sizeof parts / sizeof *parts; size += parts[part++].size)
            memcpy(text + size, parts[part].bytes, parts[part].size);
        TD_TRY(compile(call, (td_string){text, size}, false, &branches[i]));
    }
    *count = found.count;
    return TD_OK;
}

static bool matches_whole(const td_regex *regex, td_string text) {
    return td_regex_match(regex, text, 0, text.size, TD_WHOLE, NULL, 0);
}

static void fill_byte_kinds(td_pattern *pattern) {
    memset(pattern->byte_kinds, NOT_ASCII, sizeof pattern->byte_kinds);
    for (int code = 0; code < 0x80; code++) {
        char byte = (char)code;
        pattern->byte_kinds[code] = matches_whole(pattern->regex, (td_string){&byte, 1}) ? INSIDE : OUTSIDE;
    }
}

/* ^, $ and \b ask only whether each neighbour is a word's character, a line feed, another, or none. Whatever holds
 * beside a line feed or another character holds beside none too, so these are all the places that differ. */
static bool can_match_empty(const td_regex *regex) {
    td_string text = td_str("aa");
    for (size_t at = 0; at <= text.size; at++)
        if (td_regex_match(regex, text, at, at, TD_WHOLE, NULL, 0)) return true;
    return matches_whole(regex, td_str(""));
}

static td_status find_shortcut(td_call *call, td_string text, td_pattern_use use, td_pattern *pattern) {
    pattern->is_class_or_nothing = use == TD_TO_TEST && td_is_class_or_nothing(text);
    pattern->is_class_at_edges = use != TD_TO_TEST && td_is_class_at_edges(text);
    if (pattern->is_class_or_nothing || pattern->is_class_at_edges) fill_byte_kinds(pattern);
    TD_NEW(char, room, text.size, call->arena, call->err);
    td_literal literal;
    if (td_read_literal(text, room, &literal) &&
        (use == TD_TO_TEST || !(literal.is_open_before || literal.is_open_after)))
        pattern->literal = literal;
    return TD_OK;
}

td_status td_pattern_compile(td_call *call, td_pattern_use use, td_pattern *pattern) {
    td_string text = td_text_arg(call, TD_PATTERN_ARG, "");
    TD_TRY(check_size(call, text.size, MOST_BYTES, "bytes"));
    td_pattern_survey survey = td_survey_pattern(text);
    TD_TRY(check_size(call, survey.unicode_classes, MOST_CLASSES, "Unicode classes"));
    TD_TRY(check_size(call, survey.repeats, MOST_REPEATS, "repeats"));

    bool in_group = use == TD_TO_EXTRACT && text.size > 2 && *text.bytes == '(' && text.bytes[text.size - 1] == ')';
    *pattern = (td_pattern){.groups = in_group};
    pattern->is_run = td_read_class_run(in_group ? (td_string){text.bytes + 1, text.size - 2} : text, &pattern->run);
    TD_TRY(compile(call, pattern->is_run ? pattern->run.members : text, false, &pattern->regex));
    if (pattern->is_run) {
        fill_byte_kinds(pattern);
        return TD_OK;
    }
    TD_TRY(find_shortcut(call, text, use, pattern));
    pattern->needed = td_needed_text(text);
    pattern->starts_with_needed = pattern->needed.size > 0 && pattern->needed.bytes == text.bytes;
    pattern->looks_back = survey.looks_back;
    pattern->groups = td_regex_groups(pattern->regex);
    /* A Unicode class has over a thousand instructions, of which a byte meets few. */
    uint64_t written = survey.copies * ((text.size + 1) * BYTE_WIDTH + survey.unicode_classes * CLASS_WIDTH);
    uint64_t instructions = td_regex_instructions(pattern->regex) + 1;
    pattern->width = written < instructions ? written : instructions;
    if (use != TD_TO_TEST) td_regex_prepare_search(pattern->regex);
    if (use == TD_TO_FIND_ALL && can_match_empty(pattern->regex)) return compile(call, text, true, &pattern->longest);
    return TD_OK;
}

static td_status admit_one(td_call *call, const td_pattern *pattern, size_t i) {
    size_t size = ((const td_string *)call->in[0]->data)[i].size, characters;
    if (!pattern->is_run) {
        if (td_size_mul(size, pattern->width) > MOST_STEPS) {
            return td_fail_element(call, 0, i,
                                   "has %zu bytes, and this pattern can search %" PRIu64
                                   "; split the text, or simplify the pattern",
                                   size, MOST_STEPS / pattern->width);
        }
        /* The usual time is charged, but a worst case that would be felt must fit in the allowance too. */
        uint64_t worst_ns = size * pattern->width * STEP_NS;
        if (worst_ns > UNFELT_NS) TD_TRY(td_work_foresee(&call->arena->work, worst_ns, call->err));
        TD_TRY(td_call_charge(call, size, BYTE_NS));
    }
    TD_TRY(td_call_progress(call, size));
    return td_count_characters(call, i, &characters);
}

/* NULL if it is absent. Both are UTF-8, so equal bytes are whole characters. */
static const char *find_literal(td_string text, size_t from, td_string wanted) {
    for (size_t at = from; (at = td_likely_place(text, at, wanted)) != SIZE_MAX; at++)
        if (wanted.size <= 2 || memcmp(text.bytes + at, wanted.bytes, wanted.size) == 0) return text.bytes + at;
    return NULL;
}

td_status td_pattern_admit_more(td_call *call, const td_pattern *pattern, size_t i, td_admission *admission) {
    if (i < admission->end) return admit_one(call, pattern, i);
    const td_string *strings = call->in[0]->data;
    size_t last = td_min_size(i + MOST_TOGETHER, td_tensor_count(call->in[0])), end = i;
    td_string all = {strings[i].bytes, 0};
    while (end < last && (uintptr_t)strings[end].bytes == (uintptr_t)all.bytes + all.size &&
           strings[end].size <= SHORT_TEXT && strings[end].size * pattern->width * STEP_NS <= UNFELT_NS)
        all.size += strings[end++].size;
    bool is_utf8 = td_is_all_ascii(all) || (end > i + 1 && td_are_alphabetic_utf8(strings + i, end - i, all));
    *admission = (td_admission){end, end > i && is_utf8, false};
    if (!admission->is_admitted) return admit_one(call, pattern, i);
    if (!pattern->is_run) TD_TRY(td_call_charge(call, all.size, BYTE_NS));
    bool seeks_literal = pattern->literal.text.size > 0 && end > i + 1;
    admission->cannot_match = seeks_literal && !find_literal(all, 0, pattern->literal.text);
    return td_call_progress(call, all.size * (seeks_literal ? pattern->literal.text.size : 1));
}

/* Any search may read all that is left, even to find a short match. Polls come as often as that needs. */
static td_status charge_search(td_call *call, const td_pattern *pattern, size_t bytes_left) {
    TD_TRY(td_call_charge(call, 1, SEARCH_NS));
    return td_call_progress(call, bytes_left * pattern->width);
}

/* Moves *at past up to `most` characters of one kind, INSIDE or OUTSIDE the class, and counts them. */
TD_INLINE td_status skip_kind(td_call *call, const td_pattern *pattern, td_string text, uint8_t kind, size_t most,
                              size_t *at, size_t *count) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    for (*count = 0; *at < text.size && *count < most; (*count)++) {
        size_t room = most - *count < TD_TEXT_STRETCH ? most - *count : TD_TEXT_STRETCH;
        size_t next = *at, limit = text.size - next < room ? text.size : next + room;
        while (next < limit && pattern->byte_kinds[bytes[next]] == kind) next++;
        *count += next - *at;
        *at = next;
        bool stopped_early = next < limit;
        if (stopped_early && pattern->byte_kinds[bytes[next]] != NOT_ASCII) break;
        if (!stopped_early && (next == text.size || *count == most)) break;

        /* This character is not ASCII, or starts another stretch. */
        TD_TRY(stopped_early ? td_call_charge(call, 1, SEARCH_NS) : td_call_poll(call));
        size_t after = td_after_character(text, next);
        if (matches_whole(pattern->regex, td_span(text.bytes + next, text.bytes + after)) != (kind == INSIDE)) break;
        *at = after;
    }
    return TD_OK;
}

static td_status search_run(td_call *call, const td_pattern *pattern, td_string text, size_t at, td_string *match) {
    while (at < text.size) {
        size_t from = at, count;
        TD_TRY(skip_kind(call, pattern, text, OUTSIDE, SIZE_MAX, &at, &count));
        size_t start = at;
        TD_TRY(skip_kind(call, pattern, text, INSIDE, pattern->run.most, &at, &count));
        TD_TRY(td_call_progress(call, RUN_NS + at - from));
        if (count < pattern->run.least) continue;
        *match = td_span(text.bytes + start, text.bytes + at);
        break;
    }
    return TD_OK;
}

/* No branch depends on a byte, since words end at random. */
bool td_pattern_short_runs(const td_pattern *pattern, td_string text, td_string *runs, size_t *count) {
    if (!pattern->is_run || text.size > TD_SHORT_RUN_TEXT || pattern->run.most < text.size) return false;
    uint16_t edges[TD_SHORT_RUN_TEXT + 1];
    size_t edge_count = 0;
    uint8_t all_bits = 0;
    bool was_inside = false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        bool is_inside = pattern->byte_kinds[byte] == INSIDE;
        all_bits |= byte;
        edges[edge_count] = (uint16_t)i;
        edge_count += is_inside != was_inside;
        was_inside = is_inside;
    }
    if (all_bits > INT8_MAX) return false;
    edges[edge_count] = (uint16_t)text.size;
    size_t found = 0;
    for (size_t i = 0; i < edge_count; i += 2) {
        runs[found] = td_span(text.bytes + edges[i], text.bytes + edges[i + 1]);
        found += runs[found].size >= pattern->run.least;
    }
    *count = found;
    return true;
}

static bool is_literal(const td_literal *literal, td_string text) {
    td_string wanted = literal->text;
    if (literal->is_open_before && literal->is_open_after) return find_literal(text, 0, wanted);
    if (!literal->is_open_before && !literal->is_open_after) return td_string_equal(text, wanted);
    if (text.size < wanted.size) return false;
    return memcmp(text.bytes + (literal->is_open_before ? text.size - wanted.size : 0), wanted.bytes, wanted.size) == 0;
}

/* The kind of the first byte that is not INSIDE, if there is one. */
static uint8_t first_other_kind(const td_pattern *pattern, td_string text) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t kind = pattern->byte_kinds[(uint8_t)text.bytes[i]];
        if (kind != INSIDE) return kind;
    }
    return INSIDE;
}

static bool has_edges_outside(const td_pattern *pattern, td_string text) {
    return text.size == 0 || (pattern->byte_kinds[(uint8_t)text.bytes[0]] == OUTSIDE &&
                              pattern->byte_kinds[(uint8_t)text.bytes[text.size - 1]] == OUTSIDE);
}

td_status td_pattern_test(td_call *call, const td_pattern *pattern, td_string text, bool *matches) {
    if (pattern->is_run) {
        size_t at = 0, count;
        TD_TRY(skip_kind(call, pattern, text, INSIDE, pattern->run.most, &at, &count));
        *matches = at == text.size && count >= pattern->run.least;
        return TD_OK;
    }
    TD_TRY(charge_search(call, pattern, text.size));
    if (pattern->literal.text.size > 0) {
        *matches = is_literal(&pattern->literal, text);
        return TD_OK;
    }
    uint8_t kind = pattern->is_class_or_nothing ? first_other_kind(pattern, text) : NOT_ASCII;
    *matches = kind == NOT_ASCII ? matches_whole(pattern->regex, text) : kind == INSIDE;
    return TD_OK;
}

td_status td_pattern_search(td_call *call, const td_pattern *pattern, td_string text, size_t from, td_string *spans,
                            size_t count) {
    spans[0] = (td_string){0};
    if (pattern->is_run) return search_run(call, pattern, text, from, spans);
    TD_TRY(charge_search(call, pattern, text.size - from));
    if (pattern->literal.text.size > 0) {
        const char *found = find_literal(text, from, pattern->literal.text);
        if (found) spans[0] = (td_string){found, pattern->literal.text.size};
    } else if (!pattern->is_class_at_edges || !has_edges_outside(pattern, text)) {
        td_regex_match(pattern->regex, text, from, text.size, TD_ANYWHERE, spans, count);
    }
    return TD_OK;
}

void td_pattern_choose_group(td_pattern *pattern, size_t group) {
    pattern->chosen_group = group;
    pattern->width *= 1 + group / TD_MOST_SPANS;
}

/* A search has up to two threads at each instruction, each with its own spans. The usual few were charged with the
 * pattern. */
td_status td_pattern_charge_group(td_call *call, const td_pattern *pattern) {
    if (pattern->chosen_group < TD_MOST_SPANS) return TD_OK;
    uint64_t bytes = pattern->width * 2 * TD_MOST_SPANS * sizeof(td_string);
    return td_call_adopt(call, NULL, free, bytes);
}

td_status td_pattern_find_group(td_call *call, const td_pattern *pattern, td_string text, td_string *group) {
    if (pattern->is_run) return td_pattern_search(call, pattern, text, 0, group, 1);
    if (pattern->chosen_group >= TD_MOST_SPANS) TD_TRY(td_call_charge(call, text.size + 1, pattern->width));
    for (size_t from = 0, tries = 0;; tries++) {
        /* To match at one place takes RE2 one pass, and to search takes three. But each try may read to the end. */
        td_anchor anchor = pattern->starts_with_needed && tries < MOST_TRIES ? TD_AT_START : TD_ANYWHERE;
        if (anchor == TD_AT_START) from = td_likely_place(text, from, pattern->needed);
        if (from == SIZE_MAX) break;
        TD_TRY(charge_search(call, pattern, text.size - from + 1));
        td_string match;
        if (td_regex_find_group(pattern->regex, text, from, anchor, pattern->chosen_group, &match, group)) {
            from = (size_t)(match.bytes - text.bytes);
            if (from == text.size || !td_continues_character(*match.bytes)) return TD_OK; /* RE2's \B looks at bytes */
        } else if (anchor == TD_ANYWHERE) {
            break;
        }
        from = td_after_character(text, from);
    }
    *group = (td_string){0};
    return TD_OK;
}

td_status td_pattern_check_empty_match(td_call *call, const td_pattern *pattern, size_t i, size_t at) {
    td_string text = ((const td_string *)call->in[0]->data)[i], match;
    TD_TRY(charge_search(call, pattern, text.size - at));
    if (!td_regex_match(pattern->longest, text, at, text.size, TD_AT_START, &match, 1) || match.size == 0) return TD_OK;
    return td_fail_element(call, 0, i,
                           "has a place where the pattern prefers an empty match to a longer one; make the pattern "
                           "need a character");
}
