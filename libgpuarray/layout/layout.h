/* Where an array's elements lie. Pure functions, which know nothing of buffers or devices. */
#pragma once

#include <gpuarray/error.h>

/* Element (i, j, ...) is at offset + i * strides[0] + j * strides[1] + ..., counted in elements.
 * Entries past `rank` mean nothing, and need not be initialised. */
typedef struct ga_layout {
    int rank;
    int64_t offset;
    int64_t shape[GA_MAX_RANK], strides[GA_MAX_RANK];
} ga_layout;

/* A set of axes. */
typedef uint32_t ga_axes;
#define GA_AXIS_BIT(axis) ((ga_axes)1 << (axis))

static inline ga_axes ga_every_axis(int rank)
{
    return (ga_axes)(((uint64_t)1 << rank) - 1);
}

/* C order from offset 0, for a shape that is known to be valid. */
void ga_layout_contiguous(ga_layout *layout, int rank, const int64_t *shape);

/* Adds a last axis, for which there must be room. */
static inline void ga_layout_append(ga_layout *layout, int64_t extent, int64_t stride)
{
    layout->shape[layout->rank] = extent;
    layout->strides[layout->rank++] = stride;
}

int64_t ga_layout_size(const ga_layout *layout);
bool ga_layout_is_contiguous(const ga_layout *layout);

/* The lowest and highest element that a non-empty layout reaches. */
void ga_layout_span(const ga_layout *layout, int64_t *low, int64_t *high);

/* Whether two layouts over one buffer, with elements of these sizes, may share a byte. False is
 * certain. It tells disjoint spans, side-by-side regions and interleaved views apart. */
bool ga_layouts_may_overlap(const ga_layout *a, int64_t a_bytes, const ga_layout *b,
                            int64_t b_bytes);

/* Whether two of a layout's elements may lie in one place. False is certain. */
bool ga_layout_may_repeat(const ga_layout *layout);

/* "(3, 4)", "(5,)" or "()", for messages: pass ga_shape_text(...).text. */
typedef struct ga_shape_string {
    char text[GA_MAX_RANK * 22 + 4];
} ga_shape_string;
ga_shape_string ga_shape_text(int rank, const int64_t *shape);

static inline ga_shape_string ga_layout_text(const ga_layout *layout)
{
    return ga_shape_text(layout->rank, layout->shape);
}
