#include <inttypes.h>

#include "base/integer.h"
#include "base/memory.h"
#include "runtime/host_buffer.h"
#include "runtime/objects.h"

enum {
    SMALLEST_BYTES = 256,
    IDLE_ALLOWANCE_BYTES = 1 << 30,
    CANDIDATES = 8, /* idle buffers searched for one that this queue had last */
};

static int64_t class_step(int64_t bytes)
{
    return ga_pow2_below(ga_larger(bytes, SMALLEST_BYTES)) / GA_CLASSES_PER_DOUBLING;
}

static int64_t capacity_for(int64_t bytes, int64_t max_buffer_bytes)
{
    bytes = ga_larger(bytes, SMALLEST_BYTES);
    return ga_lesser(ga_round_up(bytes, class_step(bytes)), max_buffer_bytes);
}

/* A capacity that was cut to the device's maximum stays in the class that it was cut from. */
static ga_link *class_of(ga_pool *pool, int64_t capacity)
{
    const int64_t step = class_step(capacity);
    const int64_t doublings = __builtin_ctzll((unsigned long long)step);
    return &pool->classes[doublings * GA_CLASSES_PER_DOUBLING + ga_divide_up(capacity, step)];
}

/* Room for the temporaries of a steady loop, but not for every size that was ever used. */
static int64_t idle_limit(const ga_pool *pool)
{
    return ga_lesser(pool->budget / 2, IDLE_ALLOWANCE_BYTES + 4 * pool->most_in_use);
}

static void remove_idle(ga_pool *pool, ga_buffer *buffer)
{
    ga_list_remove(&buffer->in_class);
    ga_list_remove(&buffer->by_age);
    pool->bytes_idle -= buffer->capacity;
}

/* Ends every change to the pool. The oldest idle buffers past `idle_bytes` or the budget go back to
 * the driver, which keeps each until the work on it has ended. */
static void shrink_and_unlock(ga_context *context, int64_t idle_bytes)
{
    ga_pool *pool = &context->pool;
    ga_link dropped;
    ga_list_init(&dropped);
    idle_bytes = ga_lesser(idle_bytes, pool->budget - pool->bytes_in_use);
    while (pool->bytes_idle > ga_larger(idle_bytes, 0)) {
        ga_buffer *oldest = GA_ITEM_OF(pool->by_age.previous, ga_buffer, by_age);
        remove_idle(pool, oldest);
        ga_list_remove(&oldest->among_all);
        ga_list_push(&dropped, &oldest->by_age);
    }
    pool->most_in_use = ga_larger(pool->most_in_use, pool->bytes_in_use);
    ga_context_set_count(context, GA_COUNT_BYTES_IN_USE, pool->bytes_in_use);
    ga_context_set_count(context, GA_COUNT_BYTES_POOLED, pool->bytes_idle);
    pthread_mutex_unlock(&pool->lock);

    for (ga_link *link = dropped.next; link != &dropped;) {
        ga_buffer *buffer = GA_ITEM_OF(link, ga_buffer, by_age);
        link = link->next;
        clReleaseMemObject(buffer->memory);
        free(buffer);
    }
}

/* Another queue's buffer will do, but its reuse has to wait for that queue. */
static ga_buffer *best_idle(ga_link *size_class, const ga_queue *queue)
{
    if (ga_list_is_empty(size_class))
        return NULL;
    ga_link *link = size_class->next;
    for (int i = 0; i < CANDIDATES && link != size_class; i++, link = link->next) {
        if (GA_ITEM_OF(link, ga_buffer, in_class)->taken_by == queue->id)
            return GA_ITEM_OF(link, ga_buffer, in_class);
    }
    return GA_ITEM_OF(size_class->next, ga_buffer, in_class);
}

/* Counts `capacity` more bytes as in use, if the budget allows it. `*idle` is then a buffer to
 * reuse, or NULL if one has to be made. */
