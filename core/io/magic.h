/* Tells file formats apart by their first bytes. */
#pragma once

#include "core/base/text.h"

#define TD_NPY_MAGIC "\x93NUMPY"

static inline bool td_is_npy(td_string file) {
    return td_starts_with(file, TD_NPY_MAGIC);
}

/* The format has no magic number. It starts with its header's size in 8 bytes, of which the last four are zero in any
 * real file, and then with that header's brace. No JSON text starts so. */
static inline bool td_looks_like_safetensors(td_string file) {
    return file.size > 8 && memcmp(file.bytes + 4, "\0\0\0\0{", 5) == 0;
}
