/* Building a plan on a device, and enqueueing it. */
#include "base/error.h"
#include "base/memory.h"
#include "engine/hardware.h"
#include "engine/plan.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/profiling.h"

static ga_status bake_clfft(ga_plan *plan, ga_step *step, ga_queue *queue)
{
    int64_t scratch_bytes;
    GA_TRY(ga_check_may_compile(queue, "clFFT's kernels", "use the native engine"));
    GA_TRY(ga_clfft_bake(queue, &step->library->rows, &step->library->baked, &scratch_bytes));
    return ga_plan_add_temporary(plan, scratch_bytes, 1, NULL,
                                 &step->memories[step->stream_count++]);
}

static ga_status build_kernel(ga_step *step, ga_queue *queue)
{
    GA_TRY(ga_kernel_key_build(queue, step->kernel, &step->program));
    const int most = ga_step_max_group(step);
    if (step->kernel->group <= most)
        return GA_OK;
    return ga_fail(GA_ERR_LAUNCH,
                   "kernel %s needs groups of %d work-items, and the driver allows %d",
                   step->kernel->entry, step->kernel->group, most);
}

ga_status ga_plan_build(ga_plan *plan, ga_queue *queue)
{
    for (ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        GA_TRY(step->kernel ? build_kernel(step, queue) : bake_clfft(plan, step, queue));
    for (ga_plan_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        GA_TRY(ga_fft_table_get(queue, &table->spec, &table->buffer));
    return GA_OK;
}

typedef struct run {
    const ga_plan *plan;
    ga_queue *queue;
    const ga_bindings *bindings;
    ga_buffer **temporaries, *faults, *signals;
} run;

static ga_buffer *buffer_of(const run *running, ga_memory memory)
{
    switch (memory.kind) {
    case GA_MEMORY_BOUND:
        return ga_bound_buffer_at(running->bindings, memory.index)->buffer;
    case GA_MEMORY_TEMPORARY:
        return running->temporaries[memory.index];
    case GA_MEMORY_TABLE:
        return running->plan->tables[memory.index].buffer;
    case GA_MEMORY_SIGNALS:
        return running->signals;
    default:
        return running->faults;
    }
}

static ga_status launch_clfft(const run *running, const ga_step *step)
{
    cl_event opening = ga_queue_open_span(running->queue);
    const ga_status status = ga_clfft_enqueue(
        running->queue, step->library->baked, buffer_of(running, step->memories[0]),
        buffer_of(running, step->memories[1]), buffer_of(running, step->memories[2]));
    ga_queue_close_span(running->queue, opening, (ga_label){step->parts->description, step->bytes});
    return status;
}

static ga_status launch(const run *running, const ga_step *step)
{
    if (step->library)
        return launch_clfft(running, step);

    /* The streams' starts come first. */
    int64_t block[GA_MAX_ARGUMENT_BYTES / sizeof(int64_t)];
    memcpy(block, step->arguments, step->argument_bytes);
    for (const ga_number_patch *patch = step->patches; patch < step->patches + step->patch_count;
         patch++)
        memcpy((char *)block + patch->offset, ga_bound_number_at(running->bindings, patch->slot),
               (size_t)patch->bytes);

    ga_argument arguments[1 + GA_MAX_STREAMS];
    arguments[0] = (ga_argument){GA_ARGUMENT_VALUE, .value = block, .size = step->argument_bytes};
    int count = 1;
    for (int k = 0; k < step->stream_count; k++) {
        const ga_memory memory = step->memories[k];
        if (memory.kind == GA_MEMORY_NONE)
            continue;
        if (memory.kind == GA_MEMORY_BOUND)
            block[k] += ga_bound_buffer_at(running->bindings, memory.index)->base;
        const bool written = step->written & GA_BIT(k) || memory.kind == GA_MEMORY_FAULT;
        arguments[count++] = (ga_argument){written ? GA_ARGUMENT_WRITE : GA_ARGUMENT_READ,
                                           .buffer = buffer_of(running, memory)};
    }

    const size_t group = (size_t)step->kernel->group;
    const ga_grid grid = {1, {(size_t)step->groups * group}, {group}};
    const ga_label label = {step->name, step->bytes};
    return ga_dispatch(running->queue, step->program, &grid, arguments, count, &label);
}

ga_status ga_plan_run(const ga_plan *plan, ga_queue *queue, const ga_bindings *bindings)
{
    ga_buffer *faults = NULL, *signals = NULL;
    if ((plan->checks_indices && !(faults = ga_queue_fault_buffer(queue))) ||
        (plan->has_signals && !(signals = ga_queue_signals(queue))))
        return ga_last_status();

    enum { FEW = 16 };
    ga_buffer *few[FEW];
    const run running = {
        plan,
        queue,
        bindings,
        plan->temporary_count <= FEW
            ? few
            : ga_allocate((size_t)plan->temporary_count, sizeof(ga_buffer *)),
        faults,
        signals,
    };
    if (!running.temporaries)
        return GA_ERR_MEMORY;

    int held = 0;
    while (held < plan->temporary_count &&
           (running.temporaries[held] = ga_buffer_new(queue, plan->temporaries[held].bytes)))
        held++;
    ga_status status = held == plan->temporary_count ? GA_OK : ga_last_status();
    for (int k = 0; k < plan->step_count && status == GA_OK; k++)
        status = launch(&running, &plan->steps[k]);

    while (held > 0)
        ga_buffer_release(running.temporaries[--held]);
    if (running.temporaries != few)
        free((void *)running.temporaries);
    return status;
}
