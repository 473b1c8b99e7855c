/* Ending a libuv loop. */
#pragma once

#include <uv.h>

/* Closes every handle, so that uv_run returns. No close callback runs, so no handle may own memory. */
void td_close_handles(uv_loop_t *uv);
