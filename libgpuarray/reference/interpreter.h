/* Computes a view on the host, node by node, from what its buffers hold on the device. */
#pragma once

#include "recipe/node.h"

/* Writes the view's elements to `data` in C order, cast to `dtype`. Inner nodes round to their own
 * dtypes; a root of floats does not. Waits for the queue, which may be NULL if there is no buffer.
 * A failure leaves `data` as it was. */
ga_status ga_interpret(ga_queue *queue, const ga_view *view, ga_dtype dtype, void *data);
