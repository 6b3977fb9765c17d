#include "runtime/memory/pool.h"

#include <pthread.h>

#include "base/integer.h"
#include "base/list.h"
#include "base/memory.h"
#include "runtime/device/device.h"
#include "runtime/memory/host_buffer.h"

enum {
    SMALLEST_BYTES = 256,
    IDLE_ALLOWANCE_BYTES = 1 << 30,
    CANDIDATES = 8,           /* idle buffers searched for one that this queue had last */
    CLASSES_PER_DOUBLING = 8, /* so rounding a size up wastes less than an eighth */
    SIZE_CLASSES = 64 * CLASSES_PER_DOUBLING,
};

/* A buffer, with what only the pool knows of it. */
typedef struct pool_entry {
    ga_buffer buffer;
    atomic_long references;
    bool is_adopted; /* the memory is not the pool's, so it is never idle */

    /* Under the pool's lock. */
    uint64_t taken_by;        /* a queue's id */
    ga_link in_class, by_age; /* while idle */
    ga_link among_all;
    ga_loan *loans;
} pool_entry;

struct ga_pool {
    ga_pool_traits traits;
    ga_counters *counters;
    _Atomic uint64_t last_id;

    pthread_mutex_t lock;
    int64_t budget; /* for the sum of the next two */
    int64_t bytes_in_use, bytes_idle;
    int64_t most_in_use;
    ga_link all; /* idle or not, so that ga_pool_adopt can recognise a cl_mem */
    ga_link by_age;
    ga_link classes[SIZE_CLASSES];
};

static pool_entry *entry_of(const ga_buffer *buffer)
{
    return GA_ITEM_OF(buffer, pool_entry, buffer);
}

static int64_t class_step(int64_t bytes)
{
    return ga_pow2_below(ga_larger(bytes, SMALLEST_BYTES)) / CLASSES_PER_DOUBLING;
}

/* The emulator's buffers are never reused, and end at the next whole word, so that it detects an
 * access past the end. Kernels read narrow elements in whole words. */
static int64_t capacity_for(const ga_pool *pool, int64_t bytes)
{
    if (pool->traits.is_emulated)
        return ga_round_up(ga_larger(bytes, 1), 4);
    bytes = ga_larger(bytes, SMALLEST_BYTES);
    return ga_lesser(ga_round_up(bytes, class_step(bytes)), pool->traits.max_buffer_bytes);
}

/* A capacity that was cut to the device's maximum stays in the class that it was cut from. */
static ga_link *class_of(ga_pool *pool, int64_t capacity)
{
    const int64_t step = class_step(capacity);
    const int64_t doublings = __builtin_ctzll((unsigned long long)step);
    return &pool->classes[doublings * CLASSES_PER_DOUBLING + ga_divide_up(capacity, step)];
}

/* The limit leaves room for the temporaries of a steady loop, but not for every size ever used. */
static int64_t idle_limit(const ga_pool *pool)
{
    return ga_lesser(pool->budget / 2, IDLE_ALLOWANCE_BYTES + 4 * pool->most_in_use);
}

static void remove_idle(ga_pool *pool, pool_entry *entry)
{
    ga_list_remove(&entry->in_class);
    ga_list_remove(&entry->by_age);
    pool->bytes_idle -= entry->buffer.capacity;
}

/* Every change to the pool ends with this. The oldest idle buffers beyond `idle_bytes` or the
 * budget go back to the driver, which keeps each until the work on it has ended. */
