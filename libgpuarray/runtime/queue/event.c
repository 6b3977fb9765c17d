#include "runtime/queue/event.h"

#include "base/memory.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/wait.h"

struct ga_event {
    cl_event handle;
    ga_context *context; /* a reference */
    ga_queue *queue;     /* a reference; NULL for a user event or an adopted one */
    uint64_t command;    /* the last command of `queue` that it covers */
    atomic_bool awaits_signal;
};

/* An event with no handle yet; `queue` may be NULL. NULL with the failure recorded. */
static ga_event *draft(ga_context *context, ga_queue *queue)
{
    ga_event *event = ga_allocate(1, sizeof *event);
    if (!event)
        return NULL;
    event->context = ga_context_retain(context);
    event->queue = ga_queue_retain(queue);
    return event;
}

ga_event *ga_event_around(ga_context *context, cl_event handle)
{
    ga_event *event = draft(context, NULL);
    if (!event)
        return NULL;
    clRetainEvent(handle);
    event->handle = handle;
    return event;
}

cl_event ga_event_handle(const ga_event *event)
{
    return event->handle;
}

/* The caller has claimed the right to signal this user event. A failure sets `awaits_signal` again,
 * so that the signal can be retried. */
static cl_int send_signal(ga_event *event)
{
    const cl_int code = clSetUserEventStatus(event->handle, CL_COMPLETE);
    if (code == CL_SUCCESS)
        ga_context_timelines(event->context)->unsignalled_events--;
    else
        event->awaits_signal = true;
    return code;
}

void ga_event_free(ga_event *event)
{
    GA_ENTER();
    if (!event || ga_in_forked_child)
        return;
    if (event->awaits_signal) /* otherwise the queues that wait for it would hang */
        send_signal(event);
    if (event->handle)
        clReleaseEvent(event->handle);
    ga_queue_release(event->queue);
    ga_context_free(event->context);
    free(event);
}

/* ---- Commands with events ---- */

static ga_status check_list(const ga_queue *queue, ga_events list)
{
    GA_TRY(ga_refuse_forked_child());
    if (list.n < 0 || (list.n > 0 && !list.v))
        return ga_fail(GA_ERR_ARGUMENT, "the list of events has length %d%s", list.n,
                       list.v ? "" : " and is NULL");
    for (int i = 0; i < list.n; i++) {
        if (!list.v[i])
            return ga_fail_null_argument("an event to wait for");
        if (list.v[i]->context != queue->context)
            return ga_fail(GA_ERR_QUEUE,
                           "event %d is of another context than the queue, a %s: wait for it with "
                           "ga_event_wait",
                           i, ga_context_describe(list.v[i]->context));
    }
    return GA_OK;
}

/* The queue is in order, so a barrier holds up all that follows it. */
static cl_int enqueue_barriers(const ga_queue *queue, ga_events list)
{
    enum { BATCH = 16 };
    cl_event batch[BATCH];
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < list.n && code == CL_SUCCESS; i++) {
        batch[i % BATCH] = list.v[i]->handle;
        if (i % BATCH == BATCH - 1 || i == list.n - 1)
            code =
                clEnqueueBarrierWithWaitList(queue->handle, (cl_uint)(i % BATCH + 1), batch, NULL);
    }
    return code;
}

/* The queue inherits each event's faults, and any user event that blocks its work. */
static cl_int inherit_from_events(ga_queue *queue, ga_events list)
{
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < list.n && code == CL_SUCCESS; i++) {
        const ga_event *event = list.v[i];
        queue->timeline.is_gated |=
            event->queue ? event->queue->timeline.is_gated : event->awaits_signal;
        if (event->queue)
            code = ga_faults_inherit(&queue->faults,
                                     (ga_sync_point){event->queue->timeline.id, event->command});
    }
    return code;
}

static ga_status begin_after(ga_command *command, ga_queue *queue, ga_events list)
{
    GA_TRY(ga_driver_status(enqueue_barriers(queue, list), "wait for the events"));
    GA_TRY(ga_command_begin(command, queue));
    command->code = inherit_from_events(queue, list);
    if (command->code == CL_SUCCESS)
        return GA_OK;
    return ga_driver_status(ga_command_end(command), "wait for the events");
}

