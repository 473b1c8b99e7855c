#include "server/runtime/turns.h"

#include "core/memory/work.h"

enum { STUCK_NS = 1000 * 1000 * 1000 };

void td_turns_init(td_turns *turns, size_t memory_limit) {
    /* Of what large requests may use, half is for their bodies and half for their results. */
    *turns = (td_turns){.lock = PTHREAD_MUTEX_INITIALIZER, .room = (memory_limit - memory_limit / 16) / 2};
    td_list_init(&turns->line);
}

static bool try_to_start(td_turns *turns, td_turn *turn) {
    turn->held = turns->taken + turn->share <= turns->room;
    if (turn->held) turns->taken += turn->share;
    return turn->held;
}

static void leave_line(td_turn *turn) {
    td_list_remove(&turn->node);
    turn->waiting = false;
}

/* Wakes those at the front that fit; with `everyone`, the rest too, who go on with no turn. */
static void advance(td_turns *turns, bool everyone) {
    while (!td_list_is_empty(&turns->line)) {
        td_turn *first = TD_ITEM(turns->line.next, td_turn, node);
        if (!try_to_start(turns, first) && !everyone) return;
        leave_line(first);
        first->wake(first);
    }
}

bool td_turns_ask(td_turns *turns, td_turn *turn, uint64_t body_size) {
    pthread_mutex_lock(&turns->lock);
    turn->share = body_size < turns->room ? body_size : turns->room;
    bool is_first = td_list_is_empty(&turns->line);
    bool started = is_first && try_to_start(turns, turn);
    if (!started) {
        if (is_first) turns->moved_ns = td_now_ns();
        td_list_append(&turns->line, &turn->node);
        turn->waiting = true;
    }
    pthread_mutex_unlock(&turns->lock);
    return started;
}

bool td_turns_withdraw(td_turns *turns, td_turn *turn) {
    pthread_mutex_lock(&turns->lock);
    bool waiting = turn->waiting;
    if (waiting) {
        leave_line(turn);
        advance(turns, false);
    }
    pthread_mutex_unlock(&turns->lock);
    return waiting;
}

void td_turns_end(td_turns *turns, td_turn *turn, bool stalled) {
    pthread_mutex_lock(&turns->lock);
    if (turn->held) {
        turn->held = false;
        turns->taken -= turn->share;
        uint64_t now = td_now_ns();
        if (!stalled) turns->moved_ns = now;
        /* When turns only stall, the line may be full of stalled uploads, and each would cost the others a wait. */
        advance(turns, now - turns->moved_ns > STUCK_NS);
    }
    pthread_mutex_unlock(&turns->lock);
}
