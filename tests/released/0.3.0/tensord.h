/* tensord's engine as a library: loads a pipeline, and runs it on batches of the Arrow C Data Interface.
 * For C99 and C++. Build with `pkg-config --cflags --libs tensord`.
 *
 * Any thread may call any function, and may share a pipeline with others. Text is UTF-8 and ends with NUL. A pointer
 * may be NULL only where that is said. No function keeps a pointer that it is given. */
#ifndef TENSORD_H
#define TENSORD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* https://arrow.apache.org/docs/format/CDataInterface.html, under its guard: other libraries define these too. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *); /* NULL once released */
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count; /* -1 if not counted */
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *); /* NULL once released */
    void *private_data;
};

#endif

#define TENSORD_API __attribute__((visibility("default")))

/* The caller's own, filled only by a call that fails. It needs no freeing. Pass NULL to go without. */
typedef struct {
    char message[1008]; /* for people */
    int64_t step;       /* the pipeline's step that failed, from 0; else -1 */
    int64_t line;       /* of the text that was being read, from 1; else -1 */
    char code[32];      /* for programs: as over HTTP, such as "shape_mismatch" */
    char place[256];    /* a JSON Pointer into the pipeline's file or the inputs; may be empty */
    int64_t record;     /* the batch's row that is at fault, from 0; else -1 */
} tensord_error;

typedef struct tensord_pipeline tensord_pipeline;

typedef struct {
    const char *name; /* as the pipeline refers to it */
    const void *data;
    size_t size;
} tensord_file;

enum { TENSORD_IGNORE_EXTRA_COLUMNS = 1 }; /* passes over columns that no input reads, whatever the pipeline says */

/* All zeros are the defaults. */
typedef struct {
    unsigned flags;
    /* Unless NULL, the thread that runs calls this about every 50 ms. Any answer but 0 ends the run as "timeout". */
    int (*should_stop)(void *context);
    void *context;
} tensord_run_options;

/* The library's release, such as "1.2.3". The text is static. */
TENSORD_API const char *tensord_version(void);

/* Loads NAME.json and its constants, and runs its checks. Gives NULL on failure, else a pipeline for tensord_free. */
TENSORD_API tensord_pipeline *tensord_load(const char *path, tensord_error *error);
/* The same from memory, which is copied. The first file is NAME.json, and the others are its constants' files. */
TENSORD_API tensord_pipeline *tensord_load_files(const tensord_file *files, size_t count, tensord_error *error);
/* Call it once no other call is using the pipeline. Results stay valid. It does nothing with NULL. */
TENSORD_API void tensord_free(tensord_pipeline *pipeline);

/* Both texts belong to the pipeline, and last until it is freed. The version is the server's digest of the same files.
 * The description is the JSON of GET /v1/pipelines/NAME, with "warnings". */
TENSORD_API const char *tensord_pipeline_version(const tensord_pipeline *pipeline);
TENSORD_API const char *tensord_describe(const tensord_pipeline *pipeline);

/* Runs a pipeline, on the calling thread, on a struct array with a row for each record. The batch stays the caller's:
 * it is neither changed nor released. `options` may be NULL.
 *
 * Returns 0, with a struct array that has a column for each output. The caller releases it and its schema, on any
 * thread; they need neither the batch nor the pipeline. Or returns -1, with nothing to release. */
TENSORD_API int tensord_run(const tensord_pipeline *pipeline, const struct ArrowSchema *schema,
                            const struct ArrowArray *batch, const tensord_run_options *options,
                            struct ArrowSchema *result_schema, struct ArrowArray *result, tensord_error *error);

#ifdef __cplusplus
}
#endif

#endif
