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

/* For a file that tensord does not read: what it is and what to send, from a semicolon on. Else NULL. */
static inline const char *td_foreign_format(td_string file) {
    enum { NAMES_WITHIN = 4096 }; /* bytes of a ZIP file, which starts with a member's name */
    bool is_zip = td_starts_with(file, "PK\x03\x04");
    size_t head = file.size < NAMES_WITHIN ? file.size : NAMES_WITHIN;
    bool is_workbook = is_zip && (memmem(file.bytes, head, ".xml", 4) || memmem(file.bytes, head, "_rels/", 6));
    if (is_workbook || td_starts_with(file, "\xD0\xCF\x11\xE0")) return "; this is an Excel file: save it as CSV";
    if (is_zip) return "; this is a ZIP or .npz file: send .npy or safetensors";
    if (td_starts_with(file, "PAR1\x15"))
        return "; this is a Parquet file: back-fill it with python -m tensord backfill, or send its rows as Arrow";
    if (td_starts_with(file, "FEA1") && memchr(file.bytes, 0, head))
        return "; this is a Feather file of version 1: write version 2, which is Arrow";
    return NULL;
}
