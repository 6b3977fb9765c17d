/* Where in an array each place of a stage is: a C-order position in a view's shape, or an offset in
 * its source. Views are fused by carrying positions through them, down to the buffers. */
#pragma once

#include "base/arena.h"
#include "engine/stage/stage.h"

enum { GA_MAX_TERMS = 4 };

/* A part of a position that the kernel computes: `stride` times an i64 value. */
typedef struct ga_term {
    int value;
    int guide; /* an iota that the value roughly follows, as a roll's does; or GA_NONE */
    int64_t stride;
    int64_t extent;   /* the value is from 0 up to this; 0 if nothing is known of it */
    int64_t rotation; /* if above 0, the value is (guide + rotation) % extent */
} ga_term;

/* Affine in the stage's axes, plus a term for each coordinate that is not. */
typedef struct ga_position {
    int64_t offset, strides[GA_MAX_AXES];
    int term_count;
    ga_term terms[GA_MAX_TERMS];
    struct ga_position *previous;
} ga_position;

/* All the positions of a stage, which follow it when an axis is split. Once memory has run out,
 * the functions below give positions that mean nothing. */
typedef struct ga_positions {
    ga_stage *stage;
    ga_arena arena;
    ga_status status;
    ga_position *last, spare;
} ga_positions;

/* Position 0, and position `at` times `factor`. */
ga_position *ga_position_new(ga_positions *all);
ga_position *ga_position_scaled(ga_positions *all, const ga_position *at, int64_t factor);

/* The offsets that `layout` gives to the positions `at`. Stage axes are split if that keeps the
 * result affine. If nothing does, it is computed with divisions. */
ga_position *ga_position_through(ga_positions *all, const ga_position *at, const ga_layout *layout);

/* The coordinate on one axis of the positions `at` in an array of this shape. */
ga_position *ga_position_along(ga_positions *all, const ga_position *at, int rank,
                               const int64_t *shape, int axis);

void ga_position_add_term(ga_stage *stage, ga_position *at, ga_term term);

bool ga_position_equal(const ga_position *a, const ga_position *b);

/* The axes along which the position may change. */
ga_stage_axes ga_position_axes(const ga_stage *stage, const ga_position *at);

/* The one axis that a position with no terms moves along, or else GA_NONE. */
int ga_position_only_axis(const ga_stage *stage, const ga_position *at);

/* Bounds on the position. False if there are none. */
bool ga_position_range(const ga_stage *stage, const ga_position *at, int64_t *low, int64_t *high);

/* The position as an i64 value of the stage. */
int ga_position_value(ga_stage *stage, const ga_position *at);

/* An iota with the position's strides, from 0; GA_NONE if it has none, or has terms. */
int ga_position_guide(ga_stage *stage, const ga_position *at);

/* The value that lies at these offsets. `array` has all of a stream but its place. */
int ga_position_read(ga_stage *stage, const ga_position *at, ga_stream array);
