#include "server/cli/health.h"

#include "server/runtime/address.h"

#include <errno.h>
#include <unistd.h>
#include <uv.h>

enum { PATIENCE_SECONDS = 3 };

static bool connect_patiently(int fd, const struct addrinfo *address) {
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience)) return false;
    if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience)) return false;
    return connect(fd, address->ai_addr, address->ai_addrlen) == 0;
}

static td_status ask(int fd, const struct addrinfo *address, td_error *err) {
    static const char request[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    char status[sizeof "HTTP/1.1 200"] = "";
    bool connected = fd >= 0 && connect_patiently(fd, address);
    bool sent = connected && send(fd, request, sizeof request - 1, MSG_NOSIGNAL) >= 0;
    bool answered = sent && recv(fd, status, sizeof status - 1, MSG_WAITALL) >= 0;
    if (!answered) return td_fail(err, TD_ERR_BUSY, NULL, "the server does not answer: %s", uv_strerror(-errno));
    if (strcmp(status, "HTTP/1.1 200") == 0) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "the server answers %s", td_quote(td_str(status)).text);
}

td_status td_command_health(const td_config *config, td_error *err) {
    struct addrinfo *address; /* to connect to 0.0.0.0 or :: is to connect to loopback */
    TD_TRY(td_resolve_address(config, &address, err));
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    td_status status = ask(fd, address, err);
    if (fd >= 0) close(fd);
    freeaddrinfo(address);
    return status;
}
