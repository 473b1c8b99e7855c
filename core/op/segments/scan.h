/* Running results down each column of each segment of rows. float16 is carried in float32, and integers wrap. */
#pragma once

#include "core/op/op.h"
#include "core/op/segments/segments.h"

/* But for the last, these pass over a NaN. */
typedef enum {
    TD_SCAN_SUM, /* in these four, the NaN stays where it is */
    TD_SCAN_PROD,
    TD_SCAN_MIN,
    TD_SCAN_MAX,
    TD_SCAN_FFILL,
    TD_SCAN_EWMA, /* floats only; it passes over infinities too */
    TD_SCAN_PLAIN_SUM,
    TD_SCANNER_COUNT
} td_scanner;

typedef struct {
    td_scanner scanner;
    td_segments segments;
    bool reverse;
    bool exclusive; /* each row gets the result of the row before, and the first gets 0 */
    double decay;   /* of an EWMA's weights, at each row */
} td_scan;

/* Fills out[0], which is allocated like x, and counts the work. */
td_status td_call_scan(td_call *call, const td_tensor *x, td_scan scan);
