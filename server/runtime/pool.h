/* Starts libuv's thread pool. Left to itself, it starts at the first job, and aborts if a thread cannot be made. */
#pragma once

#include "core/base/error.h"

#include <uv.h>

/* Once in a process, before anything uses the pool. The loop has no handles yet. */
td_status td_pool_start(uv_loop_t *idle_loop, size_t size, td_error *err);
