/* Boxes of indices, and cutting them into pieces of a bounded size. */
#pragma once

#include "layout/layout.h"

/* On each axis, the indices from `start` up to `start + shape`. */
typedef struct ga_box {
    int rank;
    int64_t start[GA_MAX_RANK], shape[GA_MAX_RANK];
} ga_box;

/* All of an array of this shape. */
ga_box ga_box_of(int rank, const int64_t *shape);

int64_t ga_box_size(const ga_box *box);

/* The least box that holds both. Either may be empty. */
ga_box ga_box_around(const ga_box *a, const ga_box *b);

/* A box of a C-contiguous array that holds every element of a non-empty layout over that array. It
 * is the least one, unless a line of the layout runs on from one of the array's into the next. */
ga_box ga_box_reached(const ga_layout *layout, int rank, const int64_t *shape);

/* Keeps the elements in a box, which must lie inside the layout. */
void ga_layout_narrow_to(ga_layout *layout, const ga_box *box);

/* Cuts a box, in C order, into pieces of at most `limit` elements, which is 1 or more. A piece is a
 * run of the box's elements in that order. An empty box has none. */
int64_t ga_box_count_pieces(const ga_box *box, int64_t limit);
ga_box ga_box_piece(const ga_box *box, int64_t limit, int64_t index);
