/* IIR filters of second-order sections. They work in double wherever the device has it, as poles
 * near the unit circle need the digits.
 *
 * A filter's table has each section's GA_SECTION_COEFFICIENTS, and then the powers 1, 2, 4 and so
 * on of the matrix that takes its state from one sample to the next, by rows. Those are in a basis
 * where a section's state (s1, s2) is (s1, s2 - a1 / 2 * s1). A pair of poles is then a scaled
 * rotation, whose powers lose nothing to cancellation however close together the poles lie. */
#pragma once

#include "signal/filter.h"

typedef struct ga_sections {
    int64_t count;
    double coefficients[GA_MAX_SECTIONS][GA_SECTION_COEFFICIENTS];
} ga_sections;

typedef struct ga_section_table {
    ga_array *numbers;
    int sections, chunk_bits; /* as in a ga_iir_node */
} ga_section_table;

/* Checks and copies the user's array. */
ga_status ga_sections_read(ga_sections *sections, const double *sos, int count);

/* The table for lines of up to `longest` samples, in the caller's scope. */
ga_status ga_sections_upload(const ga_sections *sections, ga_queue *queue, int64_t longest,
                             ga_section_table *table);

/* A recipe of the state at rest for the lines of `x`. */
ga_array *ga_sections_at_rest(const ga_section_table *table, const ga_array *x, int axis);

/* A recipe of the filtered floats `x`, in their dtype, or else of the state after them. Both need
 * samples. */
ga_array *ga_sections_run(const ga_section_table *table, const ga_array *x, int axis,
                          const ga_array *state, bool gives_state);
