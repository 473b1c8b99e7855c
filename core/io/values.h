/* A list of values that grows as a document is read. */
#pragma once

#include "core/memory/buffer.h"
#include "core/pipeline/bind/value.h"

static inline td_values td_values_in(const td_buffer *buffer) {
    return (td_values){(td_value *)buffer->bytes, buffer->size / sizeof(td_value)};
}
