/* An OpenCL kernel as a subject. It is launched on a timed queue of the tuner's own. */
#include <stdio.h>

#include "array/handle.h"
#include "base/memory.h"
#include "custom/arguments.h"
#include "custom/match.h"
#include "dispatch/program.h"
#include "dispatch/range.h"
#include "tune/subject.h"

typedef struct opencl_subject {
    ga_subject subject;
    ga_call call; /* on the caller's queue */
    ga_ints global;
    ga_args args;
    ga_kernel *varied;
    ga_program *program;
} opencl_subject;

static ga_status prepare(ga_subject *subject)
{
    ga_queue *queue = ((opencl_subject *)subject)->call.queue;
    GA_TRY(ga_queue_finish(queue));

    ga_context *context = ga_queue_context(queue);
    int number = 0;
    while (ga_context_devices(context).v[number] != ga_queue_device(queue))
        number++;
    subject->queue = ga_queue_new(context, number, GA_QUEUE_TIMED);
    return subject->queue ? GA_OK : ga_last_status();
}

static void drop_build(opencl_subject *self)
{
    ga_program_release(self->program);
    ga_kernel_free(self->varied);
    ga_text_free(&self->subject.source);
    self->program = NULL;
    self->varied = NULL;
}

static ga_status build(ga_subject *subject, const char *before, const char *after,
                       const ga_cover *cover, ga_args args)
{
    opencl_subject *self = (opencl_subject *)subject;
    drop_build(self);
    self->args = args;
    self->varied = ga_kernel_vary(subject->kernel, before, after, cover);
    if (!self->varied)
        return GA_ERR_MEMORY;
    const ga_variant variant = ga_kernel_variant(self->varied, &self->call.generics);
    GA_TRY(ga_variant_program(&variant, subject->entry, subject->queue, &self->program));
    subject->handle = self->program->kernel;
    ga_variant_write_source(&subject->source, &variant, subject->queue);
    return subject->source.status;
}

static ga_status start(ga_subject *subject, ga_batch *batch)
{
    const opencl_subject *self = (opencl_subject *)subject;
    for (int64_t left = batch->launches; left > 0; left--)
        GA_TRY(ga_launch(self->varied,
                         GA_LAUNCH_OPTS(.global = self->global, .queue = subject->queue,
                                        .done = left == 1 ? &batch->event : NULL),
                         self->args));
    return GA_OK;
}

static ga_status poll_batch(ga_subject *subject, const ga_batch *batch, bool *has_ended)
{
    (void)subject;
    return ga_event_poll(batch->event, has_ended);
}

static ga_status finish(ga_subject *subject, ga_batch *batch, double *seconds)
{
    (void)subject;
    const ga_status status = ga_event_duration(batch->event, seconds);
    ga_event_free(batch->event);
    return status;
}

static void free_subject(ga_subject *subject)
{
    ga_queue_free(subject->queue);
    drop_build((opencl_subject *)subject);
    ga_kernel_free(subject->kernel);
    free(subject);
}

/* What a launch would refuse under any configuration. */
static ga_status check_call(ga_call *call, const ga_tune_opts *opts, ga_args args)
{
    const ga_kernel *k = call->kernel;
    GA_TRY(ga_match_all(call->operands, k, args, &(ga_named){0}));
    GA_TRY(ga_grid_from_ranges(&(ga_grid){0}, opts->global, (ga_ints){0}));
    GA_TRY(ga_call_settle_queue(call));
    GA_TRY(ga_generics_infer(&call->generics, &k->signatures, k->module, k->entry, call->operands));
    return ga_call_check(call, &(int64_t){0});
}

ga_status ga_opencl_subject(const ga_kernel_desc *desc, const ga_tune_opts *opts, ga_args args,
                            ga_subject **subject)
{
    static const ga_subject_type type = {512,        prepare, build,       start,
                                         poll_batch, finish,  free_subject};
    if (desc->spirv)
        return ga_fail(GA_ERR_UNSUPPORTED, "%s is in SPIR-V, which takes no defines", desc->name);
    if (opts->flags)
        return ga_fail(GA_ERR_ARGUMENT, "`flags` is for GA_LANGUAGE_C, and %s is a kernel",
                       desc->name);
    opencl_subject *self = ga_allocate(1, sizeof *self);
    if (!self)
        return GA_ERR_MEMORY;
    ga_subject *made = *subject = &self->subject;
    made->type = &type;
    made->kernel = ga_kernel_of_text(desc);
    if (!made->kernel)
        return ga_last_status();
    made->entry = made->kernel->entry;
    self->global = opts->global;
    self->call = (ga_call){.kernel = made->kernel, .queue = opts->queue};
    GA_TRY(check_call(&self->call, opts, args));

    for (int i = 0; i < made->entry->parameters.count; i++) {
        ga_operand *operand = &made->operands[i];
        *operand = *self->call.operands[i];
        if (operand->kind == GA_OPERAND_HOST && operand->dtype == GA_AUTO)
            operand->dtype =
                (int32_t)ga_parameter_dtype(&made->entry->parameters.v[i], &self->call.generics);
    }
    const ga_device *device = ga_queue_device(self->call.queue);
    snprintf(made->device, sizeof made->device, "%s", device->name);
    snprintf(made->driver, sizeof made->driver, "%s %s", device->platform_name,
             device->driver_version);
    return GA_OK;
}
