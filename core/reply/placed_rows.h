/* A result's rows in the places that their records had, with a gap for each bad record. */
#pragma once

#include "core/rows/rejections.h"
#include "core/tensor/tensor.h"

typedef struct {
    td_rejections rejections;
    int64_t first_record; /* the number that the rejections give the first place */
    int64_t count;        /* of places: the good records and the bad ones */
} td_placing;

static inline int64_t td_gap_at(td_placing placing, size_t rejection) {
    return placing.rejections.items[rejection].record - placing.first_record;
}

/* Takes a row for each good record, and gives one for each place. A gap holds zeros, empty text or an empty list. */
td_status td_spread_rows(td_tensor *tensor, td_placing placing, td_arena *arena, td_error *err);
