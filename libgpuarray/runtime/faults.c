#include "runtime/faults.h"

#include <inttypes.h>

#include "base/memory.h"
#include "runtime/objects.h"
#include "runtime/pinned.h"

/* With this many under way or unreported, the open batch grows until there is room to end it. */
enum { BATCHES = 1024 };

/* As in kernels/ops/index.cl. */
typedef struct fault {
    cl_long raised, index, extent;
} fault;

typedef struct batch {
    ga_link link;
    uint64_t first;   /* command */
    pthread_t thread; /* that enqueued it */
    cl_event copied;  /* NULL while the batch is open */
    ga_moment *heirs; /* from when each answers for it. The room outlasts the batch */
    int heir_count, heir_room;
} batch;

/* The lists and the batches are under the context's lock. */
struct ga_faults {
    ga_buffer buffer; /* not the pool's, so that it never shows as an array's memory */
    cl_mem pinned;    /* a copy to any other memory may block */
    fault *copies;    /* in that: one for each batch */
    ga_link live, spare;
    batch batches[BATCHES];
};

static const fault lowered;

/* ---- A queue's fault buffer ---- */

static void free_faults(ga_faults *faults, cl_command_queue bypass)
{
    if (faults->copies) {
        ga_unpin(bypass, faults->pinned, faults->copies);
        clFinish(bypass);
    }
    if (faults->buffer.memory)
        clReleaseMemObject(faults->buffer.memory);
    for (int i = 0; i < BATCHES; i++)
        free(faults->batches[i].heirs);
    free(faults);
}

/* Pinning waits, so it is done on the bypass. */
static cl_int allocate_memory(ga_queue *queue, ga_faults *faults)
{
    cl_context context = queue->context->handle;
    cl_int code = CL_SUCCESS;
    if (!faults->buffer.memory)
        faults->buffer.memory = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                               sizeof lowered, &(fault){0}, &code);
    if (code != CL_SUCCESS)
        return code;
    cl_command_queue bypass = ga_queue_bypass(queue);
    if (!bypass)
        return CL_OUT_OF_RESOURCES;
    void *copies = NULL;
    code = ga_pin(context, bypass, BATCHES * sizeof(fault), &faults->pinned, &copies);
    faults->copies = code == CL_SUCCESS ? copies : NULL;
    return code;
}

static ga_faults *new_faults(ga_queue *queue)
{
    ga_context *context = queue->context;
    ga_faults *faults = ga_allocate(1, sizeof *faults);
    if (!faults)
        return NULL;
    faults->buffer = (ga_buffer){.id = ga_context_new_id(context),
                                 .capacity = sizeof(fault),
                                 .context = context,
                                 .references = 1,
                                 .holds_faults = true};
    ga_list_init(&faults->live);
    ga_list_init(&faults->spare);
    for (int i = 0; i < BATCHES; i++)
        ga_list_push(&faults->spare, &faults->batches[i].link);

    ga_context_count(context, GA_COUNT_ALLOCATIONS, 1);
    cl_int code;
    bool retried = false;
    do
        code = allocate_memory(queue, faults);
    while (ga_should_retry(queue, code, &retried));
    if (ga_driver_status(code, "allocate a buffer") == GA_OK)
        return faults;
    free_faults(faults, queue->bypass);
    return NULL;
}

ga_buffer *ga_queue_fault_buffer(ga_queue *queue)
{
    ga_faults *known = queue->faults;
    if (known)
        return &known->buffer;
    ga_faults *made = ga_refuse_forked_child() == GA_OK ? new_faults(queue) : NULL;
    if (!made)
        return NULL;
    if (atomic_compare_exchange_strong(&queue->faults, &known, made))
        return &made->buffer;
    free_faults(made, queue->bypass);
    return &known->buffer;
}

/* ---- Batches ---- */

static batch *batch_at(ga_link *link)
{
    return GA_ITEM_OF(link, batch, link);
}

static fault *copy_of(const ga_faults *faults, const batch *checks)
{
    return &faults->copies[checks - faults->batches];
}

