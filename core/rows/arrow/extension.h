/* Arrow's extension types, whose storage is not their value. */
#pragma once

#include "core/rows/arrow/layout.h"

/* Turns the layout of a type's storage into that of its values. Refuses an extension type that is not known. */
td_status td_arrow_apply_extension(const struct ArrowSchema *schema, const td_place *place, td_arrow_layout *layout,
                                   td_arena *arena, td_error *err);

/* Where an element lies among the items of the storage, from its position with the tensors' axes in logical order. */
int64_t td_arrow_stored_position(const td_arrow_tensor *tensor, int64_t position);
