/* A launch: match, check, find the program, and only then enqueue anything. */
#include "base/integer.h"
#include "base/options.h"
#include "custom/arguments.h"
#include "custom/match.h"
#include "dispatch/range.h"
#include "runtime/queue/event.h"

static ga_status lay_out_grid(ga_grid *grid, const ga_kernel *k, const ga_launch_opts *opts)
{
    const ga_cover *cover = &k->cover;
    GA_TRY(ga_grid_from_ranges(grid, opts->global, opts->local));
    if (cover->rank == 0 || opts->local.n > 0)
        return GA_OK;
    if (grid->rank != cover->rank)
        return ga_fail(GA_ERR_LAUNCH, "%s was tuned for a global range of rank %d, not %d",
                       k->entry->name, cover->rank, grid->rank);

    int64_t global[3];
    for (int axis = 0; axis < cover->rank; axis++)
        if (__builtin_mul_overflow(ga_divide_up(opts->global.v[axis], cover->tile[axis]),
                                   ga_larger(cover->local[axis], 1), &global[axis]))
            global[axis] = INT64_MAX;
    return ga_grid_from_ranges(grid, (ga_ints){global, cover->rank},
                               (ga_ints){cover->local, cover->local[0] ? cover->rank : 0});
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
    return status;
}

/* It may give events even as it fails. */
static ga_status launch(const ga_kernel *k, const ga_launch_opts *opts, ga_args args)
{
    if (!k)
        return ga_fail_null_argument("k");
    GA_TRY(ga_refuse_forked_child());

    /* The arguments come first: where one is NULL, a range that was taken from it is wrong too. */
    ga_call call = {.kernel = k, .queue = opts->queue};
    ga_grid grid;
    int64_t local_bytes;
    GA_TRY(ga_match_all(call.operands, k, args, &opts->named));
    GA_TRY(lay_out_grid(&grid, k, opts));
    GA_TRY(ga_call_settle_queue(&call));
    GA_TRY(ga_generics_infer(&call.generics, &k->signatures, k->module, k->entry, call.operands));
    GA_TRY(ga_call_check(&call, &local_bytes));

    ga_program *program;
    const ga_variant variant = ga_kernel_variant(k, &call.generics);
    GA_TRY(ga_variant_program(&variant, k->entry, call.queue, &program));
    ga_status status = ga_grid_fit(&grid, call.queue, program, local_bytes);
    if (status == GA_OK)
        status = enqueue(&call, program, &grid, opts);
    ga_program_release(program);
    return status;
}

static void hand_over(ga_event **place, ga_event *event, ga_status status)
{
    if (status != GA_OK)
        ga_event_free(event);
    if (place)
        *place = status == GA_OK ? event : NULL;
}

ga_status ga_launch(ga_kernel *k, const ga_launch_opts *opts, ga_args args)
{
    GA_ENTER();
    ga_launch_opts given;
    GA_TRY(ga_options_read(&given, sizeof given, opts));

    /* The caller's places are filled last, as one may be an item of `after`. */
    ga_event *done = NULL, *released = NULL;
    ga_launch_opts own = given;
    own.done = given.done ? &done : NULL;
    own.released = given.released ? &released : NULL;
    const ga_status status = launch(k, &own, args);
    hand_over(given.done, done, status);
    hand_over(given.released, released, status);
    return status;
}
