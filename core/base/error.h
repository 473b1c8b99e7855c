/* What can fail returns td_status and fills a td_error that the caller owns, so a failure allocates nothing. */
#pragma once

#include "core/base/text.h"

#include <stdarg.h>

typedef enum {
    TD_OK,
    /* What was given is refused. */
    TD_ERR_MALFORMED,
    TD_ERR_NOT_FOUND,
    TD_ERR_ARG,
    TD_ERR_VALUE,
    TD_ERR_DTYPE,
    TD_ERR_SHAPE,
    TD_ERR_UNWRITABLE, /* the result's format cannot hold it */
    /* A limit is reached. */
    TD_ERR_TOO_LARGE,
    TD_ERR_BUSY,
    TD_ERR_TIMEOUT,
    TD_ERR_INTERNAL,
    TD_DEFERRED, /* no fault: the job outgrew its allowance of work, and starts again where it has a larger one */
    TD_FIRST_CALLER_STATUS, /* a layer above may number failures of its own from here */
} td_status;

/* What would mend a failure, where the words for it depend on how the engine is called. */
typedef enum {
    TD_NO_ADVICE,
    TD_LIST_OPERATORS,
    TD_DECLARE_GZIP,
    TD_DECLARE_SAFETENSORS,
    TD_DECLARE_JSON,
    TD_DECLARE_CSV,
    TD_DECLARE_JSON_LINES,
    TD_QUOTE_FOR_SHELL,
    TD_KEEP_LINE_ENDS,
    TD_ASK_FOR_JSON,
    TD_ASK_FOR_NAMED_TENSORS,
    TD_ASK_FOR_RAW_BYTES,
    TD_ASK_FOR_RAW_BYTES_OR_JSON,
    TD_ADVICE_COUNT
} td_advice;

/* A position in a document, as a chain that becomes a JSON Pointer only if something fails. NULL is the root. */
typedef struct td_place {
    const struct td_place *parent;
    td_string key; /* with NULL bytes, the place is an array index */
    int64_t index;
    bool implied;    /* named in messages, but no part of the document, and so left out of the pointer */
    bool holds_rows; /* an error at one of its items, or below, gets that item's index as its row */
} td_place;

/* The part of a reason that one conversion of its format made. The rest is our own words, so only a piece can give a
 * pipeline's constants away. */
typedef struct {
    uint16_t start, end;
    bool is_number; /* its conversion is not for text */
    bool is_plain;  /* see TD_PLAIN */
} td_reason_piece;

enum { TD_MOST_PIECES = 16 };

/* In a format, %s for text that no constant has a part in, such as a name. It is never concealed. With no width, the
 * flag means nothing to printf. */
#define TD_PLAIN "%-s"

/* Each layer on the way up sets the facts that it knows. None reads the reason, and only td_error_message puts the two
 * together. A number that does not apply is -1. */
typedef struct {
    td_status code;
    td_advice advice;
    char reason[640];
    char source[320];      /* what was being read or tried, outermost first: "churn.json: check 0: " */
    char at[256];          /* JSON Pointer */
    int64_t line;          /* of a CSV or JSON Lines text, from 1 */
    int64_t column;        /* of a fault in JSON's syntax, from 1. Its reason names the line and the column. */
    int64_t record;        /* from 0 */
    int64_t step;          /* from 0 */
    const char *op;        /* the step's operator, if that is known */
    int64_t row;           /* of the tensor at fault. It becomes `record` where rows are known to be records. */
    bool reason_names_row; /* as "records[3].age" does, so that the message need not */
    td_reason_piece pieces[TD_MOST_PIECES];
    size_t piece_count;
    struct {
        int64_t piece; /* that quotes it, or -1 */
        size_t input, index;
    } element; /* of a step's input */
} td_error;

#define TD_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define TD_TRY(call)                                                                                                   \
    do {                                                                                                               \
        td_status td_tried_ = (call);                                                                                  \
        if (td_tried_ != TD_OK) return td_tried_;                                                                      \
    } while (0)

void td_error_set(td_error *err, td_status code, const td_place *place, const char *format, ...) TD_PRINTF(4);
/* Fills `err` and yields `code`. A macro, so that compilers and analysers see that it is never TD_OK. */
#define td_fail(err, code, place, ...) (td_error_set(err, code, place, __VA_ARGS__), (td_status)(code))

/* The code to return after a call that gave NULL and filled `err`. */
static inline td_status td_failure(const td_error *err) {
    return err->code == TD_OK ? TD_ERR_INTERNAL : err->code;
}

/* These add to an error on its way up, and return its code. The first two add to the reason. */
td_status td_error_prefix(td_error *err, const char *format, ...) TD_PRINTF(2);
td_status td_error_append(td_error *err, const char *format, ...) TD_PRINTF(2);
td_status td_error_within(td_error *err, const char *source_format, ...) TD_PRINTF(2);

td_status td_error_append_list(td_error *err, const char *format, va_list values);

/* Whether piece `number`, whose text is given, is known to tell nothing of a constant. */
typedef bool td_piece_test(const td_error *err, size_t number, td_string text, const void *context);
/* Puts "(hidden)" in place of each piece that is neither plain nor passes the test. Says whether there was one. */
bool td_error_conceal(td_error *err, td_piece_test *is_harmless, const void *context);

static inline bool td_is_syntax_error(const td_error *err) {
    return err->column >= 0;
}

static inline td_status td_error_in_row(td_error *err, int64_t row) {
    err->row = row;
    return td_failure(err);
}

static inline td_status td_error_in_line(td_error *err, size_t line) {
    err->line = (int64_t)line;
    return td_failure(err);
}

/* `op` must be static, or NULL. */
static inline td_status td_error_in_step(td_error *err, size_t step, const char *op) {
    err->step = (int64_t)step;
    err->op = op;
    return td_failure(err);
}

typedef struct {
    char text[1000];
} td_message;

/* The error for a person: "line 4: record 2: step 1 (ParseNumber): REASON". Only an edge calls this. */
td_message td_error_message(const td_error *err);

static inline td_status td_error_advise(td_error *err, td_advice advice) {
    err->advice = advice;
    return td_failure(err);
}

/* True for a fault in the request's content, false for a limit, a deadline or a deferral. */
bool td_is_refusal(td_status code);

/* A piece of a message, returned by value so that it can be an argument: td_quote(name).text. */
typedef struct {
    char text[200];
} td_phrase;

td_phrase td_phrase_of(const char *format, ...) TD_PRINTF(1);
/* A user's text on one line, shortened if long; td_quote adds the quotes. */
td_phrase td_excerpt(td_string text);
td_phrase td_quote(td_string text);
/* A place as a person says it: inputs.x[2]. */
td_phrase td_place_text(const td_place *place);

/* The row that a place lies in, or -1: see holds_rows. */
int64_t td_place_row(const td_place *place);

static inline td_place td_place_key(const td_place *parent, const char *key) {
    return (td_place){.parent = parent, .key = td_str(key)};
}
