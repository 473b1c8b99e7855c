/* The process's file descriptors. */
#pragma once

#include <stddef.h>

/* Fills the places of closed standard streams, or a socket would take one and get the log. Using them still fails. */
void td_hold_closed_streams(void);
/* Raises the soft limit to the hard one. The usual 1024 is below the default --max-connections. */
void td_allow_many_descriptors(void);
/* How many more can be opened, counting no further than `wanted`. */
size_t td_free_descriptors(size_t wanted);
