/* The powers of ten by which the batch reader scales a float's digits. */
#pragma once

#include <stdint.h>

enum { TD_LONGEST_WHOLE_PART = 15 }; /* of a float. A longer one may lose digits, which has rules of its own */

/* What a float's first digits are worth as an integer, by the size of its whole part. */
typedef struct {
    double signed_doubles[2][TD_LONGEST_WHOLE_PART + 1]; /* for 16 digits */
    /* For 19: significand / 2^64 / 2^halvings, rounded down. */
    uint64_t significands[TD_LONGEST_WHOLE_PART + 1];
    unsigned halvings[TD_LONGEST_WHOLE_PART + 1];
} td_scales;

extern td_scales td_digit_scales;