static ga_status draft_at(ga_event **place, ga_queue *queue)
{
    return !place || (*place = draft(queue->context, queue)) ? GA_OK : GA_ERR_MEMORY;
}

static void discard(ga_event *ended, ga_event *released, const ga_command_events *events)
{
    ga_event_free(ended);
    ga_event_free(released);
    if (events->ended)
        *events->ended = NULL;
    if (events->released)
        *events->released = NULL;
}

ga_status ga_command_begin_with(ga_command *command, ga_queue *queue,
                                const ga_command_events *events)
{
    /* `ended` or `released` may point into the list, so they are written after it has been read. */
    ga_event *ended = NULL, *released = NULL;
    ga_status status = check_list(queue, events->after);
    if (status == GA_OK)
        status = draft_at(events->ended ? &ended : NULL, queue);
    if (status == GA_OK)
        status = draft_at(events->released ? &released : NULL, queue);
    if (status == GA_OK)
        status = begin_after(command, queue, events->after);
    if (status != GA_OK) {
        discard(ended, released, events);
        return status;
    }
    if (events->ended)
        *events->ended = ended;
    if (events->released)
        *events->released = released;
    command->event = ended ? &ended->handle : NULL;
    return GA_OK;
}

static void complete(ga_command *command, ga_event *event)
{
    if (!event || command->code != CL_SUCCESS)
        return;
    if (!event->handle)
        command->code = clEnqueueMarkerWithWaitList(command->handle, 0, NULL, &event->handle);
    event->command = command->number;
}

cl_int ga_command_end_with(ga_command *command, const ga_command_events *events)
{
    ga_event *ended = events->ended ? *events->ended : NULL;
    ga_event *released = events->released ? *events->released : NULL;
    if (ended || released)
        ga_faults_end_batch(&command->queue->faults);
    complete(command, ended);
    complete(command, released);
    if (ga_command_end(command) != CL_SUCCESS)
        discard(ended, released, events);

    /* Without a flush the work might never start, even if it is polled or another queue waits for
     * it. If the flush fails, the next wait reports that. */
    clFlush(command->handle);
    return command->code;
}

ga_status ga_command_only_events(ga_queue *queue, const ga_command_events *events)
{
    ga_command command;
    GA_TRY(ga_command_begin_with(&command, queue, events));
    return ga_driver_status(ga_command_end_with(&command, events), "enqueue a marker");
}

ga_event *ga_queue_mark(ga_queue *q)
{
    GA_ENTER();
    ga_event *marker = NULL;
    if (q)
        ga_command_only_events(q, &(ga_command_events){.ended = &marker});
    else
        ga_fail_null_argument("the queue");
    return marker;
}

ga_status ga_queue_after(ga_queue *q, ga_events events)
{
    GA_ENTER();
    if (!q)
        return ga_fail_null_argument("the queue");
    return ga_command_only_events(q, &(ga_command_events){.after = events});
}

/* ---- The host's side ---- */

ga_event *ga_user_event(ga_context *context)
{
    GA_ENTER();
    if (!context) {
        ga_fail_null_argument("the context");
        return NULL;
    }
    if (ga_context_emulator_log(context))
        return ga_fail_null(GA_ERR_UNSUPPORTED,
                            "the emulator has no user events: it runs work on the calling thread, "
                            "which could then never signal one");
    ga_event *event = ga_refuse_forked_child() == GA_OK ? draft(context, NULL) : NULL;
    if (!event)
        return NULL;
    cl_int code;
    event->handle = clCreateUserEvent(ga_context_handle(context), &code);
    event->awaits_signal = code == CL_SUCCESS;
    ga_context_timelines(context)->unsignalled_events += code == CL_SUCCESS;
    if (ga_driver_status(code, "create an event") == GA_OK)
        return event;
    ga_event_free(event);
    return NULL;
}

ga_status ga_event_signal(ga_event *event)
{
    GA_ENTER();
    if (!event)
        return ga_fail_null_argument("the event");
    GA_TRY(ga_refuse_forked_child());
    if (!atomic_exchange(&event->awaits_signal, false))
        return ga_fail(GA_ERR_ARGUMENT,
                       "the event is not from ga_user_event, or was signalled before");
    return ga_driver_status(send_signal(event), "signal the event");
}

