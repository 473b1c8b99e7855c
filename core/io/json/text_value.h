/* An arg written with no quotes or brackets, as in ?axes=1,0 or ?padding_value=<pad>. What it is depends on the
 * operator's declaration. */
#pragma once

#include "core/pipeline/bind/value.h"

/* Fills all but the name and the place. */
td_status td_value_from_text(td_value *value, td_string text, td_arena *arena, td_error *err);
