/* A plan: the launches that a job takes, with their buffers named and not yet bound. */
#pragma once

#include "engine/binding.h"
#include "engine/codegen/kernel_key.h"
#include "engine/fft/table.h"
#include "engine/library/clfft.h"
#include "engine/stage/stage.h"

/* Where one of the job's numbers goes among a kernel's arguments. */
typedef struct ga_number_patch {
    int slot, offset, bytes;
} ga_number_patch;

enum { GA_MAX_PARTS = 3 };

/* What one stage does in a launch. Only a chain has several. */
typedef struct ga_step_part {
    char description[160];
    const char *why; /* its results are stored, unless they are final */
    int stream_end;  /* its streams follow those of the part before */
} ga_step_part;

typedef struct ga_step {
    /* It has one of these. The memories of clFFT's call are its output, its input and, once it is
     * built, its scratch. A sweep is there only during planning, until row/chain.c emits it. */
    ga_kernel_key *kernel;
    ga_clfft_call *library;
    struct ga_deferred_sweep *sweep;

    ga_program *program; /* once built */
    int64_t groups;

    /* The `arguments` of kernels/stage/stage.cl, before buffers' bases and numbers are put in. */
    void *arguments;
    size_t argument_bytes;
    int patch_count;
    ga_number_patch *patches;

    int stream_count;
    ga_memory memories[GA_MAX_STREAMS];
    int64_t temporary_bytes[GA_MAX_STREAMS]; /* of those, before they shared memory */
    ga_streams read, written;

    int part_count;
    ga_step_part parts[GA_MAX_PARTS];
    char name[256]; /* in a profile */
    int64_t bytes;  /* read and written */
} ga_step;

typedef struct ga_plan_table {
    ga_fft_table spec;
    ga_buffer *buffer; /* once built */
} ga_plan_table;

typedef struct ga_temporary {
    int64_t bytes;
    const char *why; /* an emitter needs it; NULL for a stored vertex, and once it is shared */
} ga_temporary;

typedef struct ga_plan {
    atomic_int references;
    int step_count, temporary_count, table_count;
    ga_step *steps;
    ga_temporary *temporaries;
    ga_plan_table *tables;
    int64_t local_bytes; /* the most that a kernel takes, of those that may hope for more */
    int output_slots;    /* of the bindings */
    bool checks_indices; /* and so needs the queue's fault buffer */
    bool has_signals;    /* likewise */
} ga_plan;

ga_plan *ga_plan_new(int output_slots);
void ga_plan_retain(ga_plan *plan);
void ga_plan_release(ga_plan *plan);

/* About how much host memory the plan holds. */
size_t ga_plan_bytes(const ga_plan *plan);

/* A zeroed step, whose pointers the plan will free; or NULL. */
ga_step *ga_plan_add_step(ga_plan *plan);
ga_status ga_plan_add_temporary(ga_plan *plan, int64_t count, int64_t size, const char *why,
                                ga_memory *memory);
ga_status ga_plan_add_table(ga_plan *plan, const ga_fft_table *spec, ga_memory *memory);

/* A temporary as a new stream, with `count` elements along the last axis for each of a stage's
 * lines. */
ga_status ga_plan_add_lines(ga_plan *plan, ga_stage *stage, ga_dtype dtype, int64_t count,
                            const char *why, int *stream);

/* Lets temporaries whose lives do not meet share one. */
ga_status ga_plan_share_temporaries(ga_plan *plan);

void ga_plan_describe(const ga_plan *plan, ga_text *text);

/* Gets the kernels, in the order of the steps, and then the tables. It stops at a kernel that does
 * not build, or whose group is larger than the driver allows it. */
ga_status ga_plan_build(ga_plan *plan, ga_queue *queue);

/* Enqueues a built plan. It has all its temporaries before it launches anything. */
ga_status ga_plan_run(const ga_plan *plan, ga_queue *queue, const ga_bindings *bindings);

/* The largest group of a step whose kernel is built. NVIDIA's driver reports 256 for a kernel that
 * declares no size, but a cap on registers is always low enough for the group. */
static inline int ga_step_max_group(const ga_step *step)
{
    return step->kernel->max_registers ? step->kernel->group : ga_program_max_group(step->program);
}
