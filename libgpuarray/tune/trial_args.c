#include "tune/trial_args.h"

#include <gpuarray/copy.h>

#include "array/operand.h"
#include "base/memory.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/command.h"

/* A copy of host memory begins as far into a page as the original, for its alignment's sake. */
enum { PAGE_BYTES = 4096 };

/* ---- Device memory ---- */

static ga_buffer *buffer_in(const ga_operand *operand)
{
    const ga_array *array = ga_array_in(operand);
    return array && array->view.source == GA_SOURCE_BUFFER ? array->view.buffer : NULL;
}

static ga_status copy_buffer(ga_trial_args *self, ga_buffer *original)
{
    ga_buffer *buffer = ga_buffer_new(self->queue, ga_buffer_capacity(original));
    if (!buffer)
        return ga_last_status();
    self->copied[self->copied_count++] =
        (ga_copied_memory){original, buffer, .size = (size_t)ga_buffer_capacity(original)};
    for (int i = 0; i < self->args.n; i++) {
        if (buffer_in(&self->operands[i]) != original)
            continue;
        const ga_array *array = self->operands[i].array;
        self->moved[i] = (ga_array){array->view, array->queue, .read_only = array->read_only};
        self->moved[i].view.buffer = buffer;
        self->operands[i].array = &self->moved[i];
    }
    return GA_OK;
}

static ga_status restore_buffer(ga_queue *queue, const ga_copied_memory *copied)
{
    ga_command command;
    bool retried = false;
    do {
        GA_TRY(ga_command_begin(&command, queue));
        cl_mem from = ga_command_reads(&command, copied->original);
        cl_mem to = ga_command_writes(&command, copied->buffer);
        if (command.code == CL_SUCCESS)
            command.code =
                clEnqueueCopyBuffer(command.handle, from, to, 0, 0, copied->size, 0, NULL, NULL);
    } while (ga_should_retry(queue, ga_command_end(&command), &retried));
    return ga_driver_status(command.code, "restore an argument");
}

/* ---- Host memory ---- */

typedef struct stretch {
    uintptr_t start, end;
} stretch;

/* Empty unless it is a host buffer. */
static stretch stretch_of(const ga_operand *operand)
{
    const uintptr_t start = (uintptr_t)operand->array;
    return (stretch){start, start + (operand->kind == GA_OPERAND_HOST ? (uintptr_t)operand->i : 0)};
}

static bool overlap(stretch a, stretch b)
{
    return a.start < a.end && a.start < b.end && b.start < a.end;
}

/* Each pass takes in at least one more of a chain of overlapping arguments. */
static stretch widened(stretch whole, ga_args args)
{
    for (int pass = 0; pass < args.n; pass++) {
        for (int i = 0; i < args.n; i++) {
            const stretch other = stretch_of(&args.v[i]);
            if (overlap(other, whole))
                whole = (stretch){other.start < whole.start ? other.start : whole.start,
                                  other.end > whole.end ? other.end : whole.end};
        }
    }
    return whole;
}

static ga_status copy_stretch(ga_trial_args *self, stretch whole)
{
    const size_t size = whole.end - whole.start;
    char *allocation = ga_allocate(1, size + PAGE_BYTES);
    if (!allocation)
        return GA_ERR_MEMORY;
    char *bytes = allocation + (whole.start - (uintptr_t)allocation) % PAGE_BYTES;
    self->copied[self->copied_count++] = (ga_copied_memory){
        .start = (const char *)whole.start, .bytes = bytes, .size = size, .allocation = allocation};
    for (int i = 0; i < self->args.n; i++) {
        const stretch own = stretch_of(&self->operands[i]);
        if (overlap(own, whole))
            self->operands[i].array = (const void *)(bytes + (own.start - whole.start));
    }
    return GA_OK;
}

/* ---- All of them ---- */

static ga_status compute_recipe(ga_trial_args *self, int index)
{
    ga_array *computed = ga_copy(GA_NEW, self->operands[index].array);
    if (!computed)
        return ga_last_status();
    self->operands[index].array = self->computed[index] = ga_keep(computed);
    return ga_queue_finish(computed->queue);
}

ga_status ga_trial_args_make(ga_trial_args *self, const ga_subject *subject)
{
    const ga_kernel_parameters *parameters = &subject->entry->parameters;
    self->queue = subject->queue;
    self->args = (ga_args){self->operands, parameters->count};
    memcpy(self->operands, subject->operands, sizeof self->operands);

    for (int i = 0; i < parameters->count; i++) {
        const ga_operand *operand = &self->operands[i];
        const bool needs_copy =
            parameters->v[i].is_written && operand->array == subject->operands[i].array;
        if (operand->kind == GA_OPERAND_ARRAY && !buffer_in(operand))
            GA_TRY(compute_recipe(self, i));
        else if (needs_copy && operand->kind == GA_OPERAND_ARRAY &&
                 ga_layout_size(&operand->array->view.layout) > 0)
            GA_TRY(copy_buffer(self, buffer_in(operand)));
        else if (needs_copy && operand->kind == GA_OPERAND_HOST && operand->i > 0)
            GA_TRY(copy_stretch(self, widened(stretch_of(operand), self->args)));
    }
    return ga_trial_args_restore(self);
}

ga_status ga_trial_args_restore(const ga_trial_args *self)
{
    for (const ga_copied_memory *copied = self->copied; copied < self->copied + self->copied_count;
         copied++) {
        if (copied->buffer)
            GA_TRY(restore_buffer(self->queue, copied));
        else
            memcpy(copied->bytes, copied->start, copied->size);
    }
    return self->queue ? ga_queue_finish(self->queue) : GA_OK;
}

void ga_trial_args_free(ga_trial_args *self)
{
    for (int i = 0; i < self->args.n; i++)
        ga_free(self->computed[i]);
    for (int i = 0; i < self->copied_count; i++) {
        if (self->copied[i].buffer)
            ga_buffer_release(self->copied[i].buffer);
        free(self->copied[i].allocation);
    }
}
