/* Enqueueing OpenCL work on buffers, in order with what the context's other queues do to them:
 *
 *     ga_command command;
 *     GA_TRY(ga_command_begin(&command, queue));
 *     cl_mem from = ga_command_reads(&command, source);
 *     cl_mem to = ga_command_writes(&command, target);
 *     if (command.code == CL_SUCCESS)
 *         command.code = clEnqueueCopyBuffer(command.handle, from, to, ...);
 *     return ga_driver_status(ga_command_end(&command), "copy a buffer");
 *
 * A command may enqueue any number of things. It holds the context's lock, so between its two ends
 * do not wait, record a failure, or begin another. */
#pragma once

#include "runtime/driver.h"
#include "runtime/queue.h"

/* For the library's own use. Unlike ga_queue_cl, it does not count as lending the queue. */
cl_command_queue ga_queue_handle(const ga_queue *queue);

typedef struct ga_command {
    ga_queue *queue;
    cl_command_queue handle;
    uint64_t number; /* among the queue's commands */
    cl_int code;     /* the first failure */
    cl_event *event; /* for the call that enqueues the work; NULL if nobody wants its event */
} ga_command;

ga_status ga_command_begin(ga_command *command, ga_queue *queue);

/* Each makes the queue wait as the access requires, and lends the buffer's memory. */
cl_mem ga_command_reads(ga_command *command, ga_buffer *buffer);
cl_mem ga_command_writes(ga_command *command, ga_buffer *buffer);

/* Gives command->code. It waits if the queue is far behind: see runtime/throttle.h. */
cl_int ga_command_end(ga_command *command);

/* What a command waits for, and where its new events go. Either place may be NULL. */
typedef struct ga_command_events {
    ga_events after;
    ga_event **ended; /* that of `command.event`, or a marker if the command leaves that unused */
    ga_event **released; /* follows all that the command enqueued */
} ga_command_events;

/* The two ends of a command with events. The first checks the list, and leaves `command->code`
 * good if it succeeds. After a failure of either, the places hold NULL. */
ga_status ga_command_begin_with(ga_command *command, ga_queue *queue,
                                const ga_command_events *events);
cl_int ga_command_end_with(ga_command *command, const ga_command_events *events);

/* Both ends, with nothing between them. */
ga_status ga_command_only_events(ga_queue *queue, const ga_command_events *events);
