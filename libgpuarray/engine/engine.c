/* The plan cache, in front of the planner. A plan stays only while the dispatcher's cache has all
 * its programs, and its hits count as theirs, so that cache's capacity and counters cover both. */
#include "engine/engine.h"

#include "base/error.h"
#include "engine/guard.h"
#include "engine/hardware.h"
#include "engine/planner.h"
#include "engine/slot.h"
#include "engine/verify.h"

enum {
    CACHED_PLANS = 256,
    CACHED_PLAN_BYTES = 64 << 20,

    /* NVIDIA's driver reports 48 KiB of local memory, but its recent devices take a static array of
     * far more. Where they do not, the build fails and the plan is made again. */
    NVIDIA_LOCAL_BYTES = 176 << 10,
};

static void retain_plan(void *plan)
{
    ga_plan_retain(plan);
}

static void release_plan(void *plan)
{
    ga_plan_release(plan);
}

static size_t weigh_plan(const void *plan)
{
    return ga_plan_bytes(plan);
}

static void *create_cache(ga_context *context)
{
    static const ga_cache_values plans = {
        .retain = retain_plan,
        .release = release_plan,
        .bytes = weigh_plan,
        .max_bytes = CACHED_PLAN_BYTES,
    };
    (void)context;
    return ga_cache_new(CACHED_PLANS, &plans);
}

static bool has_evicted_program(const void *value)
{
    const ga_plan *plan = value;
    for (int k = 0; k < plan->step_count; k++)
        if (plan->steps[k].program && !ga_program_is_cached(plan->steps[k].program))
            return true;
    return false;
}

static void drop_stale_plans(void *cache)
{
    ga_cache_drop_if(cache, has_evicted_program);
}

static ga_status bind(ga_bindings *bindings, const ga_queue *queue, const ga_job *job)
{
    const ga_traits *traits = ga_queue_traits(queue);
    const uint64_t device[] = {(uintptr_t)ga_queue_device(queue), traits->style,
                               traits->groups_wait, traits->tuning};
    return ga_bind(bindings, job, device, sizeof device);
}

ga_traits ga_engine_traits(const ga_queue *queue)
{
    ga_traits traits = *ga_queue_traits(queue);
    if (traits.is_nvidia)
        traits.local_bytes = NVIDIA_LOCAL_BYTES;
    return traits;
}

/* A driver may refuse to build a kernel for the size of its group, and no code says so. But code of
 * the user's is more likely to hold a mistake, so it gets only one more try. */
static int group_after_failed_build(const ga_kernel_key *kernel)
{
    if (kernel->has_user_code)
        return kernel->group > GA_WARP ? GA_WARP : 0;
    return kernel->group / 2;
}

/* The largest group that the kernel at which the plan's build stopped might take, or 0. */
static int smaller_group(const ga_plan *plan, ga_status failure)
{
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (!step->program && !(step->library && step->library->baked))
            return step->kernel && failure == GA_ERR_BUILD ? group_after_failed_build(step->kernel)
                                                           : 0;
        if (step->program && ga_step_max_group(step) < step->kernel->group)
            return ga_step_max_group(step);
    }
    return 0;
}

/* False if asking less of the device would not mend the plan's failure. */
static bool ask_less(ga_traits *traits, const ga_traits *reported, const ga_plan *plan,
                     ga_status failure)
{
    if (failure == GA_ERR_BUILD && plan->local_bytes > reported->local_bytes &&
        traits->local_bytes > reported->local_bytes) {
        traits->local_bytes = reported->local_bytes;
        return true;
    }
    const int group = smaller_group(plan, failure);
    if (group < 1 || group >= traits->max_group_size)
        return false;
    traits->max_group_size = group;
    return true;
}

/* What a kernel may take of local memory and of work-items is known only once it is built. */
static ga_status make_built_plan(ga_queue *queue, const ga_job *job, const ga_bindings *bindings,
                                 ga_plan **plan)
{
    ga_traits traits = ga_engine_traits(queue);
    for (;;) {
        GA_TRY(ga_make_plan(&traits, job, bindings, plan));
        const bool was_muted = ga_mute_failures(true);
        const ga_status status = ga_plan_build(*plan, queue);
        ga_mute_failures(was_muted);
        if (status == GA_OK)
            return GA_OK;
        if (!ask_less(&traits, ga_queue_traits(queue), *plan, status))
            return ga_fail(status, "%s", ga_muted_cause());
        ga_plan_release(*plan);
    }
}

/* Each transform in the library's own kernels has a table, and nothing else has. */
static ga_status guard_ffts(ga_queue *queue, const ga_plan *plan)
{
    for (int k = 0; k < plan->table_count; k++)
        GA_TRY(ga_guard_fft(queue, plan->tables[k].spec.dtype));
    return GA_OK;
}

/* The caller releases `*plan`, after a failure too. */
static ga_status find_plan(ga_queue *queue, const ga_job *job, const ga_bindings *bindings,
                           ga_plan **plan)
{
    static const ga_slot_type slot = {
        .create = create_cache,
        .trim = ga_clear_cache_slot,
        .destroy = ga_free_cache_slot,
        .after_eviction = drop_stale_plans,
    };
    ga_context *context = ga_context_of(queue);
    ga_cache *cache = ga_context_slot(context, GA_SLOT_PLANS, &slot);
    if (!cache)
        return GA_ERR_MEMORY;

    *plan = ga_cache_find(cache, bindings->key.bytes, bindings->key.length);
    if (*plan) {
        for (int k = 0; k < (*plan)->step_count; k++)
            if ((*plan)->steps[k].program)
                ga_program_note_hit(context, (*plan)->steps[k].program);
        return GA_OK;
    }
    GA_TRY(make_built_plan(queue, job, bindings, plan));
    GA_TRY(guard_ffts(queue, *plan));
    ga_cache_insert(cache, bindings->key.bytes, bindings->key.length, *plan);
    if (has_evicted_program(*plan)) /* asked only now, so that no eviction falls in between */
        drop_stale_plans(cache);
    return GA_OK;
}

static ga_status submit(ga_queue *queue, const ga_job *job, bool run)
{
    ga_bindings bindings;
    ga_plan *plan = NULL;
    ga_status status = bind(&bindings, queue, job);
    if (status == GA_OK)
        status = find_plan(queue, job, &bindings, &plan);
    if (status == GA_OK && run)
        status = ga_plan_run(plan, queue, &bindings);
    ga_plan_release(plan);
    ga_bindings_free(&bindings);
    return status;
}

static ga_status run_job(ga_queue *queue, const ga_job *job)
{
    return submit(queue, job, true);
}

ga_status ga_engine_run(ga_queue *queue, const ga_job *job)
{
    return ga_queue_verifies(queue) ? ga_verify(queue, job, run_job) : run_job(queue, job);
}

ga_status ga_engine_prepare(ga_queue *queue, const ga_job *job)
{
    return submit(queue, job, false);
}

ga_status ga_engine_describe(ga_queue *queue, const ga_job *job, ga_text *text)
{
    const ga_traits traits = ga_engine_traits(queue);
    ga_bindings bindings;
    ga_plan *plan = NULL;
    ga_status status = bind(&bindings, queue, job);
    if (status == GA_OK)
        status = ga_make_plan(&traits, job, &bindings, &plan);
    if (status == GA_OK) {
        ga_plan_describe(plan, text);
        status = text->status;
    }
    ga_plan_release(plan);
    ga_bindings_free(&bindings);
    return status;
}
