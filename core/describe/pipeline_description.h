/* A stored pipeline as JSON. */
#pragma once

#include "core/io/output.h"
#include "core/stored/stored.h"

void td_write_pipeline_description(td_output *out, const td_stored *stored);
/* The same without its braces. */
void td_write_pipeline_members(td_output *out, const td_stored *stored);
/* Those of from, missing, item_default and unit that the input has, each after a comma and with `prefix` on its key. */
void td_write_reading_keys(td_output *out, const td_declaration *input, const char *prefix);
/* The file's example, or one made from the declarations. */
void td_write_pipeline_example(td_output *out, const td_stored *stored);
