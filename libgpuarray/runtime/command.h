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

typedef struct ga_command {
    ga_queue *queue;
    cl_command_queue handle;
    uint64_t number; /* among the queue's commands */
    cl_int code;     /* the first failure */
} ga_command;

ga_status ga_command_begin(ga_command *command, ga_queue *queue);

/* Each makes the queue wait as the access requires, and lends the buffer's memory. */
cl_mem ga_command_reads(ga_command *command, ga_buffer *buffer);
cl_mem ga_command_writes(ga_command *command, ga_buffer *buffer);

/* Gives command->code. */
cl_int ga_command_end(ga_command *command);
