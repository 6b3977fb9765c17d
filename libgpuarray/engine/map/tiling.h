/* The shape of a tile. The fields are those of kernels/map/tile.cl. */
#pragma once

#include "engine/stage/stage.h"
#include "runtime/device/traits.h"

typedef struct ga_tiling {
    /* Given. */
    int value;     /* what crosses the tile */
    int input;     /* the stream that decides how the tile is loaded */
    int64_t bytes; /* of an element of the tile */
    int first_loaded, first_stored, cell_axis;
    int64_t loaded_size, stored_size;
    int cell;
    bool loads_one_line, stores_one_line;
    bool store_reads;
    bool lines_follow; /* the output walks both sets as it would one axis */

    /* Chosen. */
    int loaded, stored; /* the tile's extents */
    int load_run, store_run, pitch, group, halo;
    bool loaded_first, joined;
} ga_tiling;

/* Stored lines of at least this many elements are worth aligning with a halo. */
enum { GA_LEAST_HALO_LINE = 256 };

/* Whether the output's lines along an axis are consecutive, and may begin in mid-sector. */
bool ga_lines_are_unaligned(const ga_stage *stage, int axis);

void ga_choose_tiling(const ga_traits *traits, const ga_stage *stage, ga_tiling *tile);
