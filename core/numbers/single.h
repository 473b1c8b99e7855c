/* Numbers to and from text, whatever the locale: C's view of fast_float and Dragonbox. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Correctly rounded; past the range they give infinity. They also take inf, nan, 01, 1. and .5, so a caller with a
 * stricter grammar checks it. They return the end of the number, or NULL if there is none. */
const char *td_parse_float32(const char *at, const char *end, float *value);
const char *td_parse_float64(const char *at, const char *end, double *value);

/* Room that the formatters need. They return the end of the text, and may scribble beyond it. */
enum { TD_NUMBER_ROOM = 48 };

char *td_format_int64(char *out, int64_t value);
char *td_format_uint64(char *out, uint64_t value);
/* Finite values, in the fewest digits that read back the same, and always with a point or an exponent. */
char *td_format_float32(char *out, float value);
char *td_format_float64(char *out, double value);
/* Any value, as Python's str of a NumPy scalar: 0.1, 1e+06, 1e-05, nan or -inf. */
char *td_format_numpy_float16(char *out, float value); /* which a float16 holds */
char *td_format_numpy_float32(char *out, float value);
char *td_format_numpy_float64(char *out, double value);

#ifdef __cplusplus
}
#endif
