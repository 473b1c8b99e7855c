/* Apart from the rest, since only the kernel's header has the whole tcp_info, and it clashes with the C library's. */
#include "server/http/tcp.h"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

enum { STATE_ESTABLISHED = 1, STATE_CLOSE = 7 }; /* the kernel's header does not name them */

td_tcp_state td_tcp_state_of(int socket) {
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size)) return (td_tcp_state){0};
    td_tcp_state state = {TD_PEER_DONE_SENDING, info.tcpi_bytes_received, info.tcpi_last_data_recv};
    if (info.tcpi_state == STATE_ESTABLISHED) state.peer = TD_PEER_OPEN;
    if (info.tcpi_state == STATE_CLOSE) state.peer = TD_PEER_GONE;
    return state;
}

static uint64_t queued_bytes(int socket, unsigned long queue) {
    int size = 0;
    return ioctl(socket, queue, &size) ? 0 : (uint64_t)size;
}

uint64_t td_tcp_unread(int socket) {
    return queued_bytes(socket, SIOCINQ);
}

uint64_t td_tcp_unacknowledged(int socket) {
    return queued_bytes(socket, SIOCOUTQ);
}
