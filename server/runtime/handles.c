#include "server/runtime/handles.h"

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

void td_close_handles(uv_loop_t *uv) {
    uv_walk(uv, close_handle, NULL);
}
