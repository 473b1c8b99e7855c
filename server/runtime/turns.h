/* Lets large uploads into memory a few at a time, in order of arrival. Otherwise they fill it together, and none has
 * room to end. A turn reserves nothing: memory is still charged as it is used. Thread-safe. */
#pragma once

#include "server/runtime/list.h"

#include <pthread.h>
#include <stdint.h>

typedef struct td_turn {
    td_node node;
    void (*wake)(struct td_turn *turn); /* on any thread, when its wait is over */
    size_t share;                       /* of the room */
    bool waiting, held;
} td_turn;

typedef struct {
    pthread_mutex_t lock;
    td_node line;
    size_t room, taken; /* bytes of bodies */
    uint64_t moved_ns;  /* when the line formed, or a turn last ended well */
} td_turns;

void td_turns_init(td_turns *turns, size_t memory_limit);

/* True if the turn starts at once. Otherwise it waits in line, for `wake`. */
bool td_turns_ask(td_turns *turns, td_turn *turn, uint64_t body_size);
/* True if it was still waiting, and now is never woken. */
bool td_turns_withdraw(td_turns *turns, td_turn *turn);
/* Passes the turn on, if it is held. `stalled` says that its client was too slow to keep it. */
void td_turns_end(td_turns *turns, td_turn *turn, bool stalled);