static batch *open_batch(ga_faults *faults)
{
    if (!faults || ga_list_is_empty(&faults->live) || batch_at(faults->live.next)->copied)
        return NULL;
    return batch_at(faults->live.next);
}

static void retire(ga_queue *owner, batch *checks)
{
    if (checks->copied)
        clReleaseEvent(checks->copied);
    ga_list_remove(&checks->link);
    ga_list_push(&owner->faults->spare, &checks->link);
    owner->context->live_batches--;
}

/* Retires the oldest batches whose copies have come and show no fault. */
static void retire_sound_batches(ga_queue *owner)
{
    ga_faults *faults = owner->faults;
    for (ga_link *link = faults->live.previous; link != &faults->live;) {
        batch *checks = batch_at(link);
        link = link->previous;
        bool has_come = false;
        if (!checks->copied || ga_driver_poll(checks->copied, &has_come) != CL_SUCCESS || !has_come)
            return;
        if (!copy_of(faults, checks)->raised)
            retire(owner, checks);
    }
}

void ga_faults_note_check(ga_queue *queue)
{
    ga_faults *faults = queue->faults;
    if (open_batch(faults))
        return;
    batch *checks = batch_at(faults->spare.next);
    ga_list_remove(&checks->link);
    ga_list_push(&faults->live, &checks->link);
    checks->first = queue->last_command;
    checks->thread = pthread_self();
    checks->copied = NULL;
    checks->heir_count = 0;
    queue->context->live_batches++;
}

