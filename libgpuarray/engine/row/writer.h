/* What the files that write a row kernel share. */
#pragma once

#include "engine/row/chain.h"

typedef struct writer {
    ga_kernel_builder builder;
    const ga_chain *chain;
    bool on_gpu;
    ga_text body;

    /* The templates' instances are numbered on from one part to the next. */
    int layout_count, transform_count, first_statement;

    /* The part that is being written. */
    const ga_row_program *program;
    const ga_stage *stage;
    int first_elements[GA_MAX_STATEMENTS]; /* the parameters of their layouts, once they have one */
    bool has_unfenced_reads; /* of memory that the kernel writes, since the last barrier */

    /* Its latest instances. */
    const ga_row_layout *layout; /* or NULL */
    bool strided;
    int transform, pitch; /* or GA_NONE */
} writer;

static inline void define(writer *w, const char *name, int64_t value)
{
    ga_builder_define(&w->builder, name, value);
}

/* Gives each transform a stream for its table. */
ga_status ga_add_fft_tables(ga_plan *plan, ga_row_program *program);

/* What the transforms of all the parts share. */
void ga_write_butterflies(writer *w);
void ga_write_fft(writer *w, const ga_statement *statement);

/* As in "real fft, mean, real fft of 64 rows of 128 pairs, radices 16 x 8". */
void ga_describe_rows(const ga_row_program *program, ga_text *text);
