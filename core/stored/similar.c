#include "core/stored/similar.h"

#include <stdlib.h>
#include <unicase.h>

/* Takes the first character of a text that is not empty, without its case. */
static uint32_t take_folded(td_string *text) {
    uint32_t c = (uint8_t)*text->bytes;
    size_t size = c < 0x80 ? 1 : td_utf8_decode(text->bytes, text->bytes + text->size, &c);
    if (size == 0) size = 1;
    *text = (td_string){text->bytes + size, text->size - size};
    if (c < 0x80) return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
    return uc_tolower(uc_toupper(c));
}

static bool is_space(uint32_t c) {
    enum { NO_BREAK_SPACE = 0xA0 };
    return c == ' ' || c == NO_BREAK_SPACE;
}

enum { END = UINT32_MAX >> 1 };

static uint32_t take_letter(td_string *text) {
    while (text->size) {
        uint32_t c = take_folded(text);
        if (!is_space(c) && c != '_' && c != '-' && c != '.') return c;
    }
    return END;
}

static bool have_same_letters(td_string a, td_string b) {
    for (;;) {
        uint32_t c = take_letter(&a);
        if (c != take_letter(&b)) return false;
        if (c == END) return true;
    }
}

static td_string without_leading_spaces(td_string text) {
    for (td_string rest = text; rest.size && is_space(take_folded(&rest));) text = rest;
    return text;
}

static bool differ_only_in_case_or_outer_spaces(td_string a, td_string b) {
    a = without_leading_spaces(a);
    b = without_leading_spaces(b);
    for (td_string next_a = a, next_b = b; a.size && b.size && take_folded(&next_a) == take_folded(&next_b);) {
        a = next_a;
        b = next_b;
    }
    return without_leading_spaces(a).size == 0 && without_leading_spaces(b).size == 0;
}

/* Only known names are stored, so a caller can gain nothing from a collision. 0 stands for a name with no letter. */
static uint64_t hash_of_letters(td_string name) {
    enum { MULTIPLIER = 1000003 };
    uint64_t hash = 0;
    for (uint32_t c; (c = take_letter(&name)) != END;) hash = hash * MULTIPLIER + c + 1;
    return hash;
}

static int compare_hashes(const void *first, const void *second) {
    const td_known_name *a = first, *b = second;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash) : (a->id > b->id) - (a->id < b->id);
}

td_similar_names td_similar_names_of(td_buffer *known) {
    td_known_name *items = (td_known_name *)known->bytes;
    size_t count = known->size / sizeof *items;
    for (size_t i = 0; i < count; i++) items[i].hash = hash_of_letters(items[i].name);
    if (count) qsort(items, count, sizeof *items, compare_hashes);
    return (td_similar_names){items, count};
}

/* Those with the hash of `name`. */
static td_similar_names candidates(const td_similar_names *names, td_string name) {
    uint64_t hash = hash_of_letters(name);
    size_t first = 0, end = names->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (names->items[middle].hash < hash)
            first = middle + 1;
        else
            end = middle;
    }
    while (hash && end < names->count && names->items[end].hash == hash) end++;
    return end > first ? (td_similar_names){names->items + first, end - first} : (td_similar_names){0};
}

bool td_has_similar_name(const td_similar_names *names, td_string name) {
    td_similar_names some = candidates(names, name);
    for (size_t i = 0; i < some.count; i++)
        if (have_same_letters(name, some.items[i].name)) return true;
    return false;
}

td_status td_match_similar_name(const td_similar_names *names, const td_place *place, td_is_given *is_given,
                                const void *context, const td_known_name **match, td_error *err) {
    td_similar_names some = candidates(names, place->key);
    const td_known_name *near_miss = *match = NULL;
    for (size_t i = 0; i < some.count; i++) {
        const td_known_name *known = &some.items[i];
        if (!have_same_letters(place->key, known->name) || is_given(context, known->id)) continue;
        if (!td_string_equal(known->name, known->proper) ||
            !differ_only_in_case_or_outer_spaces(place->key, known->name))
            near_miss = known;
        else if (*match)
            return td_fail(err, TD_ERR_ARG, place, "%s: %s could be %s or %s; write its name exactly",
                           td_place_text(place).text, td_quote(place->key).text, td_quote((*match)->name).text,
                           td_quote(known->name).text);
        else
            *match = known;
    }
    if (*match || !near_miss) return TD_OK;
    return td_fail(err, TD_ERR_ARG, place, "%s: there is no %s, but there is %s; rename that one",
                   td_place_text(place).text, td_quote(near_miss->proper).text, td_quote(place->key).text);
}
