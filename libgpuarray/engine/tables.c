#include "engine/tables.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "engine/slot.h"
#include "layout/dtype.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"

enum { CACHED_TABLES = 64, CACHED_TABLE_BYTES = 64 << 20 };

typedef struct entry {
    atomic_int references;
    ga_table table;
} entry;

static void retain_entry(void *value)
{
    atomic_fetch_add(&((entry *)value)->references, 1);
}

static void release_entry(void *value)
{
    entry *e = value;
    if (!e || atomic_fetch_sub(&e->references, 1) > 1)
        return;
    ga_buffer_release(e->table.buffer);
    free(e);
}

static size_t weigh_entry(const void *value)
{
    return (size_t)ga_buffer_capacity(((const entry *)value)->table.buffer);
}

static void *create_cache(ga_context *context)
{
    static const ga_cache_values entries = {
        .retain = retain_entry,
        .release = release_entry,
        .bytes = weigh_entry,
        .max_bytes = CACHED_TABLE_BYTES,
    };
    (void)context;
    return ga_cache_new(CACHED_TABLES, &entries);
}

static ga_status upload(ga_queue *queue, ga_table *table, const void *elements)
{
    const int64_t bytes = table->count * ga_dtype_bytes(table->dtype);
    table->buffer = ga_buffer_new(queue, bytes);
    return table->buffer ? ga_buffer_write(queue, table->buffer, 0, elements, bytes)
                         : ga_last_status();
}

/* The caller releases `*made`, after a failure too. */
static ga_status make_entry(ga_queue *queue, ga_table_maker *make, const void *key, entry **made)
{
    *made = ga_allocate(1, sizeof **made);
    if (!*made)
        return GA_ERR_MEMORY;
    atomic_init(&(*made)->references, 1);
    void *elements = NULL;
    ga_status status = make(key, &(*made)->table, &elements);
    if (status == GA_OK)
        status = upload(queue, &(*made)->table, elements);
    free(elements);
    return status;
}

ga_status ga_table_get(ga_queue *queue, ga_table_maker *make, const void *key, size_t key_size,
                       ga_table *table)
{
    static const ga_slot_type slot = {
        .create = create_cache,
        .trim = ga_clear_cache_slot,
        .destroy = ga_free_cache_slot,
    };
    ga_cache *cache = ga_context_slot(ga_context_of(queue), GA_SLOT_TABLES, &slot);
    char room[256];
    ga_text name = GA_TEXT_IN(room);
    ga_text_append(&name, (const void *)&make, sizeof make);
    ga_text_append(&name, key, key_size);
    ga_status status = cache ? name.status : GA_ERR_MEMORY;

    entry *found = status == GA_OK ? ga_cache_find(cache, name.bytes, name.length) : NULL;
    if (status == GA_OK && !found && (status = make_entry(queue, make, key, &found)) == GA_OK)
        ga_cache_insert(cache, name.bytes, name.length, found);
    if (status == GA_OK) {
        *table = found->table;
        ga_buffer_retain(table->buffer);
    }
    release_entry(found);
    ga_text_free(&name);
    return status;
}
