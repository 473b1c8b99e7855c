#include "core/base/names.h"

#include "core/base/sizes.h"

enum { COMPARED_BYTES = 48, LISTED_BYTES = 150 };
enum { COMPARED_NAMES = 1000 }; /* a few milliseconds at most, so a hint needs no poll */

bool td_name_matches(td_string typed, const char *name) {
    for (size_t i = 0; i < typed.size; i++) {
        if (typed.bytes[i] == '_') continue;
        while (*name == '_') name++;
        if (!*name || td_lower_letter(*name++) != td_lower_letter(typed.bytes[i])) return false;
    }
    return !*name;
}

bool td_is_identifier(td_string name) {
    for (size_t i = 0; i < name.size; i++) {
        int c = td_lower_letter(name.bytes[i]);
        if (c != '_' && (c < 'a' || c > 'z') && (i == 0 || !td_is_digit(name.bytes[i]))) return false;
    }
    return name.size > 0;
}

/* Insertions, deletions, replacements and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(td_string a, td_string b) {
    size_t rows = td_min_size(a.size, COMPARED_BYTES), columns = td_min_size(b.size, COMPARED_BYTES);
    unsigned char cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = cost[i - 1][j - 1] + (td_lower_letter(a.bytes[i - 1]) != td_lower_letter(b.bytes[j - 1]));
                best = td_min_size(best, td_min_size(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a.bytes[i - 1] == b.bytes[j - 2] && a.bytes[i - 2] == b.bytes[j - 1])
                best = td_min_size(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    return cost[rows][columns];
}

void td_hint_offer(td_hint *hint, td_string name) {
    size_t distance = hint->offered < COMPARED_NAMES ? edit_distance(hint->typed, name) : SIZE_MAX;
    if (!hint->offered || distance < hint->distance) {
        hint->nearest = name;
        hint->distance = distance;
    }
    if (hint->listed == hint->offered) {
        td_phrase longer = td_phrase_of("%s%s%s", hint->all.text, hint->listed ? ", " : "", td_excerpt(name).text);
        if (!hint->listed || strlen(longer.text) <= LISTED_BYTES) {
            hint->all = longer;
            hint->listed++;
        }
    }
    hint->offered++;
}

bool td_hint_is_close(const td_hint *hint) {
    return hint->offered && hint->distance <= (hint->nearest.size + 1) / 3;
}

td_phrase td_hint_text_or(const td_hint *hint, const char *where_listed) {
    if (!hint->offered) return (td_phrase){""};
    if (td_hint_is_close(hint)) return td_phrase_of("; did you mean %s?", td_quote(hint->nearest).text);
    if (hint->listed == hint->offered) return td_phrase_of("; known: %s", hint->all.text);
    if (where_listed) return td_phrase_of("; %s", where_listed);
    return td_phrase_of("; known: %s, and %zu more", hint->all.text, hint->offered - hint->listed);
}

td_phrase td_hint_text(const td_hint *hint) {
    return td_hint_text_or(hint, NULL);
}

int td_name_index(td_string name, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (td_string_is(name, names[i])) return i;
    return -1;
}

td_hint td_hint_among(td_string typed, const char *const *names) {
    td_hint hint = {.typed = typed};
    for (; *names; names++) td_hint_offer(&hint, td_str(*names));
    return hint;
}