static void shrink_and_unlock(ga_pool *pool, int64_t idle_bytes)
{
    ga_link dropped;
    ga_list_init(&dropped);
    idle_bytes = ga_lesser(idle_bytes, pool->budget - pool->bytes_in_use);
    while (pool->bytes_idle > ga_larger(idle_bytes, 0)) {
        pool_entry *oldest = GA_ITEM_OF(pool->by_age.previous, pool_entry, by_age);
        remove_idle(pool, oldest);
        ga_list_remove(&oldest->among_all);
        ga_list_push(&dropped, &oldest->by_age);
    }
    pool->most_in_use = ga_larger(pool->most_in_use, pool->bytes_in_use);
    ga_counters_set(pool->counters, GA_COUNT_BYTES_IN_USE, pool->bytes_in_use);
    ga_counters_set(pool->counters, GA_COUNT_BYTES_POOLED, pool->bytes_idle);
    pthread_mutex_unlock(&pool->lock);

    for (ga_link *link = dropped.next; link != &dropped;) {
        pool_entry *entry = GA_ITEM_OF(link, pool_entry, by_age);
        link = link->next;
        clReleaseMemObject(entry->buffer.memory);
        free(entry);
    }
}

/* ---- Taking a buffer ---- */

/* Prefers a buffer that this queue had last, since reusing another's has to wait for that queue. */
static pool_entry *best_idle(ga_link *size_class, uint64_t queue)
{
    if (ga_list_is_empty(size_class))
        return NULL;
    ga_link *link = size_class->next;
    for (int i = 0; i < CANDIDATES && link != size_class; i++, link = link->next) {
        if (GA_ITEM_OF(link, pool_entry, in_class)->taken_by == queue)
            return GA_ITEM_OF(link, pool_entry, in_class);
    }
    return GA_ITEM_OF(size_class->next, pool_entry, in_class);
}

/* Counts `capacity` more bytes as in use, if the budget allows it. `*idle` is then a buffer to
 * reuse, or NULL if one has to be made. */
static bool reserve(ga_pool *pool, int64_t capacity, uint64_t queue, pool_entry **idle)
{
    pthread_mutex_lock(&pool->lock);
    const bool fits = capacity <= pool->budget - pool->bytes_in_use;
    *idle = fits ? best_idle(class_of(pool, capacity), queue) : NULL;
    if (*idle)
        remove_idle(pool, *idle);
    if (fits)
        pool->bytes_in_use += capacity;
    shrink_and_unlock(pool, INT64_MAX);
    return fits;
}

static void cancel_reservation(ga_pool *pool, int64_t capacity)
{
    pthread_mutex_lock(&pool->lock);
    pool->bytes_in_use -= capacity;
    shrink_and_unlock(pool, INT64_MAX);
}

/* This uses the bypass. On the caller's own queue a failure would be reported too late, and a
 * migration that waits behind a user event crashes NVIDIA's driver. */
