/* Replies that hold no tensor values, built with jansson. */
#pragma once

#include "api/http/exchange.h"

#include <jansson.h>

/* Takes the reference. NULL, which is how jansson says that it ran out of memory, is TD_ERR_BUSY. */
td_status td_reply_document(td_exchange *exchange, json_t *document, td_error *err);

/* Append or set, taking the reference to `item`. If that fails they release *container and make it NULL. */
void td_document_append(json_t **container, json_t *item);
void td_document_set(json_t **container, const char *key, json_t *item);
