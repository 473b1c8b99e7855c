/* The failures that only HTTP has, numbered after the engine's. */
#pragma once

#include "core/base/error.h"

#define TD_ERR_UNAUTHORIZED ((td_status)TD_FIRST_CALLER_STATUS)
#define TD_ERR_METHOD ((td_status)(TD_FIRST_CALLER_STATUS + 1))
#define TD_ERR_UPLOAD_TIMEOUT ((td_status)(TD_FIRST_CALLER_STATUS + 2))
#define TD_ERR_VERSION ((td_status)(TD_FIRST_CALLER_STATUS + 3))
#define TD_ERR_MEDIA_TYPE ((td_status)(TD_FIRST_CALLER_STATUS + 4))

enum { TD_FAILURE_COUNT = TD_FIRST_CALLER_STATUS + 5 };
