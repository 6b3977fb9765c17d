/* Solves Schroedinger's equation, i psi' = (-laplacian + x^2 + y^2) psi / 2, by the split-step
 * method. In this bowl a Gaussian keeps its shape and circles like a ball, so the answer is known.
 *
 * A step is one recipe, made once. It reads `psi` as it is at each use, so the loop only has to
 * copy it back there, and the counters show that this allocates nothing, builds nothing and never
 * waits. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { SIDE = 128, STEPS = 400 };
static const double width = 20, radius = 2, duration = 2, tolerance = 1e-3;

static const struct {
    ga_counter_id id;
    const char *name;
} costs[] = {
    {GA_COUNT_ALLOCATIONS, "allocations"},
    {GA_COUNT_BUILDS, "builds"},
    {GA_COUNT_DISK_HITS, "kernels loaded"},
    {GA_COUNT_WAITS, "waits"},
};
enum { COSTS = sizeof costs / sizeof *costs };

/* The exact solution at time t, with its peak at 1. */
static ga_array *orbiting_packet(const ga_array *axis, double t)
{
    return ga_eval(
        GA_NEW, "x, y, a, b, t -> exp(-((x - a)**2 + (y - b)**2) / 2) * cis(a * y - b * x - t)",
        GA_ARGS(axis, ga_expand_dims(axis, GA_AXES(1)), radius * cos(t), radius * sin(t), t));
}

/* What an energy of (u^2 + v^2) / 2 does to the phase in a time, for u and v along `axis`. */
static ga_array *propagator(const ga_array *axis, double time)
{
    return ga_eval(GA_NEW, "u, v, t -> cis((u*u + v*v) * (-t / 2))",
                   GA_ARGS(axis, ga_expand_dims(axis, GA_AXES(1)), time));
}

/* Half a step of the potential, a whole one of the kinetic energy, and the other half. */
static ga_array *one_step(const ga_array *psi, const ga_array *positions)
{
    const ga_fft_opts *both = GA_FFT_OPTS(.axes = GA_AXES(0, 1));
    ga_array *wavenumbers =
        ga_fftfreq(GA_NEW, ga_queue_of(psi), GA_F32, SIDE, width / SIDE / (2 * M_PI));
    ga_array *kick = propagator(positions, duration / STEPS / 2);
    ga_array *drift = propagator(wavenumbers, duration / STEPS);
    ga_array *spectrum = ga_fft(GA_LAZY, ga_multiply(GA_LAZY, psi, kick), both);
    return ga_multiply(GA_LAZY, ga_ifft(GA_LAZY, ga_multiply(GA_LAZY, spectrum, drift), both),
                       kick);
}

/* Returns whether the steps after the first were free of every cost. */
static bool evolve(ga_array *psi, const ga_array *step)
{
    if (!ga_copy(psi, step))
        return false;
    const ga_queue *q = ga_queue_of(psi);
    int64_t before[COSTS];
    for (int k = 0; k < COSTS; k++)
        before[k] = ga_counter(q, costs[k].id);

    for (int done = 1; done < STEPS; done++)
        if (!ga_copy(psi, step))
            return false;

    bool steady = true;
    for (int k = 0; k < COSTS; k++) {
        const int64_t count = ga_counter(q, costs[k].id) - before[k];
        printf("%s in the loop: %" PRId64 "\n", costs[k].name, count);
        steady &= count == 0;
    }
    return steady;
}

int main(void)
{
    ga_queue *q = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    ga_array *positions = ga_linspace(GA_NEW, q, GA_F32, -width / 2, width / 2, SIDE, false);
    ga_array *psi = orbiting_packet(positions, 0);
    const bool steady = evolve(psi, one_step(psi, positions));

    ga_array *residue = ga_subtract(GA_LAZY, psi, orbiting_packet(positions, duration));
    float error = NAN;
    ga_read(&error, sizeof error, GA_F32, ga_max(GA_LAZY, ga_abs(GA_LAZY, residue), GA_ALL_AXES));
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);
    if (!q || status != GA_OK)
        return 1;

    printf("%d steps on %d x %d points: within %.1e of the exact solution (limit %.0e)\n", STEPS,
           SIDE, SIDE, error, tolerance);
    return steady && error <= tolerance ? 0 : 1;
}
