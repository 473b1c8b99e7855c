#include "server/http/listener.h"

#include "server/runtime/address.h"
#include "server/runtime/descriptors.h"
#include "server/runtime/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAUSE_MS = 10, SPARE_DESCRIPTORS = 8 };

/* Returns the socket, or minus errno. Accepted sockets inherit TCP_NODELAY. */
static int open_socket(const struct addrinfo *address) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) return -errno;
    int on = 1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) return fd;
    int failure = -errno;
    close(fd);
    return failure;
}

static void describe(td_listener *listener) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(listener->socket, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    listener->url = address.ss_family == AF_INET6 ? td_phrase_of("http://[%s]:%s", host, port)
                                                  : td_phrase_of("http://%s:%s", host, port);
    listener->is_loopback = td_starts_with(td_str(host), "127.") || strcmp(host, "::1") == 0;
}

td_status td_listener_bind(td_listener *listener, const td_config *config, td_error *err) {
    struct addrinfo *found;
    TD_TRY(td_resolve_address(config, &found, err));
    *listener = (td_listener){.config = config, .socket = open_socket(found)};
    freeaddrinfo(found);
    if (listener->socket < 0)
        return td_fail(err, TD_ERR_ARG, NULL, "cannot listen on --host %s --port %" PRIu64 ": %s", config->host,
                       config->port, uv_strerror(listener->socket));
    describe(listener);
    return TD_OK;
}

td_status td_listener_fit_descriptors(td_listener *listener, td_error *err) {
    size_t wanted = listener->config->max_connections, available = td_free_descriptors(wanted + SPARE_DESCRIPTORS);
    if (available <= SPARE_DESCRIPTORS)
        return td_fail(err, TD_ERR_INTERNAL, NULL, "no descriptors are left for connections; raise ulimit -n");
    listener->most_connections = available - SPARE_DESCRIPTORS;
    if (listener->most_connections < wanted)
        td_log("warning", "ulimit -n leaves room for %zu connections, of the %zu of --max-connections",
               listener->most_connections, wanted);
    return TD_OK;
}

/* NULL at the limit on connections. */
static td_loop *least_loaded(const td_listener *listener) {
    td_loop *best = NULL;
    size_t total = 0, least = SIZE_MAX;
    for (size_t i = 0; i < listener->loops->count; i++) {
        size_t load = atomic_load(&listener->loops->items[i].load);
        total += load;
        if (load < least) {
            least = load;
            best = &listener->loops->items[i];
        }
    }
    return total < listener->most_connections ? best : NULL;
}

/* False if it stopped for want of room, with connections perhaps still waiting. */
static bool accept_waiting(td_listener *listener) {
    for (int taken = 0; taken < SOMAXCONN; taken++) {
        td_loop *loop = least_loaded(listener);
        td_arrival *arrival = loop ? malloc(sizeof *arrival) : NULL;
        if (!arrival) return false;
        arrival->address_size = sizeof arrival->address;
        arrival->socket = accept4(listener->socket, (struct sockaddr *)&arrival->address, &arrival->address_size,
                                  SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (arrival->socket < 0) {
            bool none_left = errno == EAGAIN;
            free(arrival);
            return none_left;
        }
        td_loop_post_arrival(loop, arrival);
    }
    return true;
}

static void on_pause_over(uv_timer_t *pause);

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    td_listener *listener = TD_ITEM(poll, td_listener, poll);
    if (accept_waiting(listener)) return;
    /* The socket stays readable, so to go on polling it would spin. */
    uv_poll_stop(poll);
    uv_timer_start(&listener->pause, on_pause_over, PAUSE_MS, 0);
}

static void on_pause_over(uv_timer_t *pause) {
    uv_poll_start(&TD_ITEM(pause, td_listener, pause)->poll, UV_READABLE, on_readable);
}

void td_listener_start(td_listener *listener, uv_loop_t *uv, const td_loops *loops) {
    listener->loops = loops;
    uv_poll_init_socket(uv, &listener->poll, listener->socket);
    uv_timer_init(uv, &listener->pause);
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

void td_listener_close(td_listener *listener) {
    uv_close((uv_handle_t *)&listener->poll, NULL);
    uv_close((uv_handle_t *)&listener->pause, NULL);
    accept_waiting(listener);
    close(listener->socket);
}
