/* What is known of how a whole array's shared errors lie, so that a transform can tell where they
 * go. A zeroed one knows nothing. */
#pragma once

#include "recipe/node.h"

typedef enum ga_last_transform { GA_NO_TRANSFORM, GA_FORWARDS, GA_BACKWARDS } ga_last_transform;

typedef struct ga_sharing {
    /* Along these the error is one constant, so a transform puts it all in bin 0. */
    ga_axes offset_axes;

    /* The one that has gathered them into bins that are not known. Another in the same direction is
     * taken to be on another axis, and one in the opposite direction to undo it. */
    ga_last_transform transform;
} ga_sharing;

struct ga_host_view;

/* For a node's result, from what its inputs have. A transform then adds what it does itself. */
ga_sharing ga_sharing_inherited(const ga_node *node, const struct ga_host_view *inputs);
