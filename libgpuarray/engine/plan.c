#include "engine/plan.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"

ga_plan *ga_plan_new(void)
{
    ga_plan *plan = ga_allocate(1, sizeof *plan);
    if (plan)
        atomic_init(&plan->references, 1);
    return plan;
}

void ga_plan_retain(ga_plan *plan)
{
    atomic_fetch_add(&plan->references, 1);
}

void ga_plan_release(ga_plan *plan)
{
    if (!plan || atomic_fetch_sub(&plan->references, 1) > 1)
        return;
    for (int k = 0; k < plan->step_count; k++) {
        ga_step *step = &plan->steps[k];
        if (step->program)
            ga_program_release(step->program);
        ga_clfft_free(step->clfft);
        free(step->form);
        free(step->arguments);
        free(step->patches);
    }
    for (int k = 0; k < plan->table_count; k++)
        if (plan->tables[k].buffer)
            ga_buffer_release(plan->tables[k].buffer);
    free(plan->steps);
    free(plan->temporaries);
    free(plan->tables);
    free(plan);
}

size_t ga_plan_bytes(const ga_plan *plan)
{
    size_t bytes = sizeof *plan + (size_t)plan->temporary_count * sizeof *plan->temporaries +
                   (size_t)plan->table_count * sizeof *plan->tables;
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        bytes +=
            sizeof *step + step->argument_bytes + (size_t)step->patch_count * sizeof *step->patches;
        if (step->form) /* it was made with room for each expression to have every instruction */
            bytes += ga_form_size(GA_EXPRESSION_COUNT * step->form->instruction_count);
    }
    return bytes;
}

ga_step *ga_plan_add_step(ga_plan *plan)
{
    ga_step *steps = ga_grow(plan->steps, plan->step_count, sizeof *steps);
    if (!steps)
        return NULL;
    plan->steps = steps;
    return memset(&steps[plan->step_count++], 0, sizeof *steps);
}

ga_status ga_plan_add_temporary(ga_plan *plan, int64_t count, int64_t size, ga_memory *memory)
{
    int64_t *sizes = ga_grow(plan->temporaries, plan->temporary_count, sizeof *sizes);
    if (!sizes)
        return GA_ERR_MEMORY;
    plan->temporaries = sizes;
    if (__builtin_mul_overflow(count, size, &sizes[plan->temporary_count]))
        return ga_fail(GA_ERR_MEMORY, "a temporary of %" PRId64 " elements is too large", count);
    *memory = (ga_memory){GA_MEMORY_TEMPORARY, plan->temporary_count++};
    return GA_OK;
}

ga_status ga_plan_add_table(ga_plan *plan, const ga_fft_table *spec, ga_memory *memory)
{
    ga_plan_table *tables = ga_grow(plan->tables, plan->table_count, sizeof *tables);
    if (!tables)
        return GA_ERR_MEMORY;
    plan->tables = tables;
    tables[plan->table_count] = (ga_plan_table){.spec = *spec};
    *memory = (ga_memory){GA_MEMORY_TABLE, plan->table_count++};
    return GA_OK;
}

typedef struct life {
    int last_step;  /* of the temporary with this index */
    int shared;     /* where it went, plus 1 */
    int busy_until; /* of the shared temporary with this index */
    int64_t bytes;  /* likewise */
} life;

/* The free one that is nearest in size, or a new one. */
static int find_room(const life *lives, int count, int step, int64_t bytes)
{
    int best = count;
    for (int k = 0; k < count; k++)
        if (lives[k].busy_until < step &&
            (best == count ||
             ga_magnitude(lives[k].bytes - bytes) < ga_magnitude(lives[best].bytes - bytes)))
            best = k;
    return best;
}

ga_status ga_plan_share_temporaries(ga_plan *plan)
{
    life *lives = ga_allocate((size_t)plan->temporary_count, sizeof *lives);
    if (!lives)
        return GA_ERR_MEMORY;
    for (int at = 0; at < plan->step_count; at++)
        for (int k = 0; k < plan->steps[at].stream_count; k++)
            if (plan->steps[at].memories[k].kind == GA_MEMORY_TEMPORARY)
                lives[plan->steps[at].memories[k].index].last_step = at;

    int count = 0;
    for (int at = 0; at < plan->step_count; at++) {
        for (int k = 0; k < plan->steps[at].stream_count; k++) {
            ga_memory *memory = &plan->steps[at].memories[k];
            if (memory->kind != GA_MEMORY_TEMPORARY)
                continue;
            life *own = &lives[memory->index];
            if (!own->shared) {
                const int64_t bytes = plan->temporaries[memory->index];
                const int room = find_room(lives, count, at, bytes);
                count += room == count;
                own->shared = room + 1;
                lives[room].busy_until = own->last_step;
                lives[room].bytes = ga_larger(lives[room].bytes, bytes);
            }
            memory->index = own->shared - 1;
        }
    }

    plan->temporary_count = count;
    for (int k = 0; k < count; k++)
        plan->temporaries[k] = lives[k].bytes;
    free(lives);
    return GA_OK;
}

static void describe_memory(ga_text *text, ga_memory memory)
{
    if (memory.kind == GA_MEMORY_TEMPORARY)
        ga_text_format(text, " t%d", memory.index);
    else if (memory.kind == GA_MEMORY_BOUND && memory.index == 0)
        ga_text_add(text, " out");
    else if (memory.kind == GA_MEMORY_BOUND)
        ga_text_format(text, " in%d", memory.index - 1);
}

void ga_plan_describe(const ga_plan *plan, ga_text *text)
{
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        ga_text_format(text, "%s:", step->description);
        if (step->form && ga_form_reads_output(step->form))
            describe_memory(text, step->memories[0]);
        for (int k = 1; k < step->stream_count; k++)
            describe_memory(text, step->memories[k]);
        ga_text_add(text, " ->");
        describe_memory(text, step->memories[0]);
        if (step->memories[0].kind == GA_MEMORY_TEMPORARY)
            ga_text_format(text, " (%" PRId64 " bytes)",
                           plan->temporaries[step->memories[0].index]);
        const char *work = strchr(step->name, ':');
        if (step->form && work)
            ga_text_format(text, " [%s]", work + 2);
        ga_text_add(text, "\n");
    }
}
