#include "runtime/queue/context.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

struct ga_context {
    cl_context handle;
    ga_devices devices; /* as given, since a driver may report sub-devices as their parent */
    char *description;
    bool is_shared; /* it is the context that ga_context_for gives for its device */

    /* Under `contexts_lock`. */
    ga_link among_contexts;
    long references;

    ga_counters counters;
    ga_emulator_log *emulator_log;
    ga_pool *pool;
    ga_pinned_set pinned;
    ga_timeline_set timelines;
    ga_fault_set faults;
    struct {
        void *_Atomic state;
        const ga_slot_type *_Atomic type;
    } slots[GA_SLOT_COUNT];
};

/* Taken before any context's lock. No failure is recorded under it, as the handler might call the
 * library. */
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static ga_link contexts = {&contexts, &contexts};

static char *describe(ga_devices devices)
{
    ga_text text = {0};
    for (int i = 0; i < devices.n; i++) {
        const ga_device *device = devices.v[i], *root = device;
        while (root->parent)
            root = root->parent;
        ga_text_add(&text, i ? ", " : "context of ");
        if (device != root)
            ga_text_format(&text, "%d-unit part of ", device->traits.compute_units);
        ga_text_format(&text, "%s (%s)", *root->filter ? root->filter : "a device", root->name);
    }
    if (text.status == GA_OK)
        return text.bytes;
    ga_text_free(&text);
    return NULL;
}

static void destroy(ga_context *context)
{
    for (int slot = GA_SLOT_COUNT - 1; slot >= 0; slot--) {
        if (context->slots[slot].state)
            context->slots[slot].type->destroy(context->slots[slot].state);
    }
    ga_pool_free(context->pool);
    if (context->handle)
        clReleaseContext(context->handle);
    ga_emulator_log_free(context->emulator_log);
    ga_timeline_set_destroy(&context->timelines);
    ga_pinned_set_destroy(&context->pinned);
    free((void *)context->devices.v);
    free(context->description);
    free(context);
}

/* A context with one reference and no handle, which is not yet on the list. */
static ga_context *draft(ga_devices devices)
{
    ga_context *context = ga_allocate(1, sizeof *context);
    if (!context)
        return NULL;
    context->references = 1;
    ga_pinned_set_init(&context->pinned);
    ga_timeline_set_init(&context->timelines);
    ga_fault_set_init(&context->faults);
    context->devices.n = devices.n;
    if ((context->devices.v = ga_duplicate(devices.v, (size_t)devices.n * sizeof(ga_device *))) &&
        (context->description = describe(devices)) &&
        (context->pool = ga_pool_new(devices, &context->counters)))
        return context;
    destroy(context);
    return NULL;
}

static cl_int create_handle(ga_context *context)
{
    const ga_devices devices = context->devices;
    cl_int code;
    if (devices.v[0]->is_emulator) {
        context->handle = ga_emulator_create_context(devices.v[0], &context->emulator_log, &code);
        return code;
    }
    cl_device_id *handles = calloc((size_t)devices.n, sizeof(cl_device_id));
    if (!handles)
        return CL_OUT_OF_HOST_MEMORY;
    for (int i = 0; i < devices.n; i++)
        handles[i] = devices.v[i]->handle;

    /* The callback gets the device's name, which is never freed, because the user may keep the
     * handle after this context has gone. */
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)devices.v[0]->platform, 0};
    context->handle = clCreateContext(properties, (cl_uint)devices.n, handles, ga_driver_announces,
                                      (void *)devices.v[0]->name, &code);
    free((void *)handles);
    return code;
}

/* The context with that handle, or the shared one of that device. Either may be NULL. */
static ga_context *find(cl_context handle, const ga_device *device)
{
    for (ga_link *link = contexts.next; link != &contexts; link = link->next) {
        ga_context *context = GA_ITEM_OF(link, ga_context, among_contexts);
        if (context->handle == handle || (context->is_shared && context->devices.v[0] == device))
            return context;
    }
    return NULL;
}

/* Completes a draft, lists it and returns it. If an equal context is listed already, it destroys
 * the draft and returns a reference to that one. */
static ga_context *publish(ga_context *wanted)
{
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&contexts_lock);
    ga_context *listed = find(wanted->handle, wanted->is_shared ? wanted->devices.v[0] : NULL);
    if (listed)
        listed->references++;
    else if (wanted->handle || (code = create_handle(wanted)) == CL_SUCCESS)
        ga_list_push(&contexts, &wanted->among_contexts);
    pthread_mutex_unlock(&contexts_lock);

    if (!listed && ga_driver_status(code, "create a context") == GA_OK)
        return wanted;
    destroy(wanted);
    return listed;
}

static ga_status check_devices(ga_devices devices)
{
    GA_TRY(ga_refuse_forked_child());
    if (devices.n == 0)
        return ga_fail(GA_ERR_ARGUMENT, "the list of devices is empty");
    if (!devices.v)
        return ga_fail_null_argument("the list of devices");
    if (devices.n < 0)
        return ga_fail(GA_ERR_ARGUMENT, "the list of devices has length %d", devices.n);
    for (int i = 0; i < devices.n; i++) {
        const ga_device *first = devices.v[0], *device = devices.v[i];
        if (!device)
            return ga_fail_null_argument("a device");
        if (device->platform != first->platform)
            return ga_fail(GA_ERR_ARGUMENT,
                           "%s (%s) and %s (%s) are of different platforms: give each a context",
                           first->name, first->platform_name, device->name, device->platform_name);
        for (int earlier = 0; earlier < i; earlier++) {
            if (devices.v[earlier] == device)
                return ga_fail(GA_ERR_ARGUMENT, "devices %d and %d of the list are the same: %s",
                               earlier, i, device->name);
        }
    }
    return GA_OK;
}

