/* What the batch readers and writers take and give. */
#pragma once

#include "core/base/element.h"
#include "core/numbers/single.h"

typedef struct {
    size_t commas;
    bool has_digit, has_fraction; /* an exponent counts as a fraction */
} td_skimmed;

typedef struct {
    const char *at;   /* between two elements */
    const char *end;  /* of the text that may be read, which may go on past the lists */
    bool within_list; /* `at` is just after an element's comma */
} td_list_cursor;

enum { TD_WRITE_BATCH = 64, TD_LONGEST_NUMBER = 24, TD_LONGEST_SEPARATOR = 16 };

/* A comma, and any brackets around it. */
typedef struct {
    char bytes[TD_LONGEST_SEPARATOR];
    size_t size;
} td_separator;

/* Number i, and the separator after it, are the text from starts[i] to starts[i + 1]. */
typedef struct {
    uint16_t starts[TD_WRITE_BATCH + 1];
    char text[TD_WRITE_BATCH * (TD_LONGEST_NUMBER + TD_LONGEST_SEPARATOR) + 2 * TD_NUMBER_ROOM];
} td_number_texts;
