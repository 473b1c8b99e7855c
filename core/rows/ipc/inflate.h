/* The buffers of a compressed batch. Each that is not empty starts with the size that it inflates to. */
#pragma once

#include "core/rows/ipc/field.h"

/* The memory that td_ipc_inflate will ask for. */
uint64_t td_ipc_inflated_size(td_string buffer);
/* Replaces a buffer of `field` with its contents. */
td_status td_ipc_inflate(td_ipc_reader *reader, const td_ipc_field *field, int codec, td_string *buffer);
