/* cmocka, with the headers that it needs first, and tables whose rows are named tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* `check` finds the row, a `type` made of the remaining arguments, in *state. */
#define ROW(title, check, type, ...)                                                                                   \
    {                                                                                                                  \
        .name = (title), .test_func = (check), .initial_state = &(type) {                                              \
            __VA_ARGS__                                                                                                \
        }                                                                                                              \
    }
