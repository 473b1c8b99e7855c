#include "core/ops/text/regex.h"

#include <atomic>
#include <pthread.h>
#include <re2/re2.h>
#include <vector>

/* RE2 changes its cache of states under locks, which a fork copies as they are. So a child neither uses nor frees what
 * was compiled before the fork: it compiles again. */
static unsigned forks;

__attribute__((constructor)) static void count_forks() {
    pthread_atfork(nullptr, nullptr, [] { forks++; });
}

namespace {
struct program : RE2 {
    using RE2::RE2;
    const unsigned forks_before = forks;
};
} // namespace

struct td_regex {
    mutable std::atomic<const program *> current;
};

static const program *program_of(const td_regex *regex) {
    const program *known = regex->current.load(std::memory_order_acquire);
    if (known->forks_before == forks) return known;
    const program *fresh = new program(known->pattern(), known->options());
    if (regex->current.compare_exchange_strong(known, fresh)) return fresh;
    delete fresh;
    return known;
}

td_regex *td_regex_compile(td_string pattern, size_t memory, bool longest) {
    RE2::Options options;
    options.set_log_errors(false);
    options.set_max_mem(static_cast<int64_t>(memory));
    options.set_longest_match(longest);
    return new td_regex{{new program(re2::StringPiece(pattern.bytes, pattern.size), options)}};
}

void td_regex_free(void *regex) {
    const auto *owner = static_cast<td_regex *>(regex);
    const program *known = owner->current;
    if (known->forks_before == forks) delete known;
    delete owner;
}

td_string td_regex_error(const td_regex *regex) {
    return {program_of(regex)->error().data(), program_of(regex)->error().size()};
}

size_t td_regex_groups(const td_regex *regex) {
    return static_cast<size_t>(program_of(regex)->NumberOfCapturingGroups());
}

size_t td_regex_instructions(const td_regex *regex) {
    return static_cast<size_t>(program_of(regex)->ProgramSize());
}

void td_regex_prepare_search(const td_regex *regex) {
    program_of(regex)->ReverseProgramSize();
}

static const RE2::Anchor anchors[] = {RE2::UNANCHORED, RE2::ANCHOR_START, RE2::ANCHOR_BOTH};

bool td_regex_match(const td_regex *regex, td_string text, size_t from, size_t to, td_anchor anchor, td_string *spans,
                    size_t count) {
    re2::StringPiece found[TD_MOST_SPANS];
    if (!program_of(regex)->Match({text.bytes, text.size}, from, to, anchors[anchor], found, static_cast<int>(count)))
        return false;
    for (size_t i = 0; i < count; i++) spans[i] = {found[i].data() ? found[i].data() : text.bytes, found[i].size()};
    return true;
}

bool td_regex_find_group(const td_regex *regex, td_string text, size_t from, td_anchor anchor, size_t number,
                         td_string *match, td_string *group) {
    re2::StringPiece few[TD_MOST_SPANS];
    std::vector<re2::StringPiece> many(number < TD_MOST_SPANS ? 0 : number + 1);
    re2::StringPiece *found = many.empty() ? few : many.data();
    if (!program_of(regex)->Match({text.bytes, text.size}, from, text.size, anchors[anchor], found,
                                  static_cast<int>(number + 1)))
        return false;
    *match = {found[0].data(), found[0].size()};
    *group = {found[number].data(), found[number].size()};
    return true;
}
