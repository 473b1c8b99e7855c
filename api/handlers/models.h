/* Finds what a path's {name} stands for, before the body is read. */
#pragma once

#include "api/http/exchange.h"

/* Sets the exchange's `op` or `stored`. A pipeline's version is reported, and checked if the request pins it. */
td_handler td_find_op, td_find_pipeline;
/* Either of them, at version 1. Where both have the name the pipeline wins, unless X-Tensord-Pipeline is "none". */
td_handler td_find_model;

/* The pipeline of that name, or a refusal with the nearest one. */
td_status td_require_pipeline(const td_pipeline_set *set, td_string name, const td_stored **stored, td_error *err);
