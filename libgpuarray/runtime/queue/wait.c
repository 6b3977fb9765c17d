#include "runtime/queue/wait.h"

#include "runtime/queue/queue_private.h"

uint64_t ga_before_wait(ga_queue *queue)
{
    pthread_mutex_lock(&queue->timeline.set->lock);
    ga_faults_end_batch(&queue->faults);
    const uint64_t last = queue->timeline.last_command;
    pthread_mutex_unlock(&queue->timeline.set->lock);
    return last;
}

ga_status ga_report_faults(ga_queue *queue, uint64_t last, bool *is_known)
{
    ga_emulator_log *log = ga_context_emulator_log(queue->context);
    if (log)
        GA_TRY(ga_emulator_check(log));

    /* The program must hear of a bad index, so while failures are muted it is kept for a later
     * wait. */
    return ga_failures_are_muted() ? GA_OK : ga_faults_report(&queue->faults, last, is_known);
}

ga_status ga_after_wait(ga_queue *queue, uint64_t last)
{
    ga_timeline_note_finished(&queue->timeline, last);
    ga_context_count(queue->context, GA_COUNT_WAITS, 1);
    ga_profiler_collect(&queue->profiler);
    ga_context_after_wait(queue->context);
    return ga_report_faults(queue, last, NULL);
}

ga_status ga_queue_finish(ga_queue *q)
{
    GA_ENTER();
    if (!q)
        return ga_fail_null_argument("the queue");
    GA_TRY(ga_refuse_forked_child());

    const uint64_t last = ga_before_wait(q);
    GA_TRY(ga_driver_status(clFinish(q->handle), "finish the queue's work"));
    return ga_after_wait(q, last);
}
