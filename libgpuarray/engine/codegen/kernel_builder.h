/* Turns a stage, with the choices that its emitter has made, into one step of a plan.
 *
 * The source is written in order: defines, generated phases, and files of kernels/. A define holds
 * until the same name is defined again, so a file may be included several times as a template. */
#pragma once

#include "engine/emitter.h"

enum { GA_MAX_PARAMETERS = 64, GA_MAX_PHASE_VALUES = 64, GA_MAX_NAMED_OPS = 32 };

typedef enum ga_run_starts {
    GA_RUNS_EVENLY, /* at multiples of their length along the axis */
    GA_RUNS_PEELED, /* wherever the output is aligned */
    GA_RUNS_ANYWHERE,
} ga_run_starts;

typedef struct ga_kernel_stream {
    const ga_stage *stage;
    int index;                   /* there, or GA_NONE for the fault buffer */
    ga_stage_axes known_strides; /* on which the kernel is specialised, once its part has ended */
} ga_kernel_stream;

typedef struct ga_kernel_scalar {
    const ga_stage_scalar *scalar;
    int word, bytes;
} ga_kernel_scalar;

/* The kernel sees only the streams and scalars that it uses, numbered in the order of their use. */
typedef struct ga_kernel_builder {
    ga_planner *planner;
    const ga_stage *stage;
    const char *entry;
    ga_source_text definitions, body; /* users' operations, and all that follows them */

    int stream_count;
    ga_kernel_stream streams[GA_MAX_STREAMS];
    ga_streams read, written; /* by the kernel's indices */

    int scalar_count, scalar_words;
    ga_kernel_scalar scalars[GA_MAX_SCALARS];

    int part_count; /* that have ended */
    ga_step_part parts[GA_MAX_PARTS];
    int first_store; /* of this part, among the kernel's */

    int parameter_count;
    int64_t parameters[GA_MAX_PARAMETERS];

    int op_count;
    const ga_op *ops[GA_MAX_NAMED_OPS]; /* that its label names */

    ga_stage_axes specialised_axes;
    bool has_user_code, checks_indices, is_wide;

    /* The emitter may set these. */
    ga_dtypes dtypes;
    ga_run_starts runs_start;    /* in the next phase or writer */
    ga_stage_axes constant_axes; /* any stride along these is worth a kernel of its own */
    int max_registers;           /* on NVIDIA's devices, or 0 */
    bool repeats_load; /* another kernel must get the same bits, so no multiply and add may fuse */
} ga_kernel_builder;

/* Until ga_builder_finish, the stage must not change, and nothing fails. The stores' streams come
 * first. */
ga_status ga_builder_begin(ga_kernel_builder *builder, ga_planner *planner, const ga_stage *stage,
                           const char *entry);
ga_status ga_builder_finish(ga_kernel_builder *builder, int64_t groups, int group,
                            const char *description, ...) GA_PRINTF_(4, 5);

/* Ends a part of a chain, and goes on to the next stage, which has the same rank. Their streams and
 * scalars together must not be more than one stage may have. */
void ga_builder_next_part(ga_kernel_builder *builder, const char *description,
                          const ga_stage *stage);

/* Adds the queue's counters to a stage, and then includes kernels/stage/signals_gpu.cl for them. */
int ga_stage_add_signals(ga_stage *stage);
void ga_builder_signals(ga_kernel_builder *builder, int stream);

static inline bool ga_builder_is_for_gpu(const ga_kernel_builder *builder)
{
    return builder->planner->traits->style == GA_STYLE_GPU;
}

void ga_builder_define(ga_kernel_builder *builder, const char *name, int64_t value);
void ga_builder_define_dtype(ga_kernel_builder *builder, const char *name, ga_dtype dtype);
void ga_builder_include(ga_kernel_builder *builder, const char *file);

/* Includes whichever of two files is for the device's style. */
void ga_builder_include_styled(ga_kernel_builder *builder, const char *gpu_file,
                               const char *cpu_file);

/* Defines `name`(X) as X(0) X(1) and so on. */
void ga_builder_define_range(ga_kernel_builder *builder, const char *name, int count);

/* Defines `name`(X) as X(k) for each of the kernel's streams so far that lies in this memory. */
void ga_builder_define_streams(ga_kernel_builder *builder, const char *name, ga_memory memory);

/* Passes an integer at run time, which the kernel reads as EXTENT(name). Returns what the name is
 * defined as, which is above 0. */
int ga_builder_parameter(ga_kernel_builder *builder, const char *name, int64_t value);

/* The same for several, which are EXTENT(name + k). */
void ga_builder_parameters(ga_kernel_builder *builder, const char *name, const int64_t *values,
                           int count);

/* Defines `name` as the kernel's index of a stream that it reads or writes; -1 for GA_NONE. */
void ga_builder_reads(ga_kernel_builder *builder, const char *name, int stream);
void ga_builder_writes(ga_kernel_builder *builder, const char *name, int stream);

/* The defines for PREFETCH in kernels/stage/access_gpu.cl. A kernel gets none unless its device
 * takes them, `ahead` is above 0, and it has a stream that is not gathered. */
void ga_builder_prefetches(ga_kernel_builder *builder, int stream, int64_t ahead);

/* The kernel's index of a stream. */
int ga_builder_stream(ga_kernel_builder *builder, int stream);

/* Strides of 0 and 1 on these axes, as on those of runs, are worth a kernel of their own. */
void ga_builder_specialise_strides(ga_kernel_builder *builder, int first_axis, int last_axis);

/* The local memory that a kernel can count on, with no build failing for it. */
int64_t ga_sure_local_bytes(const ga_traits *traits);

/* The work-items of a GPU's group: a power of two, `wanted` if the device allows. */
int ga_group_size(const ga_traits *traits, int wanted);
