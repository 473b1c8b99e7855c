/* The engine alone, with no service: a pipeline from text, and JSON jobs for it. In all text, ' stands for ". */
#pragma once

#include "core/job/execute.h"

typedef struct {
    td_memory memory;
    td_arena arena;
    td_error err;
} test_engine;

/* cmocka's set-up and tear-down; the state is a test_engine. */
int start_engine(void **state);
int stop_engine(void **state);

/* A copy in the arena, with " for each '. */
td_string json_text(test_engine *engine, const char *text);
/* Fails the test unless it loads. */
const td_stored *load_pipeline(test_engine *engine, const char *text);
/* Fails the test unless the job gives exactly this JSON. */
void assert_result(test_engine *engine, const td_stored *stored, const char *body, const char *expected);
