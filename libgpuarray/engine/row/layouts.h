/* The layouts that a row program can use, and what each costs a GPU's work-item. */
#pragma once

#include "engine/row/program.h"

ga_row_layout ga_per_row_layout(void);

/* Of an FFT's operand, for a first pass of this radix or else of its usual one; and of its result.
 */
ga_row_layout ga_fft_input_layout(const ga_row_program *program, const ga_core *fft, int radix);
ga_row_layout ga_fft_output_layout(const ga_row_program *program, const ga_core *fft,
                                   const ga_row_layout *input);

/* Whether a GPU's work-item holds elements of two lines. It then has no value for its row. */
bool ga_layout_has_twins(const ga_row_program *program, const ga_row_layout *layout);

/* The layout itself, or else one for the same axis in which each work-item keeps to one row. */
ga_row_layout ga_layout_by_rows(const ga_row_program *program, const ga_row_layout *layout);

/* For work along these axes that has no core's result to follow. `stream` may be GA_NONE. */
ga_row_layout ga_default_layout(const ga_row_program *program, ga_stage_axes domain, int stream);

/* The layout in which a shuffle's source already is the shuffle's result, if there is one. */
bool ga_shuffled_layout(const ga_row_program *program, const ga_core *shuffle,
                        const ga_row_layout *source, ga_row_layout *shuffled);

/* A flat layout for the same elements, if this one would access the stream in pieces too small. */
bool ga_coalescing_layout(const ga_row_program *program, const ga_row_layout *layout, int stream,
                          ga_row_layout *flat);

/* A stacked layout for the same elements, if a value is a polyphase filter's: a serial reduction of
 * an array in which the next row is the next term. A work-item then loads each element once for
 * several rows. */
bool ga_stacked_layout(const ga_row_program *program, const ga_row_layout *layout, int value,
                       ga_row_layout *stacked);

static inline bool ga_layouts_equal(const ga_row_layout *a, const ga_row_layout *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* On a GPU: the work-items that share a line, the lines of a tile, and the runs that a work-item
 * holds. A tile is a plane, or else all of a group's rows. */
int ga_layout_items(const ga_row_program *program, const ga_row_layout *layout);
int ga_layout_lines(const ga_row_program *program, const ga_row_layout *layout);
int ga_layout_slots(const ga_row_program *program, const ga_row_layout *layout);