ga_context *ga_context_new(ga_devices devices)
{
    GA_ENTER();
    ga_context *context = check_devices(devices) == GA_OK ? draft(devices) : NULL;
    return context ? publish(context) : NULL;
}

ga_context *ga_context_for(const ga_device *device)
{
    GA_ENTER();
    const ga_devices devices = {&device, 1};
    ga_context *context = check_devices(devices) == GA_OK ? draft(devices) : NULL;
    if (!context)
        return NULL;
    context->is_shared = true;
    return publish(context);
}

ga_context *ga_context_open(const char *filter)
{
    GA_ENTER();
    const ga_device *device = ga_device_find(filter);
    return device ? ga_context_for(device) : NULL;
}

ga_context *ga_context_around(cl_context handle, ga_devices devices)
{
    ga_context *context = draft(devices);
    if (!context)
        return NULL;
    clRetainContext(handle);
    context->handle = handle;
    return publish(context);
}

ga_context *ga_context_known_as(cl_context handle)
{
    pthread_mutex_lock(&contexts_lock);
    ga_context *known = find(handle, NULL);
    if (known)
        known->references++;
    pthread_mutex_unlock(&contexts_lock);
    return known;
}

ga_context *ga_context_retain(ga_context *context)
{
    pthread_mutex_lock(&contexts_lock);
    context->references++;
    pthread_mutex_unlock(&contexts_lock);
    return context;
}

void ga_context_free(ga_context *context)
{
    if (!context || ga_in_forked_child)
        return;
    pthread_mutex_lock(&contexts_lock);
    const bool last = --context->references == 0;
    if (last)
        ga_list_remove(&context->among_contexts);
    pthread_mutex_unlock(&contexts_lock);
    if (last)
        destroy(context);
}

void ga_between_launches(void (*task)(void *subject), void *subject)
{
    bool quiet = true;
    pthread_mutex_lock(&contexts_lock);
    for (ga_link *link = contexts.next; link != &contexts; link = link->next) {
        ga_context *context = GA_ITEM_OF(link, ga_context, among_contexts);
        if (context->devices.v[0]->compiles_at_launch) {
            pthread_mutex_lock(&context->timelines.lock);
            quiet = quiet && !ga_has_kernels_in_flight(&context->timelines);
        }
    }
    if (quiet)
        task(subject);
    for (ga_link *link = contexts.next; link != &contexts; link = link->next) {
        ga_context *context = GA_ITEM_OF(link, ga_context, among_contexts);
        if (context->devices.v[0]->compiles_at_launch)
            pthread_mutex_unlock(&context->timelines.lock);
    }
    pthread_mutex_unlock(&contexts_lock);
}

ga_devices ga_context_devices(const ga_context *context)
{
    GA_ENTER();
    if (context)
        return context->devices;
    ga_fail_null_argument("the context");
    return GA_FAILED_DEVICES;
}

const char *ga_context_describe(const ga_context *context)
{
    GA_ENTER();
    if (context)
        return context->description;
    ga_fail_null_argument("the context");
    return "";
}

bool ga_context_equal(const ga_context *a, const ga_context *b)
{
    return a && a == b;
}

uint64_t ga_context_hash(const ga_context *context)
{
    const uintptr_t address = (uintptr_t)context;
    return ga_hash(0, &address, sizeof address);
}

ga_status ga_context_set_budget(ga_context *context, int64_t bytes)
{
    GA_ENTER();
    if (!context)
        return ga_fail_null_argument("the context");
    if (bytes < 0)
        return ga_fail(GA_ERR_ARGUMENT, "the budget is %" PRId64 ", which is negative", bytes);
    GA_TRY(ga_refuse_forked_child());
    if (!ga_pool_set_budget(context->pool, bytes))
        ga_context_trim(context);
    return GA_OK;
}

/* ---- Parts ---- */

cl_context ga_context_handle(const ga_context *context)
{
    return context->handle;
}

ga_pool *ga_context_pool(const ga_context *context)
{
    return context->pool;
}

ga_pinned_set *ga_context_pinned(ga_context *context)
{
    return &context->pinned;
}

ga_timeline_set *ga_context_timelines(ga_context *context)
{
    return &context->timelines;
}

ga_fault_set *ga_context_faults(ga_context *context)
{
    return &context->faults;
}

ga_counters *ga_context_counters(ga_context *context)
{
    return &context->counters;
}

ga_emulator_log *ga_context_emulator_log(const ga_context *context)
{
    return context->emulator_log;
}

void ga_context_count(ga_context *context, ga_counter_id id, int64_t change)
{
    ga_counters_add(&context->counters, id, change);
}

/* ---- Slots ---- */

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
    ga_pool_empty(context->pool);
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
