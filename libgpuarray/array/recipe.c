/* The calls that run several copies as one job, and those that look ahead at a job. */
#include <gpuarray/recipe.h>

#include <stdio.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/memory.h"
#include "engine/engine.h"

/* One copy whose arguments have been checked. */
typedef struct checked_copy {
    ga_view out, value;
} checked_copy;

/* The job of a list of copies, less those that are empty. */
typedef struct copy_job {
    ga_queue *queue; /* NULL if the list is empty */
    checked_copy *copies;
    ga_output outputs[GA_MAX_COPIES];
    ga_job job;
} copy_job;

static ga_status check_copy(checked_copy *copy, const ga_array *out, const ga_array *value,
                            ga_queue **queue)
{
    GA_TRY(ga_submit_queue(out, &value, 1, queue));
    copy->value = value->view;
    if (out == GA_NEW) {
        copy->out = (ga_view){.source = GA_SOURCE_BUFFER, .dtype = value->view.dtype};
        ga_layout_contiguous(&copy->out.layout, copy->value.layout.rank, copy->value.layout.shape);
        return GA_OK;
    }
    GA_TRY(ga_handle_check_writable(out, "out"));
    copy->out = out->view;
    return ga_submit_fit(&copy->value, &copy->out, GA_CASTING_ASSIGNMENT);
}

/* ---- One copy ---- */

static ga_status check_recipe(checked_copy *copy, const ga_array *out, const ga_array *recipe,
                              ga_queue **queue)
{
    GA_TRY(ga_handle_check(recipe, "recipe"));
    if (out == GA_LAZY)
        return ga_fail(GA_ERR_ARGUMENT, "out must be an array or GA_NEW, not GA_LAZY");
    return check_copy(copy, out, recipe, queue);
}

ga_status ga_prepare(const ga_array *out, const ga_array *recipe)
{
    GA_ENTER();
    checked_copy copy;
    ga_queue *queue;
    GA_TRY(check_recipe(&copy, out, recipe, &queue));
    if (ga_layout_size(&copy.out.layout) == 0)
        return GA_OK;
    return ga_engine_prepare(queue, GA_JOB(&copy.out, &copy.value));
}

int64_t ga_explain(char *buffer, size_t size, const ga_array *out, const ga_array *recipe)
{
    GA_ENTER();
    checked_copy copy;
    ga_queue *queue;
    ga_text text = {0};
    ga_status status = check_recipe(&copy, out, recipe, &queue);
    if (status == GA_OK && ga_layout_size(&copy.out.layout) > 0)
        status = ga_engine_describe(queue, GA_JOB(&copy.out, &copy.value), &text);
    return ga_text_copy_out(&text, status, buffer, size);
}

/* ---- Several ---- */

static ga_status add_copy(copy_job *all, ga_copies copies, int index)
{
    const ga_copy_pair *pair = &copies.v[index];
    char name[32];
    snprintf(name, sizeof name, "output %d", index);
    GA_TRY(ga_handle_check_writable(pair->out, name));
    snprintf(name, sizeof name, "value %d", index);
    GA_TRY(ga_handle_check(pair->value, name));
    if (pair->out->queue != copies.v[0].out->queue)
        return ga_fail(GA_ERR_QUEUE,
                       "outputs 0 and %d are on different queues: choose one with "
                       "ga_on_queue",
                       index);

    checked_copy *copy = &all->copies[index];
    const bool was_muted = ga_mute_failures(true);
    const ga_status status = check_copy(copy, pair->out, pair->value, &all->queue);
    ga_mute_failures(was_muted);
    if (status != GA_OK)
        return ga_fail(status, "copy %d: %s", index, ga_muted_cause());
    for (int earlier = 0; earlier < index; earlier++)
        if (ga_views_may_overlap(&all->copies[earlier].out, &copy->out))
            return ga_fail(GA_ERR_ARGUMENT, "outputs %d and %d overlap", earlier, index);
    if (ga_layout_size(&copy->out.layout) > 0)
        all->outputs[all->job.count++] = (ga_output){&copy->out, &copy->value};
    return GA_OK;
}

/* The caller frees `all->copies`, after a failure too. */
static ga_status make_job(copy_job *all, ga_copies copies)
{
    *all = (copy_job){.job.outputs = all->outputs};
    if (copies.n < 0 || (copies.n > 0 && !copies.v))
        return ga_fail(GA_ERR_ARGUMENT, "the list has %d copies%s", copies.n,
                       copies.v ? "" : " at NULL");
    if (copies.n > GA_MAX_COPIES)
        return ga_fail(GA_ERR_LIMIT, "%d copies are more than the limit of %d", copies.n,
                       GA_MAX_COPIES);
    all->copies = ga_allocate((size_t)copies.n, sizeof *all->copies);
    if (!all->copies)
        return GA_ERR_MEMORY;
    for (int k = 0; k < copies.n; k++)
        GA_TRY(add_copy(all, copies, k));
    return GA_OK;
}

static ga_status submit_many(ga_copies copies, ga_status (*submit)(ga_queue *, const ga_job *))
{
    copy_job all;
    ga_status status = make_job(&all, copies);
    if (status == GA_OK && all.job.count > 0)
        status = submit(all.queue, &all.job);
    free(all.copies);
    return status;
}

ga_status ga_copy_many(ga_copies copies)
{
    GA_ENTER();
    return submit_many(copies, ga_engine_run);
}

ga_status ga_prepare_many(ga_copies copies)
{
    GA_ENTER();
    return submit_many(copies, ga_engine_prepare);
}

int64_t ga_explain_many(char *buffer, size_t size, ga_copies copies)
{
    GA_ENTER();
    copy_job all;
    ga_text text = {0};
    ga_status status = make_job(&all, copies);
    if (status == GA_OK && all.job.count > 0)
        status = ga_engine_describe(all.queue, &all.job, &text);
    free(all.copies);
    return ga_text_copy_out(&text, status, buffer, size);
}
