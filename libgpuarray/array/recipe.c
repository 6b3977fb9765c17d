#include <gpuarray/recipe.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/text.h"
#include "engine/engine.h"

/* The job that ga_copy(out, recipe) would run. */
typedef struct rehearsal {
    ga_queue *queue;
    ga_view out, value;
} rehearsal;

static ga_status rehearse(rehearsal *copy, const ga_array *out, const ga_array *recipe)
{
    GA_TRY(ga_handle_check(recipe, "recipe"));
    if (out == GA_LAZY)
        return ga_fail(GA_ERR_ARGUMENT, "out must be an array or GA_NEW, not GA_LAZY");
    GA_TRY(ga_submit_queue(out, &recipe, 1, &copy->queue));
    copy->value = recipe->view;
    if (out == GA_NEW) {
        copy->out = (ga_view){.source = GA_SOURCE_BUFFER, .dtype = recipe->view.dtype};
        ga_layout_contiguous(&copy->out.layout, copy->value.layout.rank, copy->value.layout.shape);
        return GA_OK;
    }
    GA_TRY(ga_handle_check_writable(out, "out"));
    copy->out = out->view;
    return ga_submit_fit(&copy->value, &copy->out, GA_CASTING_ASSIGNMENT);
}

ga_status ga_prepare(const ga_array *out, const ga_array *recipe)
{
    GA_ENTER();
    rehearsal copy;
    GA_TRY(rehearse(&copy, out, recipe));
    if (ga_layout_size(&copy.out.layout) == 0)
        return GA_OK;
    return ga_engine_prepare(copy.queue, &(ga_job){.out = &copy.out, .value = &copy.value});
}

static ga_status describe(ga_text *text, const ga_array *out, const ga_array *recipe)
{
    rehearsal copy;
    GA_TRY(rehearse(&copy, out, recipe));
    if (ga_layout_size(&copy.out.layout) > 0)
        GA_TRY(ga_engine_describe(copy.queue, &(ga_job){.out = &copy.out, .value = &copy.value},
                                  text));
    return text->status;
}

int64_t ga_explain(char *buffer, size_t size, const ga_array *out, const ga_array *recipe)
{
    GA_ENTER();
    ga_text text = {0};
    return ga_text_copy_out(&text, describe(&text, out, recipe), buffer, size);
}
