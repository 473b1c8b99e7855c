/* td_trim for a loop over many fields. */
#pragma once

#include "core/base/text.h"

/* Most fields have nothing to trim, and are spared the call. */
static inline td_string td_trimmed(td_string text) {
    bool padded = text.size > 0 && (td_is_space(text.bytes[0]) || td_is_space(text.bytes[text.size - 1]));
    return padded ? td_trim(text) : text;
}
