/* Replies that describe the service. What is small is built with jansson. What grows with the pipelines is written
 * as text, so that it is charged as it is made. */
#pragma once

#include "api/http/exchange.h"
#include "core/describe/writing.h"

#include <jansson.h>

/* Takes the reference. NULL, which is how jansson says that it ran out of memory, is TD_ERR_BUSY. */
td_status td_reply_document(td_exchange *exchange, json_t *document, td_error *err);

typedef void td_document_writer(td_output *out, const td_exchange *exchange);
/* For a document that only a reload changes. The first request writes it, on the pool, and the catalog keeps it. */
td_status td_reply_kept_document(td_exchange *exchange, td_document_kind kind, td_document_writer *write,
                                 td_error *err);

/* Append or set, taking the reference to `item`. If that fails they release *container and make it NULL. */
void td_document_append(json_t **container, json_t *item);
void td_document_set(json_t **container, const char *key, json_t *item);

/* These two take the reference. The second leaves out the object's braces. */
void td_document_write(td_output *out, json_t *value);
void td_document_write_members(td_output *out, json_t *object);
