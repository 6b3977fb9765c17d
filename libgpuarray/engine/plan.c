#include "engine/plan.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"

ga_plan *ga_plan_new(int output_slots)
{
    ga_plan *plan = ga_allocate(1, sizeof *plan);
    if (!plan)
        return NULL;
    atomic_init(&plan->references, 1);
    plan->output_slots = output_slots;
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
        if (step->library)
            ga_clfft_free(step->library->baked);
        free(step->library);
        free(step->sweep);
        free(step->kernel);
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
        bytes += step->kernel ? step->kernel->size : 0;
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

ga_status ga_plan_add_temporary(ga_plan *plan, int64_t count, int64_t size, const char *why,
                                ga_memory *memory)
{
    ga_temporary *all = ga_grow(plan->temporaries, plan->temporary_count, sizeof *all);
    if (!all)
        return GA_ERR_MEMORY;
    plan->temporaries = all;
    all[plan->temporary_count].why = why;
    if (__builtin_mul_overflow(count, size, &all[plan->temporary_count].bytes))
        return ga_fail(GA_ERR_MEMORY, "a temporary of %" PRId64 " elements is too large", count);
    *memory = (ga_memory){GA_MEMORY_TEMPORARY, plan->temporary_count++};
    return GA_OK;
}

ga_status ga_plan_add_lines(ga_plan *plan, ga_stage *stage, ga_dtype dtype, int64_t count,
                            const char *why, int *stream)
{
    ga_memory memory;
    const int64_t elements = ga_stage_size(stage, GA_ROLE_KEPT) * count;
    GA_TRY(ga_plan_add_temporary(plan, elements, ga_dtype_bytes(dtype), why, &memory));
    *stream = ga_stage_add_stream(stage, memory, dtype);
    ga_stream *lines = &stage->streams[*stream];
    ga_stage_pack(stage, *stream, GA_ROLE_BIT(GA_ROLE_KEPT), GA_NONE, GA_NONE);
    for (int axis = 0; axis < stage->rank; axis++)
        lines->strides[axis] *= count;
    lines->strides[stage->rank - 1] = 1;
    lines->bytes = (double)elements * (double)ga_dtype_bytes(dtype);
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
            const int64_t bytes = plan->temporaries[memory->index].bytes;
            plan->steps[at].temporary_bytes[k] = bytes;
            if (!own->shared) {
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
        plan->temporaries[k] = (ga_temporary){.bytes = lives[k].bytes};
    free(lives);
    return GA_OK;
}

static void describe_memory(const ga_plan *plan, ga_memory memory, ga_text *text)
{
    if (memory.kind == GA_MEMORY_TEMPORARY)
        ga_text_format(text, " t%d", memory.index);
    else if (memory.kind == GA_MEMORY_BOUND && memory.index >= plan->output_slots)
        ga_text_format(text, " in%d", memory.index - plan->output_slots);
    else if (memory.kind == GA_MEMORY_BOUND)
        ga_text_format(text, plan->output_slots > 1 ? " out%d" : " out", memory.index);
}

static void describe_part(const ga_plan *plan, const ga_step *step, int index, ga_text *text)
{
    const ga_step_part *part = &step->parts[index];
    const int first = index > 0 ? part[-1].stream_end : 0;
    ga_text_format(text, "%s%s:", index > 0 ? "; in the same launch, " : "", part->description);
    for (int k = first; k < part->stream_end; k++)
        if (step->read & GA_BIT(k))
            describe_memory(plan, step->memories[k], text);
    ga_text_add(text, " ->");
    bool writes_temporary = false;
    for (int k = first; k < part->stream_end; k++)
        writes_temporary |=
            step->written & GA_BIT(k) && step->memories[k].kind == GA_MEMORY_TEMPORARY;
    for (int k = first; k < part->stream_end; k++) {
        const ga_memory memory = step->memories[k];
        if (!(step->written & GA_BIT(k)))
            continue;
        describe_memory(plan, memory, text);
        if (memory.kind == GA_MEMORY_TEMPORARY)
            ga_text_format(text, " (%" PRId64 " bytes: %s)", step->temporary_bytes[k], part->why);
        else if (memory.kind == GA_MEMORY_BOUND && part->why && !writes_temporary)
            ga_text_format(text, " (for now: %s)", part->why);
    }
}

static void describe_step(const ga_plan *plan, const ga_step *step, ga_text *text)
{
    for (int k = 0; k < step->part_count; k++)
        describe_part(plan, step, k, text);
    const char *work = strchr(step->name, ':');
    if (work)
        ga_text_format(text, " [%s]", work + 2);
    ga_text_add(text, "\n");
}

void ga_plan_describe(const ga_plan *plan, ga_text *text)
{
    for (int k = 0; k < plan->step_count; k++)
        describe_step(plan, &plan->steps[k], text);
}
