/* An input is a line with the path and query, then the body. Whatever it holds, the reply must be a 200 or a 4xx, JSON
 * must be valid, and all memory must come back; otherwise these abort. */
#pragma once

#include "api/answer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

td_service *fuzz_service(void);
/* `value` may have NULL bytes. */
void fuzz_request(const char *method, td_string input, td_header header, td_string value);
/* The same for a body alone. `line` has the path and query, and ends with a line feed. */
void fuzz_post(const char *line, td_string body, const char *type);

static inline td_string fuzz_input(const uint8_t *data, size_t size) {
    return (td_string){(const char *)data, size};
}
