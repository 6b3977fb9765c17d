#include "runtime/queue/faults.h"

#include <inttypes.h>

#include "base/memory.h"
#include "runtime/memory/pinned.h"

/* If this many batches are in flight or unreported, the open one grows until another is retired. */
enum { BATCHES = 1024 };

/* As in kernels/ops/index.cl. */
typedef struct fault {
    cl_long raised, index, extent;
} fault;

typedef struct batch {
    ga_link link;
    uint64_t first;            /* its first command */
    pthread_t thread;          /* the thread that enqueued that command */
    cl_event copied;           /* NULL while the batch is open */
    ga_sync_point *dependents; /* where each began to depend on it; the array is reused */
    int dependent_count, dependent_room;
} batch;

/* The lists and the batches are under the context's lock. */
typedef struct ga_fault_log {
    ga_buffer *buffer; /* adopted, so that it does not count as memory in use */
    cl_mem pinned;     /* a copy to pageable memory might block */
    fault *copies;     /* the pinned memory, with one for each batch */
    ga_link live, spare;
    batch batches[BATCHES];
} fault_log;

static const fault cleared;

/* ---- A queue's fault buffer ---- */

static void free_log(fault_log *log, ga_bypass *bypass)
{
    if (log->copies) {
        cl_command_queue queue = ga_bypass_queue(bypass);
        ga_unpin(queue, log->pinned, log->copies);
        clFinish(queue);
    }
    ga_buffer_release(log->buffer);
    for (int i = 0; i < BATCHES; i++)
        free(log->batches[i].dependents);
    free(log);
}

/* Pinning waits for a queue, so it uses the bypass. */
static cl_int allocate_copies(fault_log *log, ga_bypass *bypass)
{
    cl_command_queue queue = ga_bypass_queue(bypass);
    if (!queue)
        return CL_OUT_OF_RESOURCES;
    void *copies = NULL;
    const cl_int code =
        ga_pin(bypass->context, queue, BATCHES * sizeof(fault), &log->pinned, &copies);
    log->copies = code == CL_SUCCESS ? copies : NULL;
    return code;
}

/* If two threads race, the first to finish installs its log. */
cl_int ga_faults_allocate(ga_faults *faults, ga_pool *pool)
{
    fault_log *log = calloc(1, sizeof *log), *none = NULL;
    if (!log)
        return CL_OUT_OF_HOST_MEMORY;
    ga_list_init(&log->live);
    ga_list_init(&log->spare);
    for (int i = 0; i < BATCHES; i++)
        ga_list_push(&log->spare, &log->batches[i].link);

    cl_int code = ga_pool_adopt_zeros(pool, faults->bypass->context, sizeof(fault), &log->buffer);
    if (code == CL_SUCCESS)
        code = allocate_copies(log, faults->bypass);
    if (code != CL_SUCCESS || !atomic_compare_exchange_strong(&faults->log, &none, log))
        free_log(log, faults->bypass);
    return code;
}

ga_buffer *ga_faults_buffer(const ga_faults *faults)
{
    const fault_log *log = faults->log;
    return log ? log->buffer : NULL;
}

/* ---- Batches ---- */

static batch *batch_at(ga_link *link)
{
    return GA_ITEM_OF(link, batch, link);
}

static fault *copy_of(const fault_log *log, const batch *checks)
{
    return &log->copies[checks - log->batches];
}

static batch *open_batch(fault_log *log)
{
    if (!log || ga_list_is_empty(&log->live) || batch_at(log->live.next)->copied)
        return NULL;
    return batch_at(log->live.next);
}

static void retire(ga_faults *owner, batch *checks)
{
    if (checks->copied)
        clReleaseEvent(checks->copied);
    ga_list_remove(&checks->link);
    ga_list_push(&owner->log->spare, &checks->link);
    owner->set->live_batches--;
}

/* Retires the oldest batches whose copies have arrived and show no fault. */
static void retire_clean_batches(ga_faults *owner)
{
    fault_log *log = owner->log;
    for (ga_link *link = log->live.previous; link != &log->live;) {
        batch *checks = batch_at(link);
        link = link->previous;
        bool has_arrived = false;
        if (!checks->copied || ga_driver_poll(checks->copied, &has_arrived) != CL_SUCCESS ||
            !has_arrived)
            return;
        if (!copy_of(log, checks)->raised)
            retire(owner, checks);
    }
}

