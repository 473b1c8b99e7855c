/* One load of the pipeline folder, with what the service keeps for each pipeline. A request holds the catalog that it
 * runs with, so a reload can swap in another at any time. */
#pragma once

#include "api/service/metrics.h"
#include "core/load/set.h"

#include <pthread.h>

typedef enum {
    TD_DOCUMENT_OPENAPI,
    TD_DOCUMENT_OPS,
    TD_DOCUMENT_PIPELINES,
    TD_DOCUMENT_MODELS,
    TD_DOCUMENT_COUNT
} td_document_kind;

typedef struct {
    pthread_mutex_t writing;
    atomic_size_t size; /* 0 until it is written; from then on it never changes */
    char *bytes;
} td_kept_document;

typedef struct {
    atomic_size_t holders;
    td_pipeline_set set;
    td_series **series; /* for each pipeline */
    td_kept_document documents[TD_DOCUMENT_COUNT];
} td_catalog;

/* The caller holds the result. With no folder, it is empty. A pipeline that `previous` has too goes on
 * with its counts; `previous` may be NULL. */
td_status td_catalog_make(td_catalog **catalog, const char *folder, td_limit_names names, td_audience audience,
                          const td_catalog *previous, td_error *err);
/* Of the pipelines and their documents. */
size_t td_catalog_bytes(const td_catalog *catalog);
/* Takes NULL too. */
void td_catalog_release(td_catalog *catalog);
