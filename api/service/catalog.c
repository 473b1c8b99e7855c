#include "api/service/catalog.h"

#include <stdlib.h>

static td_status fill(td_catalog *catalog, const char *folder, td_limit_names names, td_audience audience,
                      const td_catalog *previous, td_error *err) {
    td_pipeline_set *set = &catalog->set;
    TD_TRY(td_pipeline_set_from_folder(set, folder, names, audience, err));
    /* Not in the arena, where a leak checker would not see what holds the series. */
    td_series **series = calloc(set->count + 1, sizeof(td_series *));
    if (!series) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    catalog->series = series;
    for (size_t i = 0; i < set->count; i++) {
        const char *name = set->items[i].name;
        const td_stored *before = previous ? td_pipeline_set_find(&previous->set, td_str(name)) : NULL;
        series[i] =
            before ? td_series_hold(previous->series[before - previous->set.items]) : td_series_of_pipeline(name);
        if (!series[i]) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    }
    return TD_OK;
}

td_status td_catalog_make(td_catalog **catalog, const char *folder, td_limit_names names, td_audience audience,
                          const td_catalog *previous, td_error *err) {
    *catalog = calloc(1, sizeof **catalog);
    if (!*catalog) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    (*catalog)->holders = 1;
    for (size_t i = 0; i < TD_DOCUMENT_COUNT; i++) pthread_mutex_init(&(*catalog)->documents[i].writing, NULL);
    if (!folder || fill(*catalog, folder, names, audience, previous, err) == TD_OK) return TD_OK;
    td_catalog_release(*catalog);
    *catalog = NULL;
    return td_failure(err);
}

size_t td_catalog_bytes(const td_catalog *catalog) {
    size_t bytes = catalog->set.arena.used;
    for (size_t i = 0; i < TD_DOCUMENT_COUNT; i++) bytes += atomic_load(&catalog->documents[i].size);
    return bytes;
}

void td_catalog_release(td_catalog *catalog) {
    if (!catalog || atomic_fetch_sub(&catalog->holders, 1) > 1) return;
    for (size_t i = 0; catalog->series && i < catalog->set.count; i++) td_series_release(catalog->series[i]);
    free((void *)catalog->series);
    for (size_t i = 0; i < TD_DOCUMENT_COUNT; i++) {
        pthread_mutex_destroy(&catalog->documents[i].writing);
        free(catalog->documents[i].bytes);
    }
    td_pipeline_set_release(&catalog->set);
    free(catalog);
}
