/* Incompressible Navier-Stokes in a periodic cube, by a pseudo-spectral method. The velocity's
 * spectrum obeys du/dt = P(u x curl u) - viscosity k^2 u, where P drops the gradient part and the
 * top third of the wavenumbers. The product is taken in space, and time steps are midpoint RK2.
 *
 * One check is an ABC flow carried by a uniform wind, an exact solution in which viscosity gives
 * the decay, and only the nonlinear term and the projection can give the drift. The other is
 * a pair of the shortest waves, half of whose product must be dropped.
 *
 *     navier_stokes [POINTS_ON_A_SIDE] */
#include <gpuarray/gpuarray.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>

#include "seconds.h"
#include "size_argument.h"

enum { STEPS = 20 };
static const double viscosity = 0.02;
static const double wind[3] = {1, -0.5, 0.75}, amplitude[3] = {1, 0.8, 0.6};

/* A vector field is three arrays, so that its algebra fuses into the transforms. */
typedef struct vector {
    ga_array *along[3];
} vector;

#define SPACE GA_FFT_OPTS(.axes = GA_ALL_AXES)

/* Three lines, each laid along its own axis. */
static vector grid(ga_array *x, ga_array *y, ga_array *z)
{
    return (vector){{ga_slice(x, ":, None, None"), ga_slice(y, ":, None"), z}};
}

static vector places(ga_queue *queue, int side)
{
    ga_array *line = ga_linspace(GA_LAZY, queue, GA_F32, 0, 2 * M_PI, side, false);
    return grid(line, line, line);
}

/* A product of two waves up to this wavenumber is aliased only to one that is above it. */
static int highest_kept(int side)
{
    return (side - 1) / 3;
}

/* A recipe for component i of a x b. */
static ga_array *cross(vector a, vector b, int i)
{
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    return ga_eval(GA_LAZY, "aj, bk, ak, bj -> aj * bk - ak * bj",
                   GA_ARGS(a.along[j], b.along[k], a.along[k], b.along[j]));
}

static ga_array *dot(vector a, vector b)
{
    return ga_eval(GA_LAZY, "ax, bx, ay, by, az, bz -> ax * bx + ay * by + az * bz",
                   GA_ARGS(a.along[0], b.along[0], a.along[1], b.along[1], a.along[2], b.along[2]));
}

/* The spectrum of u x curl u, from that of u. */
static vector nonlinear_term(vector spectrum, vector k)
{
    vector velocity, vorticity, force;
    for (int i = 0; i < 3; i++) {
        ga_array *curl = ga_multiply(GA_LAZY, cross(k, spectrum, i), I);
        velocity.along[i] = ga_irfft(GA_NEW, spectrum.along[i], SPACE);
        vorticity.along[i] = ga_irfft(GA_NEW, curl, SPACE);
    }
    for (int i = 0; i < 3; i++)
        force.along[i] = ga_rfft(GA_NEW, cross(velocity, vorticity, i), SPACE);
    return force;
}

/* next = start + span * du/dt, with the slope taken at `state`. A failure is passed up. */
static bool stage(vector next, vector start, vector state, vector k, double span)
{
    const ga_scope scope = ga_scope_begin();
    const vector force = nonlinear_term(state, k);
    ga_array *kept = ga_eval(GA_LAZY, "x, y, z, top -> abs(x) < top and abs(y) < top and z < top",
                             GA_ARGS(k.along[0], k.along[1], k.along[2],
                                     highest_kept((int)ga_extent(k.along[0], 0)) + 0.5));
    for (int i = 0; i < 3; i++)
        ga_eval(next.along[i],
                "start, span, u, f, k, kf, k2, kept, viscosity -> "
                "start + span * (kept * (f - k * kf / maximum(k2, 1)) - viscosity * k2 * u)",
                GA_ARGS(start.along[i], span, state.along[i], force.along[i], k.along[i],
                        dot(k, force), dot(k, k), kept, viscosity));
    return ga_scope_return(scope, next.along[0]) != NULL;
}

static void advance(vector spectrum, vector middle, vector k, double time_step, int steps)
{
    for (int step = 0; step < steps; step++)
        if (!stage(middle, spectrum, spectrum, k, time_step / 2) ||
            !stage(spectrum, spectrum, middle, k, time_step))
            return;
    ga_queue_finish(ga_queue_of(spectrum.along[0]));
}

