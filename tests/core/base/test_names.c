#include "core/base/names.h"
#include "tests/support/testing.h"

typedef struct {
    const char *typed;
    bool matches, is_identifier;
    const char *hint;
} name_case;

static void check_name(void **state) {
    const name_case *c = *state;
    assert_int_equal(td_name_matches(td_str(c->typed), "LengthsPad"), c->matches);
    assert_int_equal(td_is_identifier(td_str(c->typed)), c->is_identifier);
    td_hint hint = td_hint_among(td_str(c->typed), (const char *const[]){"Stack", "LengthsPad", NULL});
    if (c->hint) assert_string_equal(td_hint_text(&hint).text, c->hint);
}

#define NAME(title, ...) ROW(title, check_name, name_case, __VA_ARGS__)

static const struct CMUnitTest cases[] = {
    NAME("snake case", "lengths_pad", true, true),
    NAME("upper case", "LENGTHSPAD", true, true),
    NAME("longer", "LengthsPad2", false, true, "; did you mean \"LengthsPad\"?"),
    NAME("hyphen", "lengths-pad", false, false, "; did you mean \"LengthsPad\"?"),
    NAME("swapped letters", "Stakc", false, true, "; did you mean \"Stack\"?"),
    NAME("leading digit", "2x", false, false, "; known: Stack, LengthsPad"),
    NAME("empty", "", false, false, "; known: Stack, LengthsPad"),
};

int main(void) {
    return cmocka_run_group_tests(cases, NULL, NULL);
}
