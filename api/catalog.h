/* One load of the pipeline folder, with what the service keeps for each pipeline. A request holds the catalog that it
 * started with, so a reload can swap in another at any time. */
#pragma once

#include "api/metrics/metrics.h"
#include "core/stored/set.h"

typedef struct {
    atomic_size_t holders;
    td_pipeline_set set;
    td_series **series; /* for each pipeline */
} td_catalog;

/* The caller holds the result. With no folder, it is empty. One thread at a time. */
td_status td_catalog_load(td_catalog **catalog, const char *folder, td_limit_names names, td_metrics *metrics,
                          td_error *err);
/* Takes NULL too. */
void td_catalog_release(td_catalog *catalog);