/* A batch ends only if there is a spare one for the next check. */
static cl_int end_batch(ga_queue *queue, batch *checks)
{
    ga_faults *faults = queue->faults;
    retire_sound_batches(queue);
    if (ga_list_is_empty(&faults->spare))
        return CL_OUT_OF_RESOURCES;

    cl_event copied;
    cl_int code = clEnqueueReadBuffer(queue->handle, faults->buffer.memory, CL_FALSE, 0,
                                      sizeof(fault), copy_of(faults, checks), 0, NULL, &copied);
    if (code != CL_SUCCESS)
        return code;
    code = clEnqueueWriteBuffer(queue->handle, faults->buffer.memory, CL_FALSE, 0, sizeof lowered,
                                &lowered, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        checks->copied = copied;
    else
        clReleaseEvent(copied);
    return code;
}

void ga_faults_end_batch(ga_queue *queue)
{
    batch *checks = open_batch(queue->faults);
    if (checks)
        end_batch(queue, checks);
}

void ga_faults_destroy(ga_queue *queue)
{
    ga_faults *faults = queue->faults;
    if (!faults)
        return;
    while (!ga_list_is_empty(&faults->live))
        retire(queue, batch_at(faults->live.next));
    free_faults(faults, queue->bypass);
}

/* ---- Heirs ---- */

static ga_moment *find_heir(const batch *checks, uint64_t queue)
{
    for (int i = 0; i < checks->heir_count; i++) {
        if (checks->heirs[i].queue == queue)
            return &checks->heirs[i];
    }
    return NULL;
}

static bool answers_for(ga_moment moment, const ga_queue *owner, const batch *checks)
{
    if (moment.queue == owner->id)
        return checks->first <= moment.command;
    const ga_moment *heir = find_heir(checks, moment.queue);
    return heir && heir->command <= moment.command;
}

static bool add_heir(batch *checks, const ga_queue *heir)
{
    if (find_heir(checks, heir->id))
        return true;
    if (checks->heir_count == checks->heir_room) {
        const int room = 2 * checks->heir_room + 2;
        ga_moment *heirs = realloc(checks->heirs, (size_t)room * sizeof *heirs);
        if (!heirs)
            return false;
        checks->heirs = heirs;
        checks->heir_room = room;
    }
    checks->heirs[checks->heir_count++] = (ga_moment){heir->id, heir->last_command};
    return true;
}

static bool bequeath(ga_queue *owner, ga_moment source, const ga_queue *heir)
{
    ga_link *live = &owner->faults->live;
    retire_sound_batches(owner);
    for (ga_link *link = live->next; link != live; link = link->next) {
        if (answers_for(source, owner, batch_at(link)) && !add_heir(batch_at(link), heir))
            return false;
    }
    return true;
}

cl_int ga_faults_inherit(ga_queue *queue, ga_moment source)
{
    ga_link *queues = &queue->context->queues;
    if (queue->context->live_batches == 0)
        return CL_SUCCESS;
    for (ga_link *link = queues->next; link != queues; link = link->next) {
        ga_queue *owner = GA_ITEM_OF(link, ga_queue, in_context);
        if (owner != queue && owner->faults && !bequeath(owner, source, queue))
            return CL_OUT_OF_HOST_MEMORY;
    }
    return CL_SUCCESS;
}

/* ---- Reports ---- */

/* What a look at the batches finds for one moment. */
typedef struct findings {
    ga_moment moment;
    fault first;
    cl_event awaited; /* a reference to a copy that has yet to come */
    cl_int code;
} findings;

/* An heir on another thread leaves the fault for the owner too: that thread would otherwise go on
 * to read its own results with no failure. */
static void take_fault(findings *found, ga_queue *owner, batch *checks)
{
    if (!found->first.raised)
        found->first = *copy_of(owner->faults, checks);
    if (found->moment.queue == owner->id || pthread_equal(checks->thread, pthread_self()))
        retire(owner, checks);
    else
        find_heir(checks, found->moment.queue)->command = UINT64_MAX;
}

static void look_at_batch(findings *found, ga_queue *owner, batch *checks)
{
    bool has_come = false;
    if (!checks->copied)
        found->code = end_batch(owner, checks);
    if (found->code == CL_SUCCESS)
        found->code = ga_driver_poll(checks->copied, &has_come);
    if (has_come && found->code == CL_SUCCESS && copy_of(owner->faults, checks)->raised) {
        take_fault(found, owner, checks);
    } else if (has_come) {
        retire(owner, checks);
    } else if (found->code == CL_SUCCESS) {
        found->code = clFlush(owner->handle);
        found->awaited = checks->copied;
        clRetainEvent(found->awaited);
    }
}

static void look_at_queue(findings *found, ga_queue *owner)
{
    ga_link *live = &owner->faults->live;
    for (ga_link *link = live->previous;
         link != live && !found->awaited && found->code == CL_SUCCESS;) {
        batch *checks = batch_at(link);
        link = link->previous;
        if (answers_for(found->moment, owner, checks))
            look_at_batch(found, owner, checks);
    }
}

/* Tells whether it stopped at a copy that had yet to come, for which it may have waited. */
static bool look(findings *found, ga_context *context, bool waits)
{
    found->awaited = NULL;
    pthread_mutex_lock(&context->lock);
    for (ga_link *link = context->queues.next; link != &context->queues; link = link->next) {
        ga_queue *owner = GA_ITEM_OF(link, ga_queue, in_context);
        if (owner->faults)
            look_at_queue(found, owner);
    }
    pthread_mutex_unlock(&context->lock);
    if (!found->awaited)
        return false;
    if (waits && found->code == CL_SUCCESS)
        found->code = clWaitForEvents(1, &found->awaited);
    clReleaseEvent(found->awaited);
    return true;
}

ga_status ga_fail_unweighted(void)
{
    return ga_fail(GA_ERR_ARGUMENT,
                   "the windows of a ga_istft leave samples with no weight: use a smaller `hop`");
}

ga_status ga_faults_report(ga_queue *queue, uint64_t last, bool *is_known)
{
    findings found = {.moment = {queue->id, last}};
    bool is_pending = queue->context->live_batches > 0 && look(&found, queue->context, !is_known);
    while (is_pending && !is_known && found.code == CL_SUCCESS)
        is_pending = look(&found, queue->context, true);
    if (is_known)
        *is_known = !is_pending;
    if (!found.first.raised)
        return ga_driver_status(found.code, "check for faults");
    if (found.first.extent == 0)
        return ga_fail_unweighted();
    return ga_fail(GA_ERR_BOUNDS,
                   "earlier work on the queue met index %" PRId64
                   ", which is out of bounds for extent %" PRId64,
                   (int64_t)found.first.index, (int64_t)found.first.extent);
}
