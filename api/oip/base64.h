/* MLServer's `"content_type": "base64"`, with which JSON carries any bytes. */
#pragma once

#include "core/pipeline/bind/value.h"

/* Each replaces the strings of a typed value, and refuses any other dtype. */
td_status td_decode_base64(td_value *value, td_arena *arena, td_error *err);
td_status td_encode_base64(td_value *value, td_arena *arena, td_error *err);
