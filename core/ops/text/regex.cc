#include "core/ops/text/regex.h"

#include <re2/re2.h>

struct td_regex : RE2 {
    using RE2::RE2;
};

td_regex *td_regex_compile(td_string pattern, size_t memory, bool longest) {
    RE2::Options options;
    options.set_log_errors(false);
    options.set_max_mem(static_cast<int64_t>(memory));
    options.set_longest_match(longest);
    return new td_regex(re2::StringPiece(pattern.bytes, pattern.size), options);
}

void td_regex_free(void *regex) {
    delete static_cast<td_regex *>(regex);
}

td_string td_regex_error(const td_regex *regex) {
    return {regex->error().data(), regex->error().size()};
}

size_t td_regex_groups(const td_regex *regex) {
    return static_cast<size_t>(regex->NumberOfCapturingGroups());
}

size_t td_regex_instructions(const td_regex *regex) {
    return static_cast<size_t>(regex->ProgramSize());
}

void td_regex_prepare_search(const td_regex *regex) {
    regex->ReverseProgramSize();
}

bool td_regex_match(const td_regex *regex, td_string text, size_t from, size_t to, td_anchor anchor, td_string *spans,
                    size_t count) {
    static const RE2::Anchor anchors[] = {RE2::UNANCHORED, RE2::ANCHOR_START, RE2::ANCHOR_BOTH};
    re2::StringPiece found[TD_MOST_SPANS];
    if (!regex->Match({text.bytes, text.size}, from, to, anchors[anchor], found, static_cast<int>(count))) return false;
    for (size_t i = 0; i < count; i++) spans[i] = {found[i].data() ? found[i].data() : text.bytes, found[i].size()};
    return true;
}
