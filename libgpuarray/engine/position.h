/* Where in an array each place of a stage is: a C-order position in a view's shape, or an offset in
 * its source. Views are fused by carrying positions through them, down to the buffers. */
#pragma once

#include "base/arena.h"
#include "engine/stage.h"

/* Affine in the stage's axes where it can be; else a value that the kernel computes. */
typedef struct ga_position {
    int64_t offset, strides[GA_MAX_AXES];
    int computed; /* an i64 value that is added to the offset, in place of strides; or GA_NONE */
    struct ga_position *previous;
} ga_position;

/* All the positions of a stage, which follow it when an axis is split. */
typedef struct ga_positions {
    ga_stage *stage;
    ga_arena arena;
    ga_position *last;
} ga_positions;

/* Position 0. These functions return NULL if memory runs out. */
ga_position *ga_position_new(ga_positions *all);

/* The offsets that `layout` gives to the positions `at`. Stage axes are split if that keeps the
 * result affine. If nothing does, it is computed with divisions; or, if `affine_only`, it is marked
 * as computed and is of no other use. */
ga_position *ga_position_through(ga_positions *all, const ga_position *at, const ga_layout *layout,
                                 bool affine_only);

bool ga_position_equal(const ga_position *a, const ga_position *b);

/* The position as an i64 value of the stage. */
int ga_position_value(ga_stage *stage, const ga_position *at);

/* A stream that walks the position's strides from its offset. */
ga_stream ga_position_stream(const ga_position *at, ga_memory memory, ga_dtype dtype);
