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
 * A command may enqueue any number of things. It holds the context's lock, so until it ends, do not
 * wait, record a failure, or begin another. */
#pragma once

#include "runtime/device/driver.h"
#include "runtime/queue/queue.h"

typedef struct ga_command {
    ga_queue *queue;
    cl_command_queue handle;
    uint64_t number; /* among the queue's commands */
    cl_int code;     /* the first failure */
    cl_event *event; /* for the call that enqueues the work; NULL if nobody wants its event */
} ga_command;

ga_status ga_command_begin(ga_command *command, ga_queue *queue);

/* Each makes the queue wait for the other queues' conflicting accesses, and returns the buffer's
 * memory. */
cl_mem ga_command_reads(ga_command *command, ga_buffer *buffer);
cl_mem ga_command_writes(ga_command *command, ga_buffer *buffer);

/* Records that the command enqueues a kernel, for ga_between_launches. */
void ga_command_note_launch(ga_command *command);

/* Returns command->code. It waits if the queue is far behind: see runtime/queue/throttle.h. */
cl_int ga_command_end(ga_command *command);
