/* Separates a job into its structure, which decides the plan, and the buffers and numbers that one
 * run of that plan is bound to. */
#pragma once

#include "base/address_map.h"
#include "engine/engine.h"

/* Offsets in a buffer count from a base near its first use, so that a view that slides through a
 * buffer keeps its plan. A base is aligned to more than any access. */
enum { GA_BASE_ALIGNMENT = 64 };

typedef struct ga_bound_buffer {
    ga_buffer *buffer;
    int64_t base; /* in bytes */
} ga_bound_buffer;

typedef struct ga_bindings {
    ga_text key;

    /* Slots. The outputs' buffers have the first ones. */
    ga_address_map buffer_slots, number_slots, nodes;
    int output_slots;
    ga_text buffers, numbers; /* arrays of ga_bound_buffer and of ga_number */

    /* Most jobs fit here. */
    char key_space[1024];
    _Alignas(max_align_t) char buffer_space[256], number_space[256];
} ga_bindings;

/* The key begins with `context_key`. Free the bindings after a failure too. */
ga_status ga_bind(ga_bindings *bindings, const ga_job *job, const void *context_key, size_t size);
void ga_bindings_free(ga_bindings *bindings);

static inline const ga_bound_buffer *ga_bound_buffer_at(const ga_bindings *bindings, int slot)
{
    return (const ga_bound_buffer *)(const void *)bindings->buffers.bytes + slot;
}

static inline const ga_number *ga_bound_number_at(const ga_bindings *bindings, int slot)
{
    return (const ga_number *)(const void *)bindings->numbers.bytes + slot;
}

/* The slot of a view's buffer or number, or -1 for a number that planning made. */
int ga_slot_of(const ga_bindings *bindings, const ga_view *view);
