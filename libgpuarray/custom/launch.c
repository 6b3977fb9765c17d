/* A launch: match, check, find the program, and only then enqueue anything. */
#include "array/operand.h"
#include "base/options.h"
#include "custom/arguments.h"
#include "custom/match.h"
#include "dispatch/range.h"
#include "runtime/command.h"

GA_ASSERT_ENDS_WITH(ga_launch_opts, released);

/* Leaves the call's queue NULL if there is no array among the defaults, or among the others. */
static ga_status find_shared_queue(ga_call *call, bool of_defaults)
{
    const ga_kernel *k = call->kernel;
    for (int i = 0; i < k->entry->parameters.count; i++) {
        const ga_array *array = ga_array_in(call->operands[i]);
        if (!array || (call->operands[i] == &k->defaults[i]) != of_defaults)
            continue;
        if (call->queue && call->queue != array->queue)
            return ga_fail(GA_ERR_QUEUE,
                           "the arrays of %s are on different queues: set `queue` in the options",
                           k->entry->name);
        call->queue = array->queue;
    }
    return GA_OK;
}

static ga_status settle_queue(ga_call *call)
{
    if (!call->queue)
        GA_TRY(find_shared_queue(call, false));
    if (!call->queue)
        GA_TRY(find_shared_queue(call, true));
    if (!call->queue)
        return ga_fail(GA_ERR_QUEUE, "no argument of %s is an array: set `queue` in the options",
                       call->kernel->entry->name);
    return GA_OK;
}

static void take_back(ga_event **event)
{
    if (event) {
        ga_event_free(*event);
        *event = NULL;
    }
}

static ga_status enqueue(const ga_call *call, ga_program *program, const ga_grid *grid,
                         const ga_launch_opts *opts)
{
    const ga_command_events events = {opts->after, opts->done, opts->released};
    const bool has_events = events.after.n || events.ended || events.released;
    ga_passed passed;
    ga_status status = ga_call_pass(call, opts->after, &passed);
    if (status == GA_OK)
        status = ga_dispatch_with(call->queue, program, grid, passed.arguments, passed.count,
                                  has_events ? &events : NULL);
    if (status == GA_OK)
        status = ga_call_copy_back(call, &passed);
    ga_passed_release(&passed);
    if (status != GA_OK) {
        take_back(opts->done);
        take_back(opts->released);
    }
    return status;
}

ga_status ga_launch(ga_kernel *k, const ga_launch_opts *opts, ga_args args)
{
    GA_ENTER();
    ga_launch_opts full;
    GA_TRY(ga_options_read(&full, sizeof full, opts));
    if (full.done)
        *full.done = NULL;
    if (full.released)
        *full.released = NULL;
    if (!k)
        return ga_fail_null_argument("k");
    GA_TRY(ga_refuse_forked_child());

    /* The arguments come first: where one is NULL, a range that was taken from it is wrong too. */
    ga_call call = {.kernel = k, .queue = full.queue};
    ga_grid grid;
    int64_t local_bytes;
    GA_TRY(ga_match_all(call.operands, k, args, &full.named));
    GA_TRY(ga_grid_from_ranges(&grid, full.global, full.local));
    GA_TRY(settle_queue(&call));
    GA_TRY(ga_generics_infer(&call.generics, &k->signatures, k->module, k->entry, call.operands));
    GA_TRY(ga_call_check(&call, &local_bytes));

    ga_program *program;
    GA_TRY(ga_module_program(k->module, k->entry, &call.generics, call.queue, &program));
    ga_status status = ga_grid_fit(&grid, call.queue, program, local_bytes);
    if (status == GA_OK)
        status = enqueue(&call, program, &grid, &full);
    ga_program_release(program);
    return status;
}
