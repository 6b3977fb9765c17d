/* A buffer remembers the sync points of its last write and of the reads since then. While those are
 * all on one queue, that queue's own order is enough, and no event is made.
 *
 * Waiting for a sync point of another queue needs a marker in that queue. The first marker can only
 * go at the queue's end, which may be far past the sync point. So once a queue has been waited for,
 * it marks each of its next commands, and a pipeline of queues waits for no more than it needs. */
#include "runtime/queue/command.h"

#include "runtime/queue/queue_private.h"

static cl_int mark_last_command(ga_queue *queue)
{
    ga_faults_end_batch(&queue->faults);
    return ga_timeline_mark(&queue->timeline);
}

static cl_int follow_other_queue(ga_timeline *timeline, ga_sync_point point)
{
    /* A queue that has been destroyed finished its work first. */
    ga_timeline *other = ga_timeline_find(timeline->set, point.queue);
    if (!other || other->last_finished >= point.command)
        return CL_SUCCESS;

    timeline->is_gated |= other->is_gated;
    other->last_to_mark = other->last_command + GA_MARKERS;
    cl_int code = CL_SUCCESS;
    if (!ga_timeline_marker_from(other, point.command))
        code = mark_last_command(GA_ITEM_OF(other, ga_queue, timeline));
    if (code == CL_SUCCESS)
        code = clFlush(other->handle);
    if (code != CL_SUCCESS)
        return code;
    cl_event marker = ga_timeline_marker_from(other, point.command);
    return clEnqueueBarrierWithWaitList(timeline->handle, 1, &marker, NULL);
}

static uint64_t queue_id(const ga_command *command)
{
    return command->queue->timeline.id;
}

/* Makes the command wait for the sync point. */
static void follow(ga_command *command, ga_sync_point point)
{
    if (point.queue != 0 && point.queue != queue_id(command) && command->code == CL_SUCCESS)
        command->code = follow_other_queue(&command->queue->timeline, point);
}

/* Whoever uses a buffer inherits the faults of the work that wrote it, unless the buffer has been
 * through the pool since. */
static void inherit_faults(ga_command *command, ga_buffer *buffer)
{
    if (buffer->written.queue != queue_id(command) && !buffer->is_blank &&
        command->code == CL_SUCCESS)
        command->code = ga_faults_inherit(&command->queue->faults, buffer->written);
}

static ga_sync_point sync_point_of(const ga_command *command)
{
    return (ga_sync_point){queue_id(command), command->number};
}

static bool is_of_context(ga_command *command, const ga_buffer *buffer)
{
    const bool is_ours = buffer->pool == ga_context_pool(command->queue->context);
    if (!is_ours)
        command->code = CL_INVALID_CONTEXT;
    return is_ours;
}

ga_status ga_command_begin(ga_command *command, ga_queue *queue)
{
    GA_TRY(ga_refuse_forked_child());
    pthread_mutex_lock(&queue->timeline.set->lock);
    *command = (ga_command){queue, queue->handle, ++queue->timeline.last_command, CL_SUCCESS, NULL};
    return GA_OK;
}

cl_mem ga_command_reads(ga_command *command, ga_buffer *buffer)
{
    if (!is_of_context(command, buffer))
        return NULL;

    /* Take this queue's entry among the readers, or else the first free one, or else the last. */
    ga_sync_point *read = buffer->read;
    while (read < &buffer->read[GA_READERS - 1] && read->queue && read->queue != queue_id(command))
        read++;
    if (read->queue != queue_id(command)) {
        follow(command, buffer->written);
        follow(command, *read); /* a writer that follows us then follows the displaced reader */
        inherit_faults(command, buffer);
    }
    if (command->code == CL_SUCCESS)
        *read = sync_point_of(command);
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
    ga_faults_note_write(&command->queue->faults, buffer);
    if (command->code == CL_SUCCESS) {
        buffer->written = sync_point_of(command);
        buffer->is_blank = false;
        for (int i = 0; i < GA_READERS; i++)
            buffer->read[i].queue = 0;
    }
    return buffer->memory;
}

void ga_command_note_launch(ga_command *command)
{
    command->queue->timeline.last_launch = command->number;
}

cl_int ga_command_end(ga_command *command)
{
    /* If marking fails, a queue that waits for this command uses a later marker. */
    if (command->number <= command->queue->timeline.last_to_mark)
        mark_last_command(command->queue);
    pthread_mutex_unlock(&command->queue->timeline.set->lock);
    if (command->number % GA_THROTTLE_STRIDE == 0)
        ga_throttle_apply(&command->queue->throttle, &command->queue->timeline);
    return command->code;
}
