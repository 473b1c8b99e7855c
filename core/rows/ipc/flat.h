/* C's view of FlatBuffers' tables, whose header is C++. Each read is verified first. One that fails gives what an
 * absent field would, and sets is_damaged, so a caller may read several fields and then look once. */
#pragma once

#include "core/base/text.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const uint8_t *bytes; /* aligned to 8 */
    size_t size;          /* under INT32_MAX */
    bool is_damaged;
} td_flatbuffer;

typedef struct {
    td_flatbuffer *buffer;
    const uint8_t *at; /* NULL if it is absent */
} td_flat_table;

typedef struct {
    td_flatbuffer *buffer;
    const uint8_t *items; /* aligned only to 4 */
    size_t count;
} td_flat_vector;

td_flat_table td_flat_root(td_flatbuffer *buffer);
td_flat_table td_flat_child(td_flat_table table, int slot);
/* A signed one of 1, 2, 4 or 8 bytes. */
int64_t td_flat_integer(td_flat_table table, int slot, size_t width, int64_t if_absent);
/* A NUL follows it. Empty if it is absent. */
td_string td_flat_string(td_flat_table table, int slot);
td_flat_vector td_flat_structs(td_flat_table table, int slot, size_t item_size);
td_flat_vector td_flat_tables(td_flat_table table, int slot);
td_flat_table td_flat_table_at(td_flat_vector tables, size_t index);

#ifdef __cplusplus
}
#endif
