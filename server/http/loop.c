/* Every sender rings the bell under the lock, and the loop closes the bell under it too. So the loop cannot see the
 * mail and end before the ring. */
#include "server/http/loop.h"

#include "server/runtime/handles.h"

static void post(td_loop *loop, td_node *list, td_node *node) {
    pthread_mutex_lock(&loop->mail_lock);
    td_list_append(list, node);
    uv_async_send(&loop->bell);
    pthread_mutex_unlock(&loop->mail_lock);
}

void td_loop_post_arrival(td_loop *loop, td_arrival *arrival) {
    atomic_fetch_add(&loop->load, 1);
    post(loop, &loop->arrivals, &arrival->node);
}

void td_loop_post_finished(td_loop *loop, td_task *task) {
    post(loop, &loop->finished, &task->node);
}

void td_loop_post_last_call(td_loop *loop) {
    pthread_mutex_lock(&loop->mail_lock);
    loop->last_call = true;
    uv_async_send(&loop->bell);
    pthread_mutex_unlock(&loop->mail_lock);
}

static td_node *take(td_loop *loop, td_node *list) {
    pthread_mutex_lock(&loop->mail_lock);
    td_node *first = td_list_is_empty(list) ? NULL : list->next;
    if (first) td_list_remove(first);
    pthread_mutex_unlock(&loop->mail_lock);
    return first;
}

td_arrival *td_loop_take_arrival(td_loop *loop) {
    td_node *node = take(loop, &loop->arrivals);
    return node ? TD_ITEM(node, td_arrival, node) : NULL;
}

td_task *td_loop_take_finished(td_loop *loop) {
    td_node *node = take(loop, &loop->finished);
    return node ? TD_ITEM(node, td_task, node) : NULL;
}

void td_loop_end_if_drained(td_loop *loop) {
    pthread_mutex_lock(&loop->mail_lock);
    if (loop->last_call && atomic_load(&loop->load) == 0) td_close_handles(&loop->uv);
    pthread_mutex_unlock(&loop->mail_lock);
}

size_t td_loops_socket_count(const td_loops *loops) {
    size_t total = 0;
    for (size_t i = 0; i < loops->count; i++) total += atomic_load(&loops->items[i].load);
    return total;
}
