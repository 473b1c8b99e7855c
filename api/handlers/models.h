/* Finds what a path's {name} stands for, before the body is read. */
#pragma once

#include "api/routes.h"

/* Sets the exchange's `op` or `stored`. A pipeline's version is reported, and checked if the request pins it. */
td_handler td_find_op, td_find_pipeline;
/* Either of them, at version 1. */
td_handler td_find_model;
