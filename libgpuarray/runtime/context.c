#include "base/memory.h"
#include "runtime/objects.h"

static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static ga_link contexts = {&contexts, &contexts};

static ga_context *find(const ga_device *device)
{
    for (ga_link *link = contexts.next; link != &contexts; link = link->next) {
        ga_context *context = GA_ITEM_OF(link, ga_context, among_contexts);
        if (context->device == device)
            return context;
    }
    return NULL;
}

/* Records no failure, as the handler must not run under the lock. */
static ga_context *create(const ga_device *device, cl_int *code)
{
    ga_context *context = calloc(1, sizeof *context);
    if (!context) {
        *code = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    context->handle = device->is_emulator
                          ? ga_emulator_create_context(device, &context->emulator_log, code)
                          : clCreateContext(properties, 1, &device->handle, NULL, NULL, code);
    if (*code != CL_SUCCESS) {
        free(context);
        return NULL;
    }
    context->device = device;
    pthread_mutex_init(&context->lock, NULL);
    ga_list_init(&context->queues);
    ga_list_init(&context->pinned);
    ga_pool_init(&context->pool, device->memory_bytes);
    ga_list_push(&contexts, &context->among_contexts);
    return context;
}

static void destroy(ga_context *context)
{
    for (int slot = GA_SLOT_COUNT - 1; slot >= 0; slot--) {
        if (context->slots[slot].state)
            context->slots[slot].type->destroy(context->slots[slot].state);
    }
    ga_pool_destroy(context);
    clReleaseContext(context->handle);
    ga_emulator_log_free(context->emulator_log);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

ga_context *ga_context_acquire(const ga_device *device)
{
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&contexts_lock);
    ga_context *context = find(device);
    if (!context)
        context = create(device, &code);
    if (context)
        context->references++;
    pthread_mutex_unlock(&contexts_lock);

    if (!context)
        ga_driver_status(code, "create a context");
    return context;
}

void ga_context_release(ga_context *context)
{
    pthread_mutex_lock(&contexts_lock);
    const bool last = --context->references == 0;
    if (last)
        ga_list_remove(&context->among_contexts);
    pthread_mutex_unlock(&contexts_lock);
    if (last)
        destroy(context);
}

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
