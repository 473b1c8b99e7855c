#include "api/catalog.h"

#include <stdlib.h>

static td_status fill(td_catalog *catalog, const char *folder, td_limit_names names, td_metrics *metrics,
                      td_error *err) {
    td_pipeline_set *set = &catalog->set;
    TD_TRY(td_pipeline_set_load(set, folder, names, err));
    TD_NEW(td_series *, series, set->count, &set->arena, err);
    catalog->series = series;
    for (size_t i = 0; i < set->count; i++) TD_TRY(td_metrics_pipeline(metrics, set->items[i].name, &series[i], err));
    return TD_OK;
}

td_status td_catalog_load(td_catalog **catalog, const char *folder, td_limit_names names, td_metrics *metrics,
                          td_error *err) {
    *catalog = calloc(1, sizeof **catalog);
    if (!*catalog) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    (*catalog)->holders = 1;
    if (!folder || fill(*catalog, folder, names, metrics, err) == TD_OK) return TD_OK;
    td_catalog_release(*catalog);
    *catalog = NULL;
    return td_failure(err);
}

void td_catalog_release(td_catalog *catalog) {
    if (!catalog || atomic_fetch_sub(&catalog->holders, 1) > 1) return;
    td_pipeline_set_release(&catalog->set);
    free(catalog);
}
