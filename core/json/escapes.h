/* JSON's two-character escapes, such as \t. A line of tab-separated fields has one every few bytes. */
#pragma once

enum { TD_UNESCAPE_SPARE = 16 }; /* bytes that may be written past those that count */

/* What a backslash and then each byte stand for, or NUL if they are no such escape. */
extern const char td_escape_meanings[256];

/* Writes a string's content at *out and moves that on, from `at` for as long as it is ASCII and these escapes. Returns
 * where it stopped, which is never inside an escape: at anything else, or sooner. */
const char *td_unescape_ascii(const char *at, const char *end, char **out);
