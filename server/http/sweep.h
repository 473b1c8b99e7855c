/* Ends what has run out of time, or has lost its client. libmicrohttpd's own timeout counts only silence, which a byte
 * now and then defeats; and it misses a close that arrives together with the last bytes. */
#pragma once

#include "server/http/loop.h"

uint64_t td_sweep_period_ms(const td_config *config);
/* The daemon must be run afterwards. */
void td_sweep(td_loop *loop);
