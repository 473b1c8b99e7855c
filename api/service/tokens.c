#include "api/service/tokens.h"

#include "core/io/file.h"

#include <stdlib.h>

enum { LARGEST_FILE = 1 << 20, LONGEST_TOKEN = 4096 };

static bool is_token(td_string text) {
    for (size_t i = 0; i < text.size; i++)
        if ((signed char)text.bytes[i] <= ' ' || text.bytes[i] == 0x7F) return false;
    return text.size <= LONGEST_TOKEN;
}

static td_status copy_tokens(td_string text, const char *path, char *out, td_error *err) {
    const char *encoding = td_wide_encoding(text), *start = out;
    if (encoding) return td_fail(err, TD_ERR_MALFORMED, NULL, "%s is %s text; save it as UTF-8", path, encoding);
    text = td_skip_byte_order_mark(text);
    for (size_t number = 1; text.bytes; number++) {
        td_string token = td_trim(td_split(&text, '\n'));
        if (!is_token(token))
            return td_fail(err, TD_ERR_MALFORMED, NULL,
                           "%s, line %zu: a token is at most %d printable ASCII characters, with no spaces", path,
                           number, LONGEST_TOKEN);
        if (token.size) out = stpcpy(mempcpy(out, token.bytes, token.size), "\n");
    }
    return out > start ? TD_OK : td_fail(err, TD_ERR_ARG, NULL, "--auth-token-file %s is empty: it has no token", path);
}

td_status td_tokens_load(td_tokens *tokens, const char *path, td_error *err) {
    td_memory memory;
    td_memory_init(&memory, LARGEST_FILE, 0);
    td_arena arena = td_arena_make(&memory, LARGEST_FILE);
    td_string text;
    td_status status = td_file_read(path, &text, &arena, err);
    if (status == TD_ERR_TOO_LARGE) td_error_set(err, status, NULL, "%s is too large to be a token file", path);
    char *lines = status == TD_OK ? malloc(text.size + 2) : NULL;
    if (status == TD_OK)
        status = lines ? copy_tokens(text, path, lines, err) : td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    td_arena_release(&arena);
    if (status == TD_OK) {
        pthread_rwlock_wrlock(&tokens->lock);
        char *old = tokens->lines;
        tokens->lines = lines;
        pthread_rwlock_unlock(&tokens->lock);
        lines = old;
    }
    free(lines);
    return status;
}

void td_tokens_release(td_tokens *tokens) {
    free(tokens->lines);
}

/* The time depends on the sizes, and not on where the two differ or on which token matches. */
static bool is_listed(const char *lines, td_string offered) {
    volatile unsigned matches = 0;
    for (td_string rest = td_str(lines); rest.size;) {
        td_string token = td_split(&rest, '\n');
        size_t difference = token.size ^ offered.size;
        for (size_t i = 0; i < token.size; i++)
            difference |= (unsigned char)(token.bytes[i] ^ offered.bytes[i % offered.size]);
        matches |= difference == 0;
    }
    return matches;
}

td_status td_tokens_check(td_tokens *tokens, td_string authorization, td_error *err) {
    bool bearer = td_equal_ignoring_case(td_split(&authorization, ' '), "Bearer");
    td_string offered = bearer ? td_trim(authorization) : (td_string){0};
    pthread_rwlock_rdlock(&tokens->lock);
    bool admitted = !tokens->lines || (offered.size && is_listed(tokens->lines, offered));
    pthread_rwlock_unlock(&tokens->lock);
    if (admitted) return TD_OK;
    return td_fail(err, TD_ERR_UNAUTHORIZED, NULL, "%s",
                   offered.size ? "the bearer token is not valid"
                                : "this server needs a token: send the header Authorization: Bearer TOKEN");
}
