#include "tests/fuzz/pieces.h"

#include "core/job/execute.h"
#include "core/job/pieces.h"

#include <stdlib.h>

enum { MEMORY_LIMIT = 16 << 20 };

/* Gives the records that the piece had, kept or rejected; or -1 if it is refused as a whole. */
static int64_t run_piece(const td_stored *stored, const td_pieces *pieces, td_piece piece) {
    char *own = malloc(piece.text.size); /* so that a read past the piece is seen */
    if (!own) abort();
    piece.text.bytes = memcpy(own, piece.text.bytes, piece.text.size);
    td_arena arena = td_arena_make(&fuzz_service()->memory, MEMORY_LIMIT);
    td_error err = {0};
    td_job job = td_job_start(stored, &arena, &err);
    td_records records;
    td_result result;
    bool is_done = td_read_piece(pieces, &job, piece, &records) == TD_OK && td_job_execute(&job, &result) == TD_OK;
    int64_t count = is_done ? result.record_count + (int64_t)result.rejections.count : -1;
    td_arena_release(&arena);
    free(own);
    return count;
}

static void run_pieces(const td_stored *stored, const td_pieces *pieces, td_string text, int64_t most_records) {
    td_piece piece = {.first_line = pieces->options.first_line};
    for (td_cut cut; text.size; text = td_span(text.bytes + cut.size, text.bytes + text.size)) {
        if (td_cut_piece(pieces, text, piece.first_line, most_records, true, &cut, &(td_error){0}) != TD_OK) return;
        if (!cut.size) abort();
        piece.text = (td_string){text.bytes, cut.size};
        int64_t count = run_piece(stored, pieces, piece);
        if (count < 0) return;
        if (count != cut.records) abort();
        piece.first_record += cut.records;
        piece.first_line += cut.lines;
    }
}

void fuzz_pieces(const char *pipeline, td_string text, char separator) {
    td_catalog *catalog = td_service_hold_catalog(fuzz_service());
    const td_stored *stored = td_pipeline_set_find(&catalog->set, td_str(pipeline));
    td_arena arena = td_arena_make(&fuzz_service()->memory, MEMORY_LIMIT);
    td_error err = {0};
    td_job job = td_job_start(stored, &arena, &err);
    const td_string kept = td_str("id");
    job.inputs.options = (td_read_options){
        .skips_bad_records = true, .ignores_extra_fields = true, .kept_names = &kept, .kept_count = text.size % 2};
    td_pieces pieces;
    if (td_pieces_open(&pieces, &job, text, true, separator) == TD_OK) {
        td_string records = td_span(text.bytes + pieces.start, text.bytes + text.size);
        run_pieces(stored, &pieces, records, INT64_MAX);
        run_pieces(stored, &pieces, records, 1);
    }
    td_arena_release(&arena);
    td_catalog_release(catalog);
    if (atomic_load(&fuzz_service()->memory.in_use)) abort();
}
