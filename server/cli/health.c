/* A probe for images that have no curl. */
#include "server/cli/commands.h"
#include "server/http/listener.h"

#include <errno.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 3 };

static td_status ask(int fd, const struct addrinfo *address, td_error *err) {
    static const char request[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    char status[sizeof "HTTP/1.1 200"] = "";
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) ||
        connect(fd, address->ai_addr, address->ai_addrlen) || send(fd, request, sizeof request - 1, MSG_NOSIGNAL) < 0 ||
        recv(fd, status, sizeof status - 1, MSG_WAITALL) < 0)
        return td_fail(err, TD_ERR_BUSY, NULL, "the server does not answer: %s", uv_strerror(-errno));
    if (strcmp(status, "HTTP/1.1 200") == 0) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "the server answers %s", td_quote(td_str(status)).text);
}

td_status td_command_health(const td_config *config, td_service *service, td_error *err) {
    (void)service;
    struct addrinfo *address; /* to connect to 0.0.0.0 or :: is to connect to loopback */
    TD_TRY(td_resolve_address(config, &address, err));
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    td_status status = ask(fd, address, err);
    if (fd >= 0) close(fd);
    freeaddrinfo(address);
    return status;
}