/* ---- Checks ---- */

static void compare(const char *what, const ga_array *spectrum, const ga_array *exact)
{
    ga_check_report report = {.l2 = NAN};
    ga_compare(ga_irfft(GA_NEW, spectrum, SPACE), exact,
               GA_CHECK_OPTS(.l2 = 2e-5, .report = &report));
    printf("%s: relative error %.1e\n", what, report.l2);
}

/* Component i of the ABC flow. */
static ga_array *abc_flow(ga_queue *queue, int side, double time, int i)
{
    const vector place = places(queue, side);
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const double decay = exp(-viscosity * time);
    ga_array *value =
        ga_eval(GA_LAZY, "w, a, z, dz, c, y, dy -> w + a * sin(z - dz) + c * cos(y - dy)",
                GA_ARGS(wind[i], decay * amplitude[k], place.along[k], wind[k] * time,
                        decay * amplitude[j], place.along[j], wind[j] * time));
    return ga_copy(GA_NEW, ga_broadcast_to(value, GA_SHAPE(side, side, side)));
}

static void check_flow(ga_queue *queue, int side, vector k, vector spare)
{
    vector spectrum;
    for (int i = 0; i < 3; i++)
        spectrum.along[i] = ga_rfft(GA_NEW, abc_flow(queue, side, 0, i), SPACE);

    const double time_step = 0.16 / side;
    advance(spectrum, spare, k, time_step, 1); /* builds the kernels */
    const double start = seconds();
    advance(spectrum, spare, k, time_step, STEPS);
    printf("%.3f ms a step\n", 1e3 * (seconds() - start) / STEPS);

    static const char *const names[3] = {"flow along x", "flow along y", "flow along z"};
    for (int i = 0; i < 3; i++)
        compare(names[i], spectrum.along[i], abc_flow(queue, side, (1 + STEPS) * time_step, i));
}

/* a cos(nx) + b cos(nx + y) + c sin(y), for the highest n that is kept. */
static ga_array *short_waves(ga_queue *queue, int side, double a, double b, double c)
{
    const vector place = places(queue, side);
    ga_array *value =
        ga_eval(GA_LAZY, "a, b, c, n, x, y -> a * cos(n * x) + b * cos(n * x + y) + c * sin(y)",
                GA_ARGS(a, b, c, highest_kept(side), place.along[0], place.along[1]));
    return ga_copy(GA_NEW, ga_broadcast_to(value, GA_SHAPE(side, side, side)));
}

/* For u = (0, cos(nx), cos(nx + y)), the nonlinear term along z is (sin(y) + sin(2nx + y)) / 2. One
 * stage must add the first wave, and neither the second nor its alias. */
static void check_dealiasing(ga_queue *queue, int side, vector k, vector spare)
{
    vector spectrum;
    for (int i = 0; i < 3; i++)
        spectrum.along[i] = ga_rfft(GA_NEW, short_waves(queue, side, i == 1, i == 2, 0), SPACE);
    const double n = highest_kept(side), span = 1 / n;
    stage(spare, spectrum, spectrum, k, span);
    compare("dealiasing", spare.along[2],
            short_waves(queue, side, 0, 1 - span * viscosity * (n * n + 1), span / 2));
}

int main(int argc, char **argv)
{
    const int side = size_argument(argc, argv, 16, 2048);
    if (!side || side % 2) {
        fprintf(stderr, "usage: navier_stokes [POINTS_ON_A_SIDE, even and from 16 to 2048]\n");
        return 2;
    }
    ga_queue *queue = ga_queue_open(NULL);
    if (!queue)
        return 1;
    printf("%s\n", ga_device_name(ga_queue_device(queue)));
    const ga_scope scope = ga_scope_begin();
    ga_array *full = ga_fftfreq(GA_NEW, queue, GA_F32, side, 1.0 / side);
    const vector k = grid(full, full, ga_rfftfreq(GA_NEW, queue, GA_F32, side, 1.0 / side));
    vector spare;
    for (int i = 0; i < 3; i++)
        spare.along[i] = ga_empty(queue, GA_C64, GA_SHAPE(side, side, side / 2 + 1));
    check_flow(queue, side, k, spare);
    check_dealiasing(queue, side, k, spare);
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(queue);
    return status != GA_OK;
}
