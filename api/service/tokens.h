/* Bearer tokens. Thread-safe. No message ever quotes one. */
#pragma once

#include "api/service/status.h"

#include <pthread.h>

typedef struct {
    pthread_rwlock_t lock;
    char *lines; /* each token and a newline; NULL lets every request in */
} td_tokens;

/* Replaces the tokens with a file's. On failure the old ones stay. */
td_status td_tokens_load(td_tokens *tokens, const char *path, td_error *err);
void td_tokens_release(td_tokens *tokens);

td_status td_tokens_check(td_tokens *tokens, td_string authorization, td_error *err);