static cl_int move_to_device(ga_bypass *bypass, cl_mem memory)
{
    cl_command_queue queue = ga_bypass_queue(bypass);
    if (!queue)
        return CL_OUT_OF_RESOURCES;
    const cl_int code = clEnqueueMigrateMemObjects(
        queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    return code == CL_SUCCESS ? clFinish(queue) : code;
}

/* Drivers put off allocating until first use, when it is too late to make room, and PoCL then
 * aborts. So this forces the allocation: of host memory by a flag, and of device memory by a
 * migration. */
static cl_int allocate_memory(ga_pool *pool, ga_bypass *bypass, ga_buffer *buffer)
{
    const size_t bytes = (size_t)buffer->capacity;
    cl_int code;
    ga_counters_add(pool->counters, GA_COUNT_ALLOCATIONS, 1);
    if (pool->traits.is_host_memory) {
        buffer->memory = ga_create_host_buffer(bypass->context, bytes, &code);
        return code;
    }
    buffer->memory = clCreateBuffer(bypass->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;

    code = move_to_device(bypass, buffer->memory);
    if (code != CL_SUCCESS)
        clReleaseMemObject(buffer->memory);
    return code;
}

/* The entry has no memory yet, and is on no list. */
static pool_entry *new_entry(ga_pool *pool, int64_t capacity)
{
    pool_entry *entry = calloc(1, sizeof *entry);
    if (entry)
        entry->buffer = (ga_buffer){.id = ++pool->last_id, .capacity = capacity, .pool = pool};
    return entry;
}

static pool_entry *create(ga_pool *pool, int64_t capacity, ga_bypass *bypass, cl_int *code)
{
    pool_entry *entry = new_entry(pool, capacity);
    *code = entry ? allocate_memory(pool, bypass, &entry->buffer) : CL_OUT_OF_HOST_MEMORY;
    if (*code != CL_SUCCESS) {
        free(entry);
        return NULL;
    }
    pthread_mutex_lock(&pool->lock);
    ga_list_push(&pool->all, &entry->among_all);
    pthread_mutex_unlock(&pool->lock);
    return entry;
}

ga_buffer *ga_pool_take(ga_pool *pool, int64_t bytes, uint64_t queue, ga_bypass *bypass,
                        cl_int *code)
{
    const int64_t capacity = capacity_for(pool, bytes);
    pool_entry *entry;
    *code = CL_SUCCESS;
    if (!reserve(pool, capacity, queue, &entry))
        return NULL;
    if (!entry)
        entry = create(pool, capacity, bypass, code);
    if (!entry) {
        cancel_reservation(pool, capacity);
        return NULL;
    }
    entry->taken_by = queue;
    entry->buffer.is_blank = true;
    atomic_store_explicit(&entry->references, 1, memory_order_relaxed);
    return &entry->buffer;
}

/* ---- Adopted memory ---- */

static bool retain_if_live(pool_entry *entry)
{
    long seen = entry->references;
    while (seen > 0 && !atomic_compare_exchange_weak(&entry->references, &seen, seen + 1))
        continue;
    return seen > 0;
}

/* Returns a reference to the live entry that has the same memory as `wanted`. If there is none, it
 * lists `wanted` and returns that. Returns NULL if the memory is idle. Call it under the lock. */
static pool_entry *find_or_list(ga_pool *pool, pool_entry *wanted)
{
    for (ga_link *link = pool->all.next; link != &pool->all; link = link->next) {
        pool_entry *entry = GA_ITEM_OF(link, pool_entry, among_all);
        if (entry->buffer.memory != wanted->buffer.memory)
            continue;
        if (retain_if_live(entry))
            return entry;
        if (!entry->is_adopted)
            return NULL;
    }
    clRetainMemObject(wanted->buffer.memory);
    ga_list_push(&pool->all, &wanted->among_all);
    return wanted;
}

cl_int ga_pool_adopt(ga_pool *pool, cl_mem memory, int64_t bytes, ga_buffer **buffer)
{
    pool_entry *wanted = new_entry(pool, bytes);
    if (!wanted)
        return CL_OUT_OF_HOST_MEMORY;
    wanted->buffer.memory = memory;
    wanted->is_adopted = true;
    atomic_init(&wanted->references, 1);

    pthread_mutex_lock(&pool->lock);
    pool_entry *entry = find_or_list(pool, wanted);
    pthread_mutex_unlock(&pool->lock);
    if (entry != wanted)
        free(wanted);
    if (!entry)
        return CL_INVALID_MEM_OBJECT;
    *buffer = &entry->buffer;
    return CL_SUCCESS;
}

cl_int ga_pool_adopt_zeros(ga_pool *pool, cl_context context, size_t bytes, ga_buffer **buffer)
{
    void *zeros = calloc(1, bytes);
    if (!zeros)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code;
    cl_mem memory =
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, zeros, &code);
    free(zeros);
    if (code != CL_SUCCESS)
        return code;
    code = ga_pool_adopt(pool, memory, (int64_t)bytes, buffer);
    clReleaseMemObject(memory);
    return code;
}

bool ga_buffer_is_adopted(const ga_buffer *buffer)
{
    return entry_of(buffer)->is_adopted;
}

void ga_buffer_add_loan(ga_buffer *adopted, ga_loan *loan)
{
    pool_entry *entry = entry_of(adopted);
    pthread_mutex_lock(&adopted->pool->lock);
    loan->next = entry->loans;
    entry->loans = loan;
    pthread_mutex_unlock(&adopted->pool->lock);
}

static void give_back_adopted(ga_pool *pool, pool_entry *entry)
{
    while (entry->loans) {
        ga_loan *loan = entry->loans;
        entry->loans = loan->next;
        loan->end(loan, &entry->buffer);
    }
    pthread_mutex_lock(&pool->lock);
    ga_list_remove(&entry->among_all);
    pthread_mutex_unlock(&pool->lock);
    clReleaseMemObject(entry->buffer.memory);
    free(entry);
}

/* ---- Any buffer ---- */

int64_t ga_buffer_capacity(const ga_buffer *buffer)
{
    return buffer->capacity;
}

ga_buffer *ga_buffer_retain(ga_buffer *buffer)
{
    if (buffer)
        atomic_fetch_add_explicit(&entry_of(buffer)->references, 1, memory_order_relaxed);
    return buffer;
}

static void make_idle(ga_pool *pool, pool_entry *entry)
{
    const int64_t capacity = entry->buffer.capacity;
    pthread_mutex_lock(&pool->lock);
    ga_list_push(class_of(pool, capacity), &entry->in_class);
    /* A buffer too large to stay is listed as the oldest, so that it does not evict the others. */
    const bool can_stay = capacity <= idle_limit(pool);
    ga_list_push(can_stay ? &pool->by_age : pool->by_age.previous, &entry->by_age);
    pool->bytes_in_use -= capacity;
    pool->bytes_idle += capacity;
    shrink_and_unlock(pool, pool->traits.is_emulated ? 0 : idle_limit(pool));
}

void ga_buffer_release(ga_buffer *buffer)
{
    if (!buffer)
        return;
    pool_entry *entry = entry_of(buffer);
    if (--entry->references > 0 || ga_in_forked_child)
        return;
    if (entry->is_adopted)
        give_back_adopted(buffer->pool, entry);
    else
        make_idle(buffer->pool, entry);
}

/* ---- The pool ---- */

static ga_pool_traits common_traits(ga_devices devices)
{
    ga_pool_traits traits = {
        .memory_bytes = INT64_MAX, .max_buffer_bytes = INT64_MAX, .is_host_memory = true};
    for (int i = 0; i < devices.n; i++) {
        const ga_device *device = devices.v[i];
        traits.memory_bytes = ga_lesser(traits.memory_bytes, device->memory_bytes);
        traits.max_buffer_bytes =
            ga_lesser(traits.max_buffer_bytes, device->traits.max_buffer_bytes);
        traits.is_host_memory &= device->type == GA_DEVICE_CPU;
        traits.is_emulated |= device->is_emulator;
    }
    return traits;
}

ga_pool *ga_pool_new(ga_devices devices, ga_counters *counters)
{
    ga_pool *pool = ga_allocate(1, sizeof *pool);
    if (!pool)
        return NULL;
    pool->traits = common_traits(devices);
    pool->counters = counters;
    pool->budget = pool->traits.memory_bytes;
    pthread_mutex_init(&pool->lock, NULL);
    ga_list_init(&pool->all);
    ga_list_init(&pool->by_age);
    for (int i = 0; i < SIZE_CLASSES; i++)
        ga_list_init(&pool->classes[i]);
    return pool;
}

void ga_pool_free(ga_pool *pool)
{
    if (!pool)
        return;
    ga_pool_empty(pool);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

const ga_pool_traits *ga_pool_traits_of(const ga_pool *pool)
{
    return &pool->traits;
}

void ga_pool_empty(ga_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    shrink_and_unlock(pool, 0);
}

bool ga_pool_set_budget(ga_pool *pool, int64_t bytes)
{
    const int64_t most = pool->traits.memory_bytes;
    pthread_mutex_lock(&pool->lock);
    pool->budget = bytes ? ga_lesser(bytes, most) : most;
    const bool fits = pool->bytes_in_use <= pool->budget;
    shrink_and_unlock(pool, idle_limit(pool));
    return fits;
}

ga_pool_usage ga_pool_usage_of(ga_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    const ga_pool_usage usage = {pool->bytes_in_use, pool->budget};
    pthread_mutex_unlock(&pool->lock);
    return usage;
}
