#include "config/options.h"

#include "config/quantity.h"
#include "core/base/names.h"

#include <stdlib.h>

static const struct {
    const char *prefix, *noun;
} sources[] = {[TD_FROM_DEFAULT] = {"", "default"},
               [TD_FROM_FILE] = {"", "key"},
               [TD_FROM_ENVIRONMENT] = {"TENSORD_", "variable"},
               [TD_FROM_FLAG] = {"--", "option"}};

td_phrase td_option_spelling(const td_option *option, td_source source) {
    td_phrase spelling = td_phrase_of("%s%s", sources[source].prefix, option->name);
    for (char *c = spelling.text; *c; c++) {
        if (source == TD_FROM_FLAG && *c == '_') *c = '-';
        if (source == TD_FROM_ENVIRONMENT && *c >= 'a' && *c <= 'z') *c = (char)(*c - 'a' + 'A');
    }
    return spelling;
}

td_status td_option_find(td_source source, td_string spelling, const td_option **option, td_error *err) {
    td_phrase known[TD_OPTION_COUNT];
    td_hint hint = {.typed = spelling};
    for (size_t i = 0; i < TD_OPTION_COUNT; i++) {
        if (source < td_options[i].lowest_source) continue;
        *option = &td_options[i];
        known[i] = td_option_spelling(*option, source);
        if (td_string_is(spelling, known[i].text)) return TD_OK;
        td_hint_offer(&hint, td_str(known[i].text));
    }
    return td_fail(err, TD_ERR_ARG, NULL, "unknown %s %s%s", sources[source].noun, td_quote(spelling).text,
                   td_hint_text_or(&hint, "tensord --help lists the options").text);
}

td_status td_copy_text(char **field, const char *text, td_error *err) {
    free(*field);
    *field = strdup(text);
    return *field ? TD_OK : td_fail(err, TD_ERR_INTERNAL, NULL, "memory ran out");
}

static td_status set_switch(bool *field, const char *text, td_error *err) {
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (!td_equal_ignoring_case(td_trim(td_str(text)), words[i])) continue;
        *field = i % 2;
        return TD_OK;
    }
    return td_fail(err, TD_ERR_ARG, NULL, "must be true or false");
}

static td_status set_quantity(uint64_t *field, td_quantity_parser *parse, const td_option *option, const char *text,
                              td_error *err) {
    uint64_t min, max;
    TD_TRY(parse(td_str(option->min), &min, err));
    TD_TRY(parse(td_str(option->max), &max, err));
    TD_TRY(parse(td_str(text), field, err));
    if (*field < min || *field > max)
        return td_fail(err, TD_ERR_ARG, NULL, "must be from %s to %s", option->min, option->max);
    return TD_OK;
}

static td_status set_field(void *field, const td_option *option, const char *text, td_error *err) {
    /* An empty value is most often an unset shell variable. Ignoring it could switch the tokens off. */
    if (!*text) return td_fail(err, TD_ERR_ARG, NULL, "needs a value");
    switch (option->kind) {
    case TD_OPTION_SWITCH: return set_switch(field, text, err);
    case TD_OPTION_NUMBER: return set_quantity(field, td_parse_count, option, text, err);
    case TD_OPTION_SIZE: return set_quantity(field, td_parse_size, option, text, err);
    case TD_OPTION_SECONDS: return set_quantity(field, td_parse_milliseconds, option, text, err);
    default: return td_copy_text(field, text, err);
    }
}

td_status td_option_set(td_settings *settings, const td_option *option, td_source source, const char *text,
                        td_error *err) {
    td_source *holder = &settings->sources[option - td_options];
    if (source < *holder) return TD_OK;
    *holder = source;
    if (set_field((char *)settings + option->offset, option, text, err) == TD_OK) return TD_OK;
    return td_error_prefix(err, "%s is %s, but ", td_option_spelling(option, source).text, td_quote(td_str(text)).text);
}
