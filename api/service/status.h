/* The failures that only HTTP has, numbered after the engine's, and the HTTP status of every failure.
 * The Python module gives the same statuses in process and links no api, so this is a header alone. */
#pragma once

#include "core/describe/failure.h"

#define TD_ERR_UNAUTHORIZED ((td_status)TD_FIRST_CALLER_STATUS)
#define TD_ERR_METHOD ((td_status)(TD_FIRST_CALLER_STATUS + 1))
#define TD_ERR_UPLOAD_TIMEOUT ((td_status)(TD_FIRST_CALLER_STATUS + 2))
#define TD_ERR_VERSION ((td_status)(TD_FIRST_CALLER_STATUS + 3))
#define TD_ERR_MEDIA_TYPE ((td_status)(TD_FIRST_CALLER_STATUS + 4))

enum { TD_FAILURE_COUNT = TD_FIRST_CALLER_STATUS + 5 };

typedef struct {
    unsigned status;  /* HTTP's */
    const char *code; /* NULL for what is no failure */
} td_problem;

static inline td_problem td_problem_of(td_status status) {
    static const td_problem problems[TD_FAILURE_COUNT] = {
        [TD_OK] = {200},
        [TD_ERR_MALFORMED] = {400},
        [TD_ERR_UNAUTHORIZED] = {401, "unauthorized"},
        [TD_ERR_NOT_FOUND] = {404},
        [TD_ERR_METHOD] = {405, "method_not_allowed"},
        [TD_ERR_UNWRITABLE] = {406},
        [TD_ERR_UPLOAD_TIMEOUT] = {408, "timeout"},
        [TD_ERR_VERSION] = {412, "version_mismatch"},
        [TD_ERR_TOO_LARGE] = {413},
        [TD_ERR_MEDIA_TYPE] = {415, "unsupported_media_type"},
        [TD_ERR_ARG] = {422},
        [TD_ERR_VALUE] = {422},
        [TD_ERR_DTYPE] = {422},
        [TD_ERR_SHAPE] = {422},
        [TD_ERR_INTERNAL] = {500},
        [TD_ERR_BUSY] = {503},
        [TD_ERR_TIMEOUT] = {504},
    };
    td_problem problem = problems[status];
    if (status < TD_FIRST_CALLER_STATUS) problem.code = td_failure_name(status);
    return problem;
}
