/* A doubly linked ring whose links lie inside its items. The list itself is one more link. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ga_link {
    struct ga_link *next, *previous;
} ga_link;

#define GA_ITEM_OF(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

static inline void ga_list_init(ga_link *list)
{
    list->next = list->previous = list;
}

static inline bool ga_list_is_empty(const ga_link *list)
{
    return list->next == list;
}

/* Adds at the front: list->next is the newest item, and list->previous the oldest. */
static inline void ga_list_push(ga_link *list, ga_link *link)
{
    *link = (ga_link){.next = list->next, .previous = list};
    list->next->previous = link;
    list->next = link;
}

static inline void ga_list_remove(ga_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}
