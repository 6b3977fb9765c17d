/* Filters, stencils and their kindred transforms. Each is a primitive, as primitives.h describes,
 * but its call is in filters.c, its reference in filter_references.c, and its peers' methods in
 * peers/peer_filters.py. Their times do not depend on the values, so all take the periodic data. */
#pragma once

#include "primitives.h"
#include "references.h"

/* peers/peer_filters.py has the same. */
enum { BOX_WIDTH = 3, RATE_UP = 2, RATE_DOWN = 3, SECTIONS = 4 };
extern const double low_pass_sections[SECTIONS][6];

/* Ends with one that has no name. */
extern const primitive filters[];

element_reference host_convolve, host_box, host_laplacian, host_upfirdn, host_sosfilt, host_dct,
    host_dct_2d, host_hilbert;
