/* Lists are read by quicker code than other JSON, so each slip is tried at every place in one. */
#include "tests/support/json_case.h"

#include <stdio.h>
#include <stdlib.h>

static void check_slip(void **state) {
    static const char *const dtypes[] = {"",
                                         "\"dtype\":\"int8\",",
                                         "\"dtype\":\"int64\",",
                                         "\"dtype\":\"float32\",",
                                         "\"dtype\":\"float16\",",
                                         "\"dtype\":\"string\","};
    static const char *const lists[][2] = {
        {"[", ",1]"}, {"[1,", "]"}, {"[1, ", ",1]"}, {"[[1],[", ",1]]"}, {"[[1,", "],[1]]"}};
    const char *slip = *(const char **)*state;
    for (size_t d = 0; d < COUNT(dtypes); d++)
        for (size_t l = 0; l < COUNT(lists); l++)
            for (int shift = 0; shift < 18; shift++) { /* across a 16-byte vector */
                char body[200];
                (void)snprintf(body, sizeof body, "{\"inputs\":[{%s\"data\":%s%*s%s%s}]}%*s", dtypes[d], lists[l][0],
                               shift, "", slip, lists[l][1], shift, "");
                test_reply reply =
                    send_request(test_service(),
                                 (test_request){.target = "/v1/ops/LengthsPad?target_length=3", .body = td_str(body)});
                assert_problem(reply, 400, "malformed", "", "line 1, column");
                free(reply.body);
            }
}

#define SLIP(title, text) ROW(title, check_slip, const char *, text)
#define MALFORMED(title, body, text) FAILS(title, "/v1/ops/Stack", body, 400, "malformed", "", text)

static const struct CMUnitTest cases[] = {
    SLIP("leading zero", "01"),
    SLIP("negative leading zero", "-01.5"),
    SLIP("no fraction", "1."),
    SLIP("no fraction before an exponent", "1.e3"),
    SLIP("no whole part", ".5"),
    SLIP("no exponent", "1e"),
    SLIP("only an exponent's sign", "1e+"),
    SLIP("plus", "+1"),
    SLIP("only a sign", "-"),
    SLIP("two points", "1.2.3"),
    SLIP("hexadecimal", "0x1"),
    SLIP("stray comma", ""),
    SLIP("no comma", "1 2"),
    SLIP("no comma between strings", "\"a\"\"b\""),
    SLIP("control character", "\x01"),
    SLIP("negative NaN", "-NaN"),
    SLIP("lower-case infinity", "inf"),
    SLIP("overlong UTF-8", "\"\xC0\x80\""),
    MALFORMED("lone surrogate", "{\"inputs\":[[\"a\",\"\\ud800\"]]}", "surrogates in pairs"),
    MALFORMED("lone surrogate in the id", "{\"id\":\"\\ud800\",\"inputs\":[1]}", "surrogates in pairs"),
    MALFORMED("empty", "", "empty"),
    MALFORMED("line and column", "{\n 'id':'é', x}", "line 2, column 12"),
    MALFORMED("comma after the last list", "{'inputs':[[[1],]]}", "comma"),
    MALFORMED("comma after the last member", "{'inputs':[1],}", "comma"),
    MALFORMED("text after the body", "{'inputs':[1]} 1", "column 16"),
    MALFORMED("Latin-1", "{'inputs':['\xE9']}", "UTF-8"),
    MALFORMED("UTF-16", "\xFF\xFE{ } ", "UTF-8"),
    GIVES("byte-order mark", "/v1/ops/Stack", "\xEF\xBB\xBF{'inputs':[1]}", "int64", "[1]", "[1]"),
};

int main(void) {
    return cmocka_run_group_tests(cases, NULL, NULL);
}