static ga_status read_state(const ga_event *event, bool *ended)
{
    const cl_int code = ga_driver_poll(event->handle, ended);
    if (code == CL_SUCCESS || !*ended)
        return ga_driver_status(code, "query the event");
    return ga_fail(GA_ERR_DEVICE, "the event's work failed: %s (%d)", ga_driver_code_name(code),
                   code);
}

ga_status ga_event_poll(ga_event *event, bool *ended)
{
    GA_ENTER();
    if (!ended)
        return ga_fail(GA_ERR_ARGUMENT, "ended is NULL");
    *ended = false;
    if (!event)
        return ga_fail_null_argument("the event");
    GA_TRY(ga_refuse_forked_child());
    GA_TRY(read_state(event, ended));
    if (!*ended || !event->queue)
        return GA_OK;
    bool is_known = true;
    GA_TRY(ga_report_faults(event->queue, event->command, &is_known));
    *ended = is_known;
    return GA_OK;
}

ga_status ga_event_wait(ga_event *event)
{
    GA_ENTER();
    if (!event)
        return ga_fail_null_argument("the event");
    GA_TRY(ga_refuse_forked_child());
    const cl_int code = clWaitForEvents(1, &event->handle);

    /* The event's state names the cause, and some drivers' waits succeed whatever it is. */
    bool ended;
    GA_TRY(read_state(event, &ended));
    GA_TRY(ga_driver_status(code, "finish the event's work"));
    return event->queue ? ga_after_wait(event->queue, event->command) : GA_OK;
}

void ga_event_outlast(const ga_event *event)
{
    clWaitForEvents(1, &event->handle);
}

/* Finds the device whose clock times the event. It asks the driver, since an adopted event has no
 * queue of ours.
 */
static ga_status clock_of(const ga_event *event, cl_device_id *device)
{
    if (!event)
        return ga_fail_null_argument("the event");
    GA_TRY(ga_refuse_forked_child());
    cl_command_queue queue;
    cl_command_queue_properties properties = 0;
    GA_TRY(GA_QUERY(Event, event->handle, CL_EVENT_COMMAND_QUEUE, &queue));
    if (queue)
        GA_TRY(GA_QUERY(CommandQueue, queue, CL_QUEUE_PROPERTIES, &properties));
    if (properties & CL_QUEUE_PROFILING_ENABLE)
        return GA_QUERY(CommandQueue, queue, CL_QUEUE_DEVICE, device);
    return ga_fail(GA_ERR_ARGUMENT, "the event has no times: take it from a queue that "
                                    "ga_queue_new made with GA_QUEUE_TIMED");
}

static ga_status read_clock(ga_event *event, cl_profiling_info which, cl_ulong *nanoseconds)
{
    GA_TRY(ga_event_wait(event));
    return ga_driver_status(
        clGetEventProfilingInfo(event->handle, which, sizeof *nanoseconds, nanoseconds, NULL),
        "time the event");
}

/* Measures from the start or the end of one event to the end of another. */
static ga_status measure(ga_event *from, cl_profiling_info which, ga_event *to, double *seconds)
{
    cl_device_id from_clock = NULL, to_clock = NULL;
    GA_TRY(clock_of(from, &from_clock));
    GA_TRY(clock_of(to, &to_clock));
    if (from_clock != to_clock)
        return ga_fail(GA_ERR_QUEUE,
                       "the events are of different devices, whose clocks may differ");
    if (!seconds)
        return ga_fail(GA_ERR_ARGUMENT, "seconds is NULL");

    cl_ulong start, end;
    GA_TRY(read_clock(from, which, &start));
    GA_TRY(read_clock(to, CL_PROFILING_COMMAND_END, &end));
    *seconds = 1e-9 * (double)(int64_t)(end - start);
    return GA_OK;
}

ga_status ga_event_duration(ga_event *event, double *seconds)
{
    GA_ENTER();
    return measure(event, CL_PROFILING_COMMAND_START, event, seconds);
}

ga_status ga_event_elapsed(ga_event *from, ga_event *to, double *seconds)
{
    GA_ENTER();
    return measure(from, CL_PROFILING_COMMAND_END, to, seconds);
}
