#include "server/http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SILENCE_MS = 5000,
    DISCARD_BYTES = 128 << 10,
    READS_PER_TURN = 64, /* a busy loop's turns are long, and the refused should not wait behind the admitted */
};

typedef struct {
    uv_poll_t poll;
    uv_timer_t timer;
    int socket;
    uint64_t deadline_ms; /* on the loop's clock */
} lingering;

static void on_timer_closed(uv_handle_t *timer) {
    td_loop *loop = timer->loop->data;
    lingering *self = TD_ITEM(timer, lingering, timer);
    close(self->socket);
    free(self);
    atomic_fetch_sub(&loop->load, 1);
}

static void on_poll_closed(uv_handle_t *poll) {
    uv_close((uv_handle_t *)&TD_ITEM(poll, lingering, poll)->timer, on_timer_closed);
}

static void finish(uv_timer_t *timer) {
    uv_timer_stop(timer);
    uv_close((uv_handle_t *)&TD_ITEM(timer, lingering, timer)->poll, on_poll_closed);
}

/* Drops what has arrived. False once the client has closed, or the socket has failed. */
static bool discard_input(int socket) {
    char unused[DISCARD_BYTES]; /* with MSG_TRUNC, TCP drops the bytes uncopied */
    for (int i = 0; i < READS_PER_TURN; i++) {
        ssize_t size = recv(socket, unused, sizeof unused, MSG_TRUNC);
        if (size == 0) return false;
        if (size < 0) return errno == EAGAIN || errno == EINTR;
    }
    return true;
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)events;
    lingering *self = TD_ITEM(poll, lingering, poll);
    bool still_open = status >= 0 && discard_input(self->socket);
    uint64_t now = uv_now(poll->loop);
    if (!still_open || now >= self->deadline_ms) {
        finish(&self->timer);
        return;
    }
    uint64_t left = self->deadline_ms - now;
    uv_timer_start(&self->timer, finish, left < SILENCE_MS ? left : SILENCE_MS, 0);
}

void td_linger(td_loop *loop, int socket) {
    lingering *self = malloc(sizeof *self);
    if (!self) return;
    self->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (self->socket < 0 || uv_poll_init_socket(&loop->uv, &self->poll, self->socket)) {
        if (self->socket >= 0) close(self->socket);
        free(self);
        return;
    }
    atomic_fetch_add(&loop->load, 1);
    uint64_t timeout_ms = loop->server->config->request_timeout_ms;
    self->deadline_ms = uv_now(&loop->uv) + (timeout_ms > SILENCE_MS ? timeout_ms : SILENCE_MS);
    uv_poll_start(&self->poll, UV_READABLE, on_readable);
    uv_timer_init(&loop->uv, &self->timer);
    uv_timer_start(&self->timer, finish, SILENCE_MS, 0);
}
