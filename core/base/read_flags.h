/* How freely a value that is still text may be read in a dtype. */
#pragma once

enum {
    TD_READ_DECLARED = 1, /* the dtype was asked for, so "123" can be an integer */
    TD_READ_INFERRED = 2, /* nothing asked for the dtype, so a float must hold every integer exactly */
    TD_READ_LIST = 4,     /* a list is due, so text is split at its commas, and a lone item is a list of one */
    TD_READ_LOSSLESS = 8, /* for a stored pipeline: also "2.5" as a float, "TRUE" as a bool, and 7 as a string */
};
