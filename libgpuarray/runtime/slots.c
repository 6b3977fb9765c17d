/* What the upper layers keep in a context: its counters and its slots. */
#include "runtime/objects.h"

void ga_context_count(ga_context *context, ga_counter_id id, int64_t change)
{
    atomic_fetch_add_explicit(&context->counters[id], change, memory_order_relaxed);
}

void ga_context_set_count(ga_context *context, ga_counter_id id, int64_t value)
{
    atomic_store_explicit(&context->counters[id], value, memory_order_relaxed);
}

void *ga_context_slot(ga_context *context, ga_slot slot, const ga_slot_type *type)
{
    if (ga_refuse_forked_child() != GA_OK)
        return NULL;
    void *state = context->slots[slot].state;
    if (state)
        return state;

    void *created = type->create(context);
    if (!created)
        return NULL;
    context->slots[slot].type = type;
    if (atomic_compare_exchange_strong(&context->slots[slot].state, &state, created))
        return created;
    type->destroy(created);
    return state;
}

void ga_context_trim(ga_context *context)
{
    for (int slot = GA_SLOT_COUNT - 1; slot >= 0; slot--) {
        void *state = context->slots[slot].state;
        if (state && context->slots[slot].type->trim)
            context->slots[slot].type->trim(state);
    }
    ga_pool_empty(context);
}

void ga_context_after_wait(ga_context *context)
{
    for (int slot = 0; slot < GA_SLOT_COUNT; slot++) {
        void *state = context->slots[slot].state;
        if (state && context->slots[slot].type->after_wait)
            context->slots[slot].type->after_wait(state);
    }
}

void ga_context_after_eviction(ga_context *context)
{
    for (int slot = 0; slot < GA_SLOT_COUNT; slot++) {
        void *state = context->slots[slot].state;
        if (state && context->slots[slot].type->after_eviction)
            context->slots[slot].type->after_eviction(state);
    }
}
