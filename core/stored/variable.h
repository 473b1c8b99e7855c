/* A declared input, as its pipeline's steps see it. */
#pragma once

#include "core/stored/declaration.h"

/* Its name and type. With `row_wise`, it refuses an input that cannot have a row for each record. */
td_status td_variable_of(const td_declaration *input, bool row_wise, td_value *variable, td_error *err);
