/* Turns an input's "default" into a tensor, once, at load. */
#pragma once

#include "core/stored/declaration.h"

/* Fills `fallback` from its written text and the declared type. The default stands for one record wherever it can, and
 * otherwise for the whole input. */
td_status td_default_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err);

/* The same for `item_fallback`. */
td_status td_item_default_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err);
