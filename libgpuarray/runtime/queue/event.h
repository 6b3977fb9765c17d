/* Events, and commands that wait for events or produce them. */
#pragma once

#include "runtime/queue/command.h"

/* An event that belongs to no queue of ours. It takes its own references to the context and the
 * handle. NULL with the failure recorded. */
ga_event *ga_event_around(ga_context *context, cl_event handle);
cl_event ga_event_handle(const ga_event *event);

/* Waits for the event on the way out of a failed call. It reports nothing, and leaves the queue's
 * faults for the next wait. */
void ga_event_outlast(const ga_event *event);

/* What a command waits for, and where its new events go. Either pointer may be NULL. */
typedef struct ga_command_events {
    ga_events after;
    ga_event **ended; /* that of `command.event`, or a marker if the command leaves that unused */
    ga_event **released; /* follows all that the command enqueued */
} ga_command_events;

/* These begin and end a command that has events. The first checks the list, and if it succeeds
 * `command->code` is CL_SUCCESS. If either fails, `*ended` and `*released` are NULL. */
ga_status ga_command_begin_with(ga_command *command, ga_queue *queue,
                                const ga_command_events *events);
cl_int ga_command_end_with(ga_command *command, const ga_command_events *events);

/* A command that has these events and enqueues no work. */
ga_status ga_command_only_events(ga_queue *queue, const ga_command_events *events);