void ga_faults_note_write(ga_faults *faults, const ga_buffer *buffer)
{
    fault_log *log = faults->log;
    if (!log || buffer != log->buffer || open_batch(log))
        return;
    batch *checks = batch_at(log->spare.next);
    ga_list_remove(&checks->link);
    ga_list_push(&log->live, &checks->link);
    checks->first = faults->timeline->last_command;
    checks->thread = pthread_self();
    checks->copied = NULL;
    checks->dependent_count = 0;
    faults->set->live_batches++;
}

/* A batch ends only if there is a spare one for the next check. */
static cl_int end_batch(ga_faults *faults, batch *checks)
{
    fault_log *log = faults->log;
    retire_clean_batches(faults);
    if (ga_list_is_empty(&log->spare))
        return CL_OUT_OF_RESOURCES;

    cl_event copied;
    cl_int code = clEnqueueReadBuffer(faults->timeline->handle, log->buffer->memory, CL_FALSE, 0,
                                      sizeof(fault), copy_of(log, checks), 0, NULL, &copied);
    if (code != CL_SUCCESS)
        return code;
    code = clEnqueueWriteBuffer(faults->timeline->handle, log->buffer->memory, CL_FALSE, 0,
                                sizeof cleared, &cleared, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        checks->copied = copied;
    else
        clReleaseEvent(copied);
    return code;
}

void ga_faults_end_batch(ga_faults *faults)
{
    batch *checks = open_batch(faults->log);
    if (checks)
        end_batch(faults, checks);
}

void ga_fault_set_init(ga_fault_set *set)
{
    ga_list_init(&set->queues);
    atomic_init(&set->live_batches, 0);
}

void ga_faults_join(ga_faults *faults, ga_fault_set *set, const ga_timeline *timeline,
                    ga_bypass *bypass)
{
    faults->set = set;
    faults->timeline = timeline;
    faults->bypass = bypass;
    pthread_mutex_lock(&timeline->set->lock);
    ga_list_push(&set->queues, &faults->in_set);
    pthread_mutex_unlock(&timeline->set->lock);
}

void ga_faults_leave(ga_faults *faults)
{
    pthread_mutex_lock(&faults->timeline->set->lock);
    ga_list_remove(&faults->in_set);
    pthread_mutex_unlock(&faults->timeline->set->lock);

    fault_log *log = faults->log;
    if (!log)
        return;
    while (!ga_list_is_empty(&log->live))
        retire(faults, batch_at(log->live.next));
    free_log(log, faults->bypass);
}

/* ---- Dependents ---- */

static ga_sync_point *find_dependent(const batch *checks, uint64_t queue)
{
    for (int i = 0; i < checks->dependent_count; i++) {
        if (checks->dependents[i].queue == queue)
            return &checks->dependents[i];
    }
    return NULL;
}

static bool depends_on(ga_sync_point point, const ga_faults *owner, const batch *checks)
{
    if (point.queue == owner->timeline->id)
        return checks->first <= point.command;
    const ga_sync_point *dependent = find_dependent(checks, point.queue);
    return dependent && dependent->command <= point.command;
}

static bool add_dependent(batch *checks, const ga_timeline *dependent)
{
    if (find_dependent(checks, dependent->id))
        return true;
    if (checks->dependent_count == checks->dependent_room) {
        const int room = 2 * checks->dependent_room + 2;
        ga_sync_point *dependents = realloc(checks->dependents, (size_t)room * sizeof *dependents);
        if (!dependents)
            return false;
        checks->dependents = dependents;
        checks->dependent_room = room;
    }
    checks->dependents[checks->dependent_count++] =
        (ga_sync_point){dependent->id, dependent->last_command};
    return true;
}

static bool pass_on_batches(ga_faults *owner, ga_sync_point source, const ga_timeline *dependent)
{
    ga_link *live = &owner->log->live;
    retire_clean_batches(owner);
    for (ga_link *link = live->next; link != live; link = link->next) {
        if (depends_on(source, owner, batch_at(link)) && !add_dependent(batch_at(link), dependent))
            return false;
    }
    return true;
}

cl_int ga_faults_inherit(ga_faults *faults, ga_sync_point source)
{
    ga_link *queues = &faults->set->queues;
    if (faults->set->live_batches == 0)
        return CL_SUCCESS;
    for (ga_link *link = queues->next; link != queues; link = link->next) {
        ga_faults *owner = GA_ITEM_OF(link, ga_faults, in_set);
        if (owner != faults && owner->log && !pass_on_batches(owner, source, faults->timeline))
            return CL_OUT_OF_HOST_MEMORY;
    }
    return CL_SUCCESS;
}

/* ---- Reports ---- */

/* The result of searching the batches for the faults on which one sync point depends. */
typedef struct findings {
    ga_sync_point point;
    fault first;
    cl_event awaited; /* a reference to a copy that is still in flight */
    cl_int code;
} findings;

/* If a dependent reports the fault on another thread, the fault stays for its owner to report too.
 * Otherwise the owner's thread would go on to read its own results with no failure. */
static void take_fault(findings *found, ga_faults *owner, batch *checks)
{
    if (!found->first.raised)
        found->first = *copy_of(owner->log, checks);
    if (found->point.queue == owner->timeline->id || pthread_equal(checks->thread, pthread_self()))
        retire(owner, checks);
    else
        find_dependent(checks, found->point.queue)->command = UINT64_MAX;
}

static void look_at_batch(findings *found, ga_faults *owner, batch *checks)
{
    bool has_arrived = false;
    if (!checks->copied)
        found->code = end_batch(owner, checks);
    if (found->code == CL_SUCCESS)
        found->code = ga_driver_poll(checks->copied, &has_arrived);
    if (has_arrived && found->code == CL_SUCCESS && copy_of(owner->log, checks)->raised) {
        take_fault(found, owner, checks);
    } else if (has_arrived) {
        retire(owner, checks);
    } else if (found->code == CL_SUCCESS) {
        found->code = clFlush(owner->timeline->handle);
        found->awaited = checks->copied;
        clRetainEvent(found->awaited);
    }
}

static void look_at_queue(findings *found, ga_faults *owner)
{
    ga_link *live = &owner->log->live;
    for (ga_link *link = live->previous;
         link != live && !found->awaited && found->code == CL_SUCCESS;) {
        batch *checks = batch_at(link);
        link = link->previous;
        if (depends_on(found->point, owner, checks))
            look_at_batch(found, owner, checks);
    }
}

/* Returns true if it stopped at a copy that was still in flight. With `waits`, it has then waited
 * for that copy. */
static bool look(findings *found, const ga_faults *faults, bool waits)
{
    ga_link *queues = &faults->set->queues;
    found->awaited = NULL;
    pthread_mutex_lock(&faults->timeline->set->lock);
    for (ga_link *link = queues->next; link != queues; link = link->next) {
        ga_faults *owner = GA_ITEM_OF(link, ga_faults, in_set);
        if (owner->log)
            look_at_queue(found, owner);
    }
    pthread_mutex_unlock(&faults->timeline->set->lock);
    if (!found->awaited)
        return false;
    if (waits && found->code == CL_SUCCESS)
        found->code = clWaitForEvents(1, &found->awaited);
    clReleaseEvent(found->awaited);
    return true;
}

ga_status ga_fail_for_fault(ga_fault kind, int64_t detail)
{
    switch (kind) {
    case GA_FAULT_NO_ROOM:
        return ga_fail(GA_ERR_BOUNDS,
                       "the output has no room for all %" PRId64
                       " results: give a larger one, or a `count`",
                       detail);
    case GA_FAULT_BIN:
        return ga_fail(GA_ERR_BOUNDS, "a count of indices has no bin for the index %" PRId64,
                       detail);
    case GA_FAULT_RANGE:
        return ga_fail(GA_ERR_ARGUMENT,
                       "the extremes of a histogram's data are not finite, or are too far apart or "
                       "too close for its bins: give `low` and `high`");
    case GA_FAULT_EDGES:
        return ga_fail(GA_ERR_ARGUMENT, "a histogram's edges must not fall, or be NaN");
    case GA_FAULT_QUANTILE:
        return ga_fail(GA_ERR_ARGUMENT, "a quantile must be from 0 to 1");
    default:
        return ga_fail(
            GA_ERR_ARGUMENT,
            "the windows of a ga_istft leave samples with no weight: use a smaller `hop`");
    }
}

ga_status ga_faults_report(ga_faults *faults, uint64_t last, bool *is_known)
{
    findings found = {.point = {faults->timeline->id, last}};
    bool is_pending = faults->set->live_batches > 0 && look(&found, faults, !is_known);
    while (is_pending && !is_known && found.code == CL_SUCCESS)
        is_pending = look(&found, faults, true);
    if (is_known)
        *is_known = !is_pending;
    if (!found.first.raised)
        return ga_driver_status(found.code, "check for faults");
    if (found.first.raised != GA_FAULT_INDEX)
        return ga_fail_for_fault((ga_fault)found.first.raised, found.first.index);
    return ga_fail(GA_ERR_BOUNDS,
                   "earlier work on the queue met index %" PRId64
                   ", which is out of bounds for extent %" PRId64,
                   (int64_t)found.first.index, (int64_t)found.first.extent);
}
