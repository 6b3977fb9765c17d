#include "ledger.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "injector.h"

WRAP(calloc);
WRAP(free);

enum { BUCKETS = 4093 };

typedef struct entry {
    struct entry *next;
    const void *address;
    const char *call;
    size_t bytes;
    long references;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *buckets[BUCKETS];
static holdings totals;

/* The pointer to the address's entry, or the null pointer that ends its bucket. */
static entry **place_of(const void *address)
{
    entry **place = &buckets[(uintptr_t)address % BUCKETS];
    while (*place && (*place)->address != address)
        place = &(*place)->next;
    return place;
}

void ledger_add(const void *address, size_t bytes, const char *call)
{
    if (!address)
        return;
    pthread_mutex_lock(&lock);
    entry **place = place_of(address);
    if (!*place) {
        *place = real_calloc(1, sizeof **place);
        if (!*place)
            abort();
        **place = (entry){.address = address, .call = call, .bytes = bytes};
        totals.bytes += bytes;
    }
    (*place)->references++;
    totals.references++;
    pthread_mutex_unlock(&lock);
}

void ledger_remove(const void *address, const char *call)
{
    pthread_mutex_lock(&lock);
    entry **place = place_of(address);
    entry *found = *place;
    if (!found) {
        fprintf(stderr, "%s was given %p, which is not held\n", call, address);
        abort();
    }
    totals.references--;
    if (--found->references == 0) {
        totals.bytes -= found->bytes;
        *place = found->next;
        real_free(found);
    }
    pthread_mutex_unlock(&lock);
}

bool ledger_has(const void *address)
{
    pthread_mutex_lock(&lock);
    const bool found = *place_of(address);
    pthread_mutex_unlock(&lock);
    return found;
}

holdings ledger_totals(void)
{
    pthread_mutex_lock(&lock);
    const holdings now = totals;
    pthread_mutex_unlock(&lock);
    return now;
}

void ledger_print(void)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < BUCKETS; i++)
        for (const entry *item = buckets[i]; item; item = item->next)
            printf("    %zu bytes from %s\n", item->bytes, item->call);
    pthread_mutex_unlock(&lock);
}
