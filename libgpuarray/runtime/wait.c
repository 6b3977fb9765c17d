#include "runtime/wait.h"

#include "runtime/objects.h"

uint64_t ga_before_wait(ga_queue *queue)
{
    pthread_mutex_lock(&queue->context->lock);
    ga_faults_end_batch(queue);
    const uint64_t last = queue->last_command;
    pthread_mutex_unlock(&queue->context->lock);
    return last;
}

ga_status ga_report_faults(ga_queue *queue, uint64_t last, bool *is_known)
{
    if (queue->context->emulator_log)
        GA_TRY(ga_emulator_check(queue->context->emulator_log));

    /* A bad index is the program's, so an attempt whose failures are muted leaves it for later. */
    return ga_failures_are_muted() ? GA_OK : ga_faults_report(queue, last, is_known);
}

ga_status ga_after_wait(ga_queue *queue, uint64_t last)
{
    pthread_mutex_lock(&queue->context->lock);
    if (queue->last_finished < last)
        queue->last_finished = last;
    pthread_mutex_unlock(&queue->context->lock);

    ga_context_count(queue->context, GA_COUNT_WAITS, 1);
    ga_recorder_collect(&queue->recorder);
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
