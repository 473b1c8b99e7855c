/* A forward cursor over JSON text, for every document that holds tensor values. jansson cannot carry those: it has no
 * uint64 and no NaN, rounds float32 twice, and takes 40 bytes a value. */
#pragma once

#include "core/memory/arena.h"

typedef struct {
    const char *begin, *at, *end;
    td_arena *arena;
    td_error *err;
    size_t lines_before; /* `begin`, where that is not the start of the text */
    bool escapes_bytes;  /* \udc80 to \udcff stand for the bytes 80 to FF, as in Python's surrogateescape */
} td_json;

typedef enum {
    TD_JSON_INTEGER,
    TD_JSON_FRACTION, /* has a point or an exponent */
    TD_JSON_NONFINITE,
    TD_JSON_STRING,
    TD_JSON_BOOL,
    TD_JSON_NULL,
} td_json_kind;

typedef struct {
    td_json_kind kind;
    td_string raw; /* as written, a string's quotes included */
} td_json_token;

/* Skips a byte-order mark. */
td_json td_json_open(td_string text, td_arena *arena, td_error *err);

static inline bool td_json_is_space(char c) {
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

extern const td_place td_place_inputs, td_place_args;

/* The next character after white space; NUL at the end. */
static inline char td_json_peek(td_json *json) {
    while (json->at < json->end && td_json_is_space(*json->at)) json->at++;
    return (char)(json->at < json->end ? *json->at : '\0');
}

/* Says that the text from `start` to the cursor is read. A cursor with no arena has no deadline. */
static inline td_status td_json_progress(const td_json *json, const char *start) {
    return json->arena ? td_work_progress(&json->arena->work, (uint64_t)(json->at - start), json->err) : TD_OK;
}

/* A syntax error at the cursor, with line, column and a hint at the likely cause. */
void td_json_set_syntax_error(const td_json *json, const char *expected);
#define td_json_fail(json, expected) (td_json_set_syntax_error(json, expected), TD_ERR_MALFORMED)
/* That hint alone, from its semicolon on; or "". The cursor is not at the end. */
const char *td_json_likely_slip(const td_json *json);
/* The value at the cursor is not of the type that `place` takes. */
td_status td_json_fail_type(td_json *json, const td_place *place, const char *wanted);

td_status td_json_scalar(td_json *json, td_json_token *token);
/* Where the string whose content starts at `at` closes, or `end`. Checks nothing. */
const char *td_json_closing_quote(const char *at, const char *end);
/* A string's content: a view of the text, or of the arena if it has escapes. */
td_status td_json_string(td_json *json, const td_place *place, td_string *text);
td_status td_json_bool(td_json *json, const td_place *place, bool *value);
/* Checks a value of any type and passes over it; `span` may be NULL. */
td_status td_json_skip(td_json *json, td_string *span);
td_status td_json_finish(td_json *json);

/* Call `visit` with the cursor at each member's value, which it must consume. The place holds the key or index, and
 * lasts only for the call. */
typedef td_status td_json_visit(td_json *json, const td_place *place, void *context);
td_status td_json_object(td_json *json, const td_place *place, td_json_visit *visit, void *context);
td_status td_json_array(td_json *json, const td_place *place, td_json_visit *visit, void *context);

/* The moves of those loops, for a reader with a loop of its own. The first enters a container, or passes the comma
 * after an item; *more is false once it has passed `close`. The second passes a key and its colon; `key` may
 * be NULL. */
td_status td_json_advance(td_json *json, char close, bool first, bool *more);
td_status td_json_member_key(td_json *json, td_string *key);

/* The text of one member of the object at the cursor, which stays where it is. NULL bytes if there is none. */
td_status td_json_look_ahead(td_json json, const char *key, td_string *span);

/* For an object with fixed keys: the key's position in `keys`, which ends with NULL. Refuses an unknown key, and one
 * that `seen` has a bit for. */
td_status td_json_key(const td_place *place, const char *const *keys, unsigned *seen, int *key, td_error *err);

static inline bool td_json_has_key(unsigned seen, int key) {
    return seen >> key & 1;
}

/* Checks the syntax of a whole document. With an arena it polls, and so may stop for that reason too. */
td_status td_json_check(td_string text, td_arena *arena, td_error *err);
/* Readers stop at the first thing that they cannot use, whose real cause may be a slip in the syntax. This replaces a
 * refusal with the document's syntax error, if it has one. */
td_status td_json_explain(td_string text, td_status status, td_arena *arena, td_error *err);
