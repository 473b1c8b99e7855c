/* What a job gives back, and the formats that can hold it. */
#pragma once

#include "core/io/output.h"
#include "core/pipeline/bind/value.h"
#include "core/rows/kept.h"
#include "core/rows/rejections.h"

/* TD_LAYOUT_RECORDS is only for the result of a row-wise pipeline. */
typedef enum { TD_LAYOUT_NESTED, TD_LAYOUT_FLAT, TD_LAYOUT_RECORDS } td_layout;

typedef struct {
    td_values outputs;
    int64_t record_count;    /* of a row-wise pipeline; for a prefix of any, the rows of its first input */
    td_string id;            /* the job's, as JSON */
    uint64_t *misses;        /* for each of a stored pipeline's miss_counters */
    const td_tensor *inputs; /* that a stored pipeline ran on; those with a range lack the rejected records */
    bool lists_rejections;
    td_rejections rejections; /* the records that the outputs have no rows for */
    td_kept_fields kept;      /* which a record-shaped reply has before the outputs */
    td_spelling spelling;     /* the job's */
} td_result;

/* The rows of a record-shaped reply, in which a rejected record keeps its place. */
static inline int64_t td_reply_record_count(const td_result *result) {
    return result->record_count + (int64_t)result->rejections.count;
}

/* Each fails with TD_ERR_UNWRITABLE where its format would lose something. Only JSON has a layout. */
typedef td_status td_result_writer(td_output *out, const td_result *result, td_layout layout);
td_result_writer td_write_json_result, td_write_npy_result, td_write_safetensors_result;
/* Only for the result of a row-wise pipeline. */
td_result_writer td_write_json_lines_result, td_write_csv_result;

/* `"id":...,` if the job had one. */
void td_write_result_id(td_output *out, const td_result *result);
/* A JSON list of objects, each as an error's body is. */
void td_write_rejections(td_output *out, td_rejections rejections);
