/* The heat equation in a periodic cube, by explicit Euler steps of the 7-point stencil. The field
 * has a halo of one point, which is refreshed from the opposite faces before each step. A Fourier
 * mode is an eigenvector of the stencil, and decays by a known factor at each step.
 *
 *     heat_3d [POINTS_ON_A_SIDE] */
#include <gpuarray/gpuarray.h>

#include <math.h>
#include <stdio.h>

#include "seconds.h"
#include "size_argument.h"

enum { STEPS = 100 };           /* even */
static const double rate = 0.1; /* diffusivity * time step / spacing^2; stable up to 1/6 */
static const int waves[3] = {1, 2, 1};

/* A recipe for the mode. Its phase makes it lopsided, so that only a true wrap gives the decay. */
static ga_array *mode(ga_queue *queue, int side)
{
    ga_array *x = ga_linspace(GA_LAZY, queue, GA_F32, 0, 2 * M_PI, side, false);
    return ga_eval(GA_LAZY, "x, y, z, a, b, c -> sin(a * x + b * y + c * z + 1)",
                   GA_ARGS(ga_slice(x, ":, None, None"), ga_slice(x, ":, None"), x, waves[0],
                           waves[1], waves[2]));
}

static double decay_of_a_step(int side)
{
    double factor = 1;
    for (int axis = 0; axis < 3; axis++)
        factor -= 2 * rate * (1 - cos(2 * M_PI * waves[axis] / side));
    return factor;
}

/* The points inside the halo, displaced by -1, 0 or 1 along each axis. */
static ga_array *inside(const ga_array *field, int x, int y, int z)
{
    const int side = (int)ga_extent(field, 0) - 2;
    return ga_slice(field, "%d:%d, %d:%d, %d:%d", 1 + x, 1 + x + side, 1 + y, 1 + y + side, 1 + z,
                    1 + z + side);
}

/* One copy serves both faces of an axis: planes (0, side + 1) get planes (side, 1). */
static void refresh_halo(ga_array *field)
{
    const int side = (int)ga_extent(field, 0) - 2;
    for (int axis = 0; axis < 3; axis++) {
        ga_array *turned = ga_permute(field, GA_AXES(axis, (axis + 1) % 3, (axis + 2) % 3));
        ga_copy(ga_slice(turned, "::%d", side + 1), ga_slice(turned, "%d:0:%d", side, 1 - side));
    }
}

static void step(ga_array *next, ga_array *field)
{
    refresh_halo(field);
    ga_eval(inside(next, 0, 0, 0),
            "rate, u, west, east, south, north, below, above -> "
            "u + rate * (west + east + south + north + below + above - 6 * u)",
            GA_ARGS(rate, inside(field, 0, 0, 0), inside(field, -1, 0, 0), inside(field, 1, 0, 0),
                    inside(field, 0, -1, 0), inside(field, 0, 1, 0), inside(field, 0, 0, -1),
                    inside(field, 0, 0, 1)));
}

/* Advances `field` by an even number of steps, to and from `spare`, and waits. */
static void advance(ga_array *field, ga_array *spare, int steps)
{
    for (int done = 0; field && done < steps; done += 2) {
        const ga_scope scope = ga_scope_begin();
        step(spare, field);
        step(field, spare);
        field = ga_scope_return(scope, field); /* unlike ga_scope_end, passes a failure up */
    }
    ga_queue_finish(ga_queue_of(field));
}

int main(int argc, char **argv)
{
    const int side = size_argument(argc, argv, 24, 2048);
    if (!side) {
        fprintf(stderr, "usage: heat_3d [POINTS_ON_A_SIDE, from 24 to 2048]\n");
        return 2;
    }
    ga_queue *queue = ga_queue_open(NULL);
    if (!queue)
        return 1;
    printf("%s\n", ga_device_name(ga_queue_device(queue)));
    const ga_scope scope = ga_scope_begin();
    ga_array *initial = mode(queue, side);
    ga_array *field = ga_pad(GA_NEW, initial, GA_INTS(1), GA_INTS(1), GA_PAD_CONSTANT);
    ga_array *spare = ga_zeros_like(field);

    advance(field, spare, 2); /* builds the kernels */
    const double start = seconds();
    advance(field, spare, STEPS);
    printf("%.3f ms a step\n", 1e3 * (seconds() - start) / STEPS);

    const double decay = pow(decay_of_a_step(side), 2 + STEPS);
    ga_check_report report = {.l2 = NAN};
    ga_compare(inside(field, 0, 0, 0), ga_multiply(GA_LAZY, initial, decay),
               GA_CHECK_OPTS(.l2 = 1e-4, .report = &report));
    printf("the mode decayed to %.6f, with a relative error of %.1e\n", decay, report.l2);

    const ga_status status = ga_scope_end(scope);
    ga_queue_free(queue);
    return status != GA_OK;
}
