/* The hot path. A kernel keeps its arguments between launches, so only those that changed are set.
 * The command's lock keeps another thread from changing them before the kernel is enqueued. */
#include "dispatch/program.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/event.h"
#include "runtime/queue/profiling.h"

static cl_int bind_value(ga_program *program, int index, const void *value, size_t size)
{
    ga_binding *bound = &program->bindings[index];
    const bool memorable = value && size > 0 && size <= sizeof bound->value;
    if (memorable && bound->size == size && memcmp(bound->value, value, size) == 0)
        return CL_SUCCESS;

    const cl_int code = clSetKernelArg(program->kernel, (cl_uint)index, size, value);
    bound->buffer = 0;
    bound->size = memorable && code == CL_SUCCESS ? size : 0;
    if (bound->size)
        memcpy(bound->value, value, size);
    return code;
}

static cl_int bind_buffer(ga_program *program, int index, const ga_buffer *buffer)
{
    ga_binding *bound = &program->bindings[index];
    if (buffer && bound->buffer == buffer->id)
        return CL_SUCCESS;

    cl_mem memory = buffer ? buffer->memory : NULL;
    const cl_int code = clSetKernelArg(program->kernel, (cl_uint)index, sizeof(cl_mem), &memory);
    bound->buffer = buffer && code == CL_SUCCESS ? buffer->id : 0;
    bound->size = 0;
    return code;
}

static void pass(ga_command *command, ga_program *program, int index, const ga_argument *argument)
{
    if (argument->kind == GA_ARGUMENT_VALUE || argument->kind == GA_ARGUMENT_LOCAL) {
        command->code = bind_value(program, index, argument->value, argument->size);
        return;
    }
    if (argument->buffer && argument->kind == GA_ARGUMENT_WRITE)
        ga_command_writes(command, argument->buffer);
    else if (argument->buffer)
        ga_command_reads(command, argument->buffer);
    if (command->code == CL_SUCCESS)
        command->code = bind_buffer(program, index, argument->buffer);
}

/* Gives how many it passed before a failure. */
static int pass_all(ga_command *command, ga_program *program, const ga_argument *arguments,
                    int count)
{
    for (int i = 0; i < count; i++) {
        pass(command, program, i, &arguments[i]);
        if (command->code != CL_SUCCESS)
            return i;
    }
    return count;
}

static bool is_empty(const ga_grid *grid)
{
    for (int axis = 0; axis < grid->rank; axis++) {
        if (grid->global[axis] == 0)
            return true;
    }
    return false;
}

static ga_status status_for(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY
               ? GA_ERR_MEMORY
               : GA_ERR_LAUNCH;
}

static ga_status fail_to_launch(const ga_program *program, const ga_grid *grid, cl_int code)
{
    char room[192];
    ga_text sizes = GA_TEXT_IN(room);
    for (int axis = 0; axis < grid->rank; axis++)
        ga_text_format(&sizes, "%s%zu", axis ? " x " : "", grid->global[axis]);
    for (int axis = 0; axis < grid->rank; axis++)
        ga_text_format(&sizes, "%s%zu", axis ? " x " : " in groups of ", grid->local[axis]);
    ga_record_failure(status_for(code), "cannot launch kernel %s over %s: %s (%d)", program->entry,
                      sizes.bytes, ga_driver_code_name(code), code);
    ga_text_free(&sizes);
    return status_for(code);
}

static cl_int end(ga_command *command, const ga_command_events *events)
{
    return events ? ga_command_end_with(command, events) : ga_command_end(command);
}

static ga_label default_label(const ga_program *program, const ga_argument *arguments)
{
    ga_label label = {program->entry, 0};
    for (int i = 0; i < program->parameter_count; i++)
        label.bytes += arguments[i].buffer ? (int64_t)arguments[i].size : 0;
    return label;
}

static void enqueue(ga_command *command, const ga_program *program, const ga_grid *grid,
                    const ga_argument *arguments, const ga_label *label)
{
    ga_profiler *profiler = ga_queue_profiler(command->queue);
    ga_command_note_launch(command);
    cl_event recorded = NULL;
    command->code =
        clEnqueueNDRangeKernel(command->handle, program->kernel, (cl_uint)grid->rank, NULL,
                               grid->global, grid->local[0] ? grid->local : NULL, 0, NULL,
                               ga_profiler_is_on(profiler) ? &recorded : command->event);
    if (recorded)
        ga_profiler_add(profiler, recorded, label ? *label : default_label(program, arguments),
                        command->event);
}

/* Inlined, so that a launch with no events tests for none. */
__attribute__((always_inline)) static inline ga_status
launch(ga_queue *queue, ga_program *program, const ga_grid *grid, const ga_argument *arguments,
       int count, const ga_command_events *events, const ga_label *label)
{
    if (count != program->parameter_count)
        return ga_fail(GA_ERR_LAUNCH, "kernel %s takes %d arguments, not %d", program->entry,
                       program->parameter_count, count);
    if (grid->rank < 1 || grid->rank > 3)
        return ga_fail(GA_ERR_LAUNCH, "a grid has 1 to 3 axes, not %d", grid->rank);
    if (is_empty(grid))
        return events ? ga_command_only_events(queue, events) : GA_OK;

    ga_command command;
    int passed;
    bool retried = false;
    do {
        GA_TRY(events ? ga_command_begin_with(&command, queue, events)
                      : ga_command_begin(&command, queue));
        passed = pass_all(&command, program, arguments, count);
        if (passed == count)
            enqueue(&command, program, grid, arguments, label);
    } while (end(&command, events) != CL_SUCCESS && ga_should_retry(queue, command.code, &retried));

    if (passed < count)
        return ga_fail(status_for(command.code), "cannot pass argument %d to kernel %s: %s (%d)",
                       passed, program->entry, ga_driver_code_name(command.code), command.code);
    if (command.code != CL_SUCCESS)
        return fail_to_launch(program, grid, command.code);
    ga_context_count(ga_context_of(queue), GA_COUNT_LAUNCHES, 1);
    return GA_OK;
}

ga_status ga_dispatch(ga_queue *queue, ga_program *program, const ga_grid *grid,
                      const ga_argument *arguments, int count, const ga_label *label)
{
    return launch(queue, program, grid, arguments, count, NULL, label);
}

ga_status ga_dispatch_with(ga_queue *queue, ga_program *program, const ga_grid *grid,
                           const ga_argument *arguments, int count, const ga_command_events *events)
{
    return launch(queue, program, grid, arguments, count, events, NULL);
}
