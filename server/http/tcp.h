/* What the kernel knows of a connection, and libmicrohttpd does not tell. */
#pragma once

#include <stdint.h>

typedef enum {
    TD_PEER_OPEN,
    TD_PEER_DONE_SENDING, /* it has closed, or only shut its sending side: the two look the same */
    TD_PEER_GONE,         /* it has reset the connection */
} td_peer;

typedef struct {
    td_peer peer;
    uint64_t received;  /* bytes since it opened, read or not */
    uint64_t silent_ms; /* since the last of them */
} td_tcp_state;

td_tcp_state td_tcp_state_of(int socket);
/* Bytes that have arrived and wait to be read. */
uint64_t td_tcp_unread(int socket);
/* Bytes that were written and that the peer has not acknowledged. */
uint64_t td_tcp_unacknowledged(int socket);
