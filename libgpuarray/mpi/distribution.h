/* Which rank holds which elements. Pure functions, which know nothing of MPI or of devices. */
#pragma once

#include "layout/box.h"
#include "layout/layout.h"

enum { GA_GRID_SIDES = 2, GA_NO_AXIS = -1, GA_NO_ROOT = -1 };

/* The ranks form a grid, row by row, and each side of it divides one axis or none. Slabs are one
 * axis that both sides divide. Here, as in MPI, `rank` is a process; an array has `whole.rank`
 * axes.
 */
typedef struct ga_distribution {
    ga_box whole;
    int grid[GA_GRID_SIDES];
    int axes[GA_GRID_SIDES]; /* always GA_NO_AXIS for a side of one rank, to ease comparing */
    int root;                /* unless GA_NO_ROOT, the one rank that holds anything */
} ga_distribution;

/* The same array and grid, divided along these axes, or all on one rank. */
ga_distribution ga_divided(const ga_distribution *like, int by_rows, int by_columns);
ga_distribution ga_rooted(const ga_distribution *like, int root);

ga_axes ga_divided_axes(const ga_distribution *d);
bool ga_divided_alike(const ga_distribution *a, const ga_distribution *b);

/* Share `index` of `extent` things among `shares`. The first shares get what is left over. */
typedef struct ga_share {
    int64_t start, count;
} ga_share;
ga_share ga_share_of(int64_t extent, int shares, int index);

/* A rank's part. None is longer on any axis than that of the root, or else of rank 0. */
ga_box ga_part_box(const ga_distribution *d, int rank);
ga_box ga_largest_part(const ga_distribution *d);

/* The ranks whose parts differ from that of `rank` only along some axes: `count` of them, `stride`
 * apart from `first`. Where several ranks hold copies of a part, only one of them is a member. */
typedef struct ga_subgroup {
    int first, stride, count;
} ga_subgroup;
ga_subgroup ga_subgroup_along(const ga_distribution *d, int rank, ga_axes axes);
bool ga_subgroup_has(ga_subgroup subgroup, int rank);

/* Whether `to` gets the part of `from` from that rank, rather than from another that has a copy. */
bool ga_supplies(const ga_distribution *d, int from, int to);

/* Elements that go from one array to another, by their indices in each. */
typedef struct ga_block {
    ga_box source, target;
} ga_block;

/* What two arrays have in common, given the boxes of the whole that they are. False if nothing. */
bool ga_block_between(ga_block *block, const ga_box *source, const ga_box *target);

/* Each rank's part, in `count` slices of `rows` along an axis. */
typedef struct ga_waves {
    int axis;
    int64_t rows, count;
} ga_waves;

/* Waves of about `elements` that do not cut the axes of `intact`. There is one at least. */
ga_waves ga_waves_of(const ga_distribution *d, ga_axes intact, int64_t elements);

/* It is empty if the part is too short to reach this wave. */
ga_box ga_wave_of(ga_box part, const ga_waves *waves, int64_t wave);