static bool reserve(ga_queue *queue, int64_t capacity, ga_buffer **idle)
{
    ga_pool *pool = &queue->context->pool;
    pthread_mutex_lock(&pool->lock);
    const bool fits = capacity <= pool->budget - pool->bytes_in_use;
    *idle = fits ? best_idle(class_of(pool, capacity), queue) : NULL;
    if (*idle)
        remove_idle(pool, *idle);
    if (fits)
        pool->bytes_in_use += capacity;
    shrink_and_unlock(queue->context, INT64_MAX);
    return fits;
}

static void cancel_reservation(ga_context *context, int64_t capacity)
{
    pthread_mutex_lock(&context->pool.lock);
    context->pool.bytes_in_use -= capacity;
    shrink_and_unlock(context, INT64_MAX);
}

/* Not on the queue itself: there a failure would come too late, and behind a user event the
 * migration crashes NVIDIA's driver. */
static cl_int move_to_device(ga_queue *queue, ga_buffer *buffer)
{
    cl_command_queue bypass = ga_queue_bypass(queue);
    if (!bypass)
        return CL_OUT_OF_RESOURCES;
    const cl_int code = clEnqueueMigrateMemObjects(
        bypass, 1, &buffer->memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    return code == CL_SUCCESS ? clFinish(bypass) : code;
}

/* Drivers put off allocating until first use, when it is too late to make room, and PoCL then
 * aborts. Host memory is allocated at once if asked for, and device memory by a migration. */
static cl_int allocate_memory(ga_queue *queue, ga_buffer *buffer)
{
    ga_context *context = queue->context;
    const size_t bytes = (size_t)buffer->capacity;
    cl_int code;
    ga_context_count(context, GA_COUNT_ALLOCATIONS, 1);
    if (context->pool.is_host_memory) {
        buffer->memory = ga_create_host_buffer(context->handle, bytes, &code);
        return code;
    }
    buffer->memory = clCreateBuffer(context->handle, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;

    code = move_to_device(queue, buffer);
    if (code != CL_SUCCESS)
        clReleaseMemObject(buffer->memory);
    return code;
}

static ga_buffer *create(ga_queue *queue, int64_t capacity, cl_int *code)
{
    ga_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) {
        *code = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    buffer->id = ga_context_new_id(queue->context);
    buffer->capacity = capacity;
    buffer->context = queue->context;
    *code = allocate_memory(queue, buffer);
    if (*code != CL_SUCCESS) {
        free(buffer);
        return NULL;
    }
    ga_pool *pool = &queue->context->pool;
    pthread_mutex_lock(&pool->lock);
    ga_list_push(&pool->all, &buffer->among_all);
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

/* NULL with a code of CL_SUCCESS means that the budget refused, and not the driver. */
static ga_buffer *take(ga_queue *queue, int64_t capacity, cl_int *code)
{
    ga_buffer *buffer;
    *code = CL_SUCCESS;
    if (!reserve(queue, capacity, &buffer))
        return NULL;
    if (!buffer)
        buffer = create(queue, capacity, code);
    if (!buffer) {
        cancel_reservation(queue->context, capacity);
        return NULL;
    }
    buffer->taken_by = queue->id;
    buffer->is_blank = true;
    atomic_store_explicit(&buffer->references, 1, memory_order_relaxed);
    return buffer;
}

static ga_buffer *take_after_trim(ga_queue *queue, int64_t capacity, cl_int *code)
{
    if (*code == CL_SUCCESS)
        ga_context_trim(queue->context);
    else
        ga_queue_make_room(queue);
    return take(queue, capacity, code);
}

static void record_refusal(ga_queue *queue, int64_t bytes, cl_int code)
{
    ga_pool *pool = &queue->context->pool;
    pthread_mutex_lock(&pool->lock);
    const int64_t in_use = pool->bytes_in_use, budget = pool->budget;
    pthread_mutex_unlock(&pool->lock);

    if (code == CL_SUCCESS)
        ga_record_failure(GA_ERR_MEMORY,
                          "out of memory on %s for %" PRId64 " bytes, with %" PRId64
                          " in use of a budget of %" PRId64,
                          queue->device->name, bytes, in_use, budget);
    else if (ga_driver_is_exhausted(code))
        ga_record_failure(GA_ERR_MEMORY,
                          "out of memory on %s for %" PRId64 " bytes, with %" PRId64
                          " in use: %s (%d)",
                          queue->device->name, bytes, in_use, ga_driver_code_name(code), code);
    else
        ga_driver_status(code, "allocate a buffer");
}

ga_buffer *ga_buffer_new(ga_queue *queue, int64_t bytes)
{
    if (ga_refuse_forked_child() != GA_OK)
        return NULL;
    ga_context *context = queue->context;
    const int64_t max_bytes = context->pool.max_buffer_bytes;
    if (bytes < 0 || bytes > max_bytes)
        return ga_fail_null(GA_ERR_MEMORY,
                            "cannot allocate %" PRId64 " bytes: the largest buffer on %s "
                            "(CL_DEVICE_MAX_MEM_ALLOC_SIZE) has %" PRId64,
                            bytes, queue->device->name, max_bytes);

    /* The emulator's buffers are never reused, and end at the next word, so that it sees an access
     * past the end. Kernels read narrow elements in whole words. */
    const int64_t capacity = context->emulator_log ? ga_round_up(ga_larger(bytes, 1), 4)
                                                   : capacity_for(bytes, max_bytes);
    cl_int code;
    ga_buffer *buffer = take(queue, capacity, &code);
    if (!buffer)
        buffer = take_after_trim(queue, capacity, &code);
    if (!buffer)
        record_refusal(queue, bytes, code);
    return buffer;
}

static bool retain_if_live(ga_buffer *buffer)
{
    long seen = buffer->references;
    while (seen > 0 && !atomic_compare_exchange_weak(&buffer->references, &seen, seen + 1))
        continue;
    return seen > 0;
}

/* Under the lock. Gives a reference to the live buffer of `wanted->memory`, which is `wanted` if
 * there was none, or NULL if that memory is idle. */
static ga_buffer *find_or_list(ga_pool *pool, ga_buffer *wanted)
{
    for (ga_link *link = pool->all.next; link != &pool->all; link = link->next) {
        ga_buffer *buffer = GA_ITEM_OF(link, ga_buffer, among_all);
        if (buffer->memory != wanted->memory)
            continue;
        if (retain_if_live(buffer))
            return buffer;
        if (!buffer->is_adopted)
            return NULL;
    }
    clRetainMemObject(wanted->memory);
    ga_list_push(&pool->all, &wanted->among_all);
    return wanted;
}

ga_buffer *ga_buffer_around(ga_context *context, cl_mem memory, int64_t bytes)
{
    ga_buffer *wanted = ga_allocate(1, sizeof *wanted);
    if (!wanted)
        return NULL;
    *wanted = (ga_buffer){.memory = memory,
                          .id = ga_context_new_id(context),
                          .capacity = bytes,
                          .context = context,
                          .references = 1,
                          .is_adopted = true};
    pthread_mutex_lock(&context->pool.lock);
    ga_buffer *buffer = find_or_list(&context->pool, wanted);
    pthread_mutex_unlock(&context->pool.lock);
    if (buffer != wanted)
        free(wanted);
    return buffer ? buffer
                  : ga_fail_null(GA_ERR_ARGUMENT,
                                 "the buffer's array was freed, and the pool has taken it back");
}

int64_t ga_buffer_capacity(const ga_buffer *buffer)
{
    return buffer->capacity;
}

bool ga_buffer_is_adopted(const ga_buffer *buffer)
{
    return buffer->is_adopted;
}

void ga_buffer_add_loan(ga_buffer *adopted, ga_loan *loan)
{
    pthread_mutex_lock(&adopted->context->pool.lock);
    loan->next = adopted->loans;
    adopted->loans = loan;
    pthread_mutex_unlock(&adopted->context->pool.lock);
}

static void give_back_adopted(ga_buffer *buffer)
{
    while (buffer->loans) {
        ga_loan *loan = buffer->loans;
        buffer->loans = loan->next;
        loan->end(loan, buffer);
    }
    ga_pool *pool = &buffer->context->pool;
    pthread_mutex_lock(&pool->lock);
    ga_list_remove(&buffer->among_all);
    pthread_mutex_unlock(&pool->lock);
    clReleaseMemObject(buffer->memory);
    free(buffer);
}

ga_buffer *ga_buffer_retain(ga_buffer *buffer)
{
    if (buffer)
        atomic_fetch_add_explicit(&buffer->references, 1, memory_order_relaxed);
    return buffer;
}

void ga_buffer_release(ga_buffer *buffer)
{
    if (!buffer || --buffer->references > 0 || ga_in_forked_child)
        return;
    if (buffer->is_adopted) {
        give_back_adopted(buffer);
        return;
    }
    ga_pool *pool = &buffer->context->pool;
    pthread_mutex_lock(&pool->lock);
    ga_list_push(class_of(pool, buffer->capacity), &buffer->in_class);
    /* One that can never stay goes in as the oldest, so that it does not push the others out. */
    const bool can_stay = buffer->capacity <= idle_limit(pool);
    ga_list_push(can_stay ? &pool->by_age : pool->by_age.previous, &buffer->by_age);
    pool->bytes_in_use -= buffer->capacity;
    pool->bytes_idle += buffer->capacity;
    shrink_and_unlock(buffer->context, buffer->context->emulator_log ? 0 : idle_limit(pool));
}

ga_status ga_context_set_budget(ga_context *context, int64_t bytes)
{
    GA_ENTER();
    if (!context)
        return ga_fail_null_argument("the context");
    if (bytes < 0)
        return ga_fail(GA_ERR_ARGUMENT, "the budget is %" PRId64 ", which is negative", bytes);
    GA_TRY(ga_refuse_forked_child());

    ga_pool *pool = &context->pool;
    pthread_mutex_lock(&pool->lock);
    pool->budget = bytes ? ga_lesser(bytes, pool->memory_bytes) : pool->memory_bytes;
    const bool is_over = pool->bytes_in_use > pool->budget;
    shrink_and_unlock(context, idle_limit(pool));
    if (is_over)
        ga_context_trim(context);
    return GA_OK;
}

void ga_pool_init(ga_pool *pool, ga_devices devices)
{
    *pool =
        (ga_pool){.memory_bytes = INT64_MAX, .max_buffer_bytes = INT64_MAX, .is_host_memory = true};
    for (int i = 0; i < devices.n; i++) {
        const ga_device *device = devices.v[i];
        pool->max_buffer_bytes = ga_lesser(pool->max_buffer_bytes, device->traits.max_buffer_bytes);
        pool->is_host_memory &= device->type == GA_DEVICE_CPU;
        pool->memory_bytes = ga_lesser(pool->memory_bytes, device->memory_bytes);
    }
    pool->budget = pool->memory_bytes;
    pthread_mutex_init(&pool->lock, NULL);
    ga_list_init(&pool->all);
    ga_list_init(&pool->by_age);
    for (int i = 0; i < GA_SIZE_CLASSES; i++)
        ga_list_init(&pool->classes[i]);
}

void ga_pool_empty(ga_context *context)
{
    pthread_mutex_lock(&context->pool.lock);
    shrink_and_unlock(context, 0);
}

void ga_pool_destroy(ga_context *context)
{
    ga_pool_empty(context);
    pthread_mutex_destroy(&context->pool.lock);
}
