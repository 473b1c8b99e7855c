/* Reads one member of a pipeline file's "inputs". */
#pragma once

#include "core/stored/declaration.h"

td_status td_declaration_read(td_json *json, const td_place *place, td_declaration *declaration);
