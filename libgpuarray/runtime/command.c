/* A buffer remembers the moments at which it was last written and read. While those are all of one
 * queue, that queue's own order is enough, and no event is made.
 *
 * To follow a moment of another queue takes a marker there. The first one can only go at that
 * queue's end, which may be far past the moment. So a queue that has been followed marks each of
 * its next commands, and a pipeline of queues waits for no more than it needs. */
#include "runtime/command.h"

#include "runtime/objects.h"

static ga_queue *find_queue(ga_context *context, uint64_t id)
{
    for (ga_link *link = context->queues.next; link != &context->queues; link = link->next) {
        ga_queue *queue = GA_ITEM_OF(link, ga_queue, in_context);
        if (queue->id == id)
            return queue;
    }
    return NULL;
}

static cl_int mark_last_command(ga_queue *queue)
{
    ga_faults_end_batch(queue);
    cl_event event;
    const cl_int code = clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &event);
    if (code != CL_SUCCESS)
        return code;
    ga_marker *marker = &queue->markers[queue->last_command % GA_MARKERS];
    if (marker->event)
        clReleaseEvent(marker->event);
    *marker = (ga_marker){event, queue->last_command};
    return CL_SUCCESS;
}

static const ga_marker *first_marker_from(const ga_queue *queue, uint64_t command)
{
    const ga_marker *first = NULL;
    for (const ga_marker *marker = queue->markers; marker < queue->markers + GA_MARKERS; marker++) {
        if (marker->command >= command && (!first || marker->command < first->command))
            first = marker;
    }
    return first;
}

bool ga_queue_has_passed(const ga_queue *queue, uint64_t command)
{
    if (queue->last_finished >= command)
        return true;
    const ga_marker *marker = first_marker_from(queue, command);
    cl_int state = CL_QUEUED;
    if (marker)
        clGetEventInfo(marker->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                       NULL);
    return state == CL_COMPLETE;
}

static cl_int follow_other_queue(ga_queue *queue, ga_moment moment)
{
    /* A queue that is gone finished its work first. */
    ga_queue *other = find_queue(queue->context, moment.queue);
    if (!other || other->last_finished >= moment.command)
        return CL_SUCCESS;

    queue->is_gated |= other->is_gated;
    other->last_to_mark = other->last_command + GA_MARKERS;
    cl_int code = first_marker_from(other, moment.command) ? CL_SUCCESS : mark_last_command(other);
    if (code == CL_SUCCESS)
        code = clFlush(other->handle);
    if (code != CL_SUCCESS)
        return code;
    const ga_marker *marker = first_marker_from(other, moment.command);
    return clEnqueueBarrierWithWaitList(queue->handle, 1, &marker->event, NULL);
}

static void follow(ga_command *command, ga_moment moment)
{
    if (moment.queue != 0 && moment.queue != command->queue->id && command->code == CL_SUCCESS)
        command->code = follow_other_queue(command->queue, moment);
}

/* A buffer's content carries the faults of the work that made it, but not through the pool. */
static void inherit_faults(ga_command *command, ga_buffer *buffer)
{
    if (buffer->written.queue != command->queue->id && !buffer->is_blank &&
        command->code == CL_SUCCESS)
        command->code = ga_faults_inherit(command->queue, buffer->written);
}

static ga_moment moment_of(const ga_command *command)
{
    return (ga_moment){command->queue->id, command->number};
}

static bool is_of_context(ga_command *command, const ga_buffer *buffer)
{
    if (buffer->context != command->queue->context)
        command->code = CL_INVALID_CONTEXT;
    return buffer->context == command->queue->context;
}

ga_status ga_command_begin(ga_command *command, ga_queue *queue)
{
    GA_TRY(ga_refuse_forked_child());
    pthread_mutex_lock(&queue->context->lock);
    *command = (ga_command){queue, queue->handle, ++queue->last_command, CL_SUCCESS, NULL};
    return GA_OK;
}

cl_mem ga_command_reads(ga_command *command, ga_buffer *buffer)
{
    if (!is_of_context(command, buffer))
        return NULL;

    /* This queue's place among the readers, else the first free one, else the last. */
    ga_moment *read = buffer->read;
    while (read < &buffer->read[GA_READERS - 1] && read->queue && read->queue != command->queue->id)
        read++;
    if (read->queue != command->queue->id) {
        follow(command, buffer->written);
        follow(command, *read); /* a writer that follows us then follows the displaced reader */
        inherit_faults(command, buffer);
    }
    if (command->code == CL_SUCCESS)
        *read = moment_of(command);
    return buffer->memory;
}

cl_mem ga_command_writes(ga_command *command, ga_buffer *buffer)
{
    if (!is_of_context(command, buffer))
        return NULL;

    /* Any reader has followed the writer already. */
    if (!buffer->read[0].queue)
        follow(command, buffer->written);
    for (int i = 0; i < GA_READERS; i++)
        follow(command, buffer->read[i]);
    inherit_faults(command, buffer);
    if (buffer->holds_faults)
        ga_faults_note_check(command->queue);
    if (command->code == CL_SUCCESS) {
        buffer->written = moment_of(command);
        buffer->is_blank = false;
        for (int i = 0; i < GA_READERS; i++)
            buffer->read[i].queue = 0;
    }
    return buffer->memory;
}

cl_int ga_command_end(ga_command *command)
{
    /* If marking fails, a follower takes a later marker. */
    if (command->number <= command->queue->last_to_mark)
        mark_last_command(command->queue);
    pthread_mutex_unlock(&command->queue->context->lock);
    if (command->number % GA_THROTTLE_STRIDE == 0)
        ga_throttle_queue(command->queue);
    return command->code;
}
