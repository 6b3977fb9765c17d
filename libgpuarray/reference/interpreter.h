/* Computes a view on the host, node by node, from what its buffers hold on the device. */
#pragma once

#include "recipe/node.h"

/* Writes the view's elements to `data` in C order, cast to `dtype`. Inner nodes round to their own
 * dtypes; a root of floats does not. Waits for the queue, which may be NULL if there is no buffer.
 * A failure leaves `data` as it was. */
ga_status ga_interpret(ga_queue *queue, const ga_view *view, ga_dtype dtype, void *data);

/* What a device should give for a view, in C order, and the bounds of bound.h around it. A bool
 * that may go either way has an infinite one. */
typedef struct ga_forecast {
    char *bytes;
    double *bounds;
} ga_forecast;

typedef enum ga_role {
    GA_CALLER, /* fails as ga_interpret does */

    /* Leaves the program's course alone: the queue keeps its faults, a bad index is left to the
     * device, and an operation with no host function may give anything. */
    GA_BYSTANDER,
} ga_role;

/* Every node rounds to its own dtype. Free the forecast, after a failure too. */
ga_status ga_foresee(ga_queue *queue, const ga_view *view, ga_dtype dtype, ga_role role,
                     ga_forecast *forecast);
void ga_forecast_free(ga_forecast *forecast);
