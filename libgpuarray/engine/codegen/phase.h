/* Generating a phase: a function that computes a run of some of a stage's values from others, with
 * one line for each instruction between them. */
#pragma once

#include "engine/codegen/kernel_builder.h"

typedef struct ga_phase {
    const char *name;   /* of the function */
    const char *prefix; /* of its defines: _RUN, _AXIS, and the lists _INPUTS(X) and _OUTPUTS(X) */
    int run, axis;

    int input_count, output_count;
    int inputs[GA_MAX_PHASE_VALUES], outputs[GA_MAX_PHASE_VALUES];
    uint64_t per_row; /* the inputs that have one value for each row, not for each lane */

    /* On a CPU. */
    bool planar_inputs, planar_outputs; /* a complex run's real parts come before the others */
    bool adds;                          /* to what its outputs hold */
} ga_phase;

void ga_builder_phase(ga_kernel_builder *builder, const ga_phase *phase);

/* The same, and NAME_t is the dtype of its first output. */
void ga_builder_typed_phase(ga_kernel_builder *builder, const ga_phase *phase);

/* The typed phases `load` and `store`. The store computes the stage's stores from `inputs`, and
 * comes with their writers. */
void ga_builder_load(ga_kernel_builder *builder, ga_phase phase);
void ga_builder_store(ga_kernel_builder *builder, const int *inputs, int count, int run, int axis);

/* A typed phase that computes one element of a value. */
void ga_builder_named_load(ga_kernel_builder *builder, const char *name, const char *prefix,
                           int value);

/* Instantiates kernels/stage/write_*.cl for one of the stage's stores. */
void ga_builder_writer(ga_kernel_builder *builder, int store, int run, int axis);

/* A phase with one output and no inputs. */
static inline ga_phase ga_phase_of(int output, int run, int axis)
{
    return (ga_phase){.run = run, .axis = axis, .output_count = 1, .outputs = {output}};
}
