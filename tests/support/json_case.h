/* Table rows that post JSON and check the reply. In bodies and expected text, ' stands for ". */
#pragma once

#include "tests/support/request.h"
#include "tests/support/testing.h"

typedef struct {
    const char *target, *body;
    unsigned status;
    const char *text; /* the whole of a 200, or a part of an error's message */
    const char *code, *at;
} json_case;

void check_json_case(void **state);
/* Checks an error's status, code, place and a part of its message. */
void assert_problem(test_reply reply, unsigned status, const char *code, const char *at, const char *text);

#define REPLIES(title, target, body, text) ROW(title, check_json_case, json_case, target, body, 200, text "\n")
#define GIVES(title, target, body, dtype, shape, data)                                                                 \
    REPLIES(title, target, body, "{'outputs':{'output':{'dtype':'" dtype "','shape':" shape ",'data':" data "}}}")
#define FAILS(title, target, body, status, code, at, text)                                                             \
    ROW(title, check_json_case, json_case, target, body, status, text, code, at)
