/* A doubly linked ring, whose nodes live inside their items. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct td_node {
    struct td_node *previous, *next;
} td_node;

/* The `type` whose `member` is at `pointer`. */
#define TD_ITEM(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

static inline void td_list_init(td_node *list) {
    list->previous = list->next = list;
}

static inline bool td_list_is_empty(const td_node *list) {
    return list->next == list;
}

static inline void td_list_append(td_node *list, td_node *node) {
    *node = (td_node){list->previous, list};
    node->previous->next = node;
    list->previous = node;
}

static inline void td_list_remove(td_node *node) {
    node->previous->next = node->next;
    node->next->previous = node->previous;
}
