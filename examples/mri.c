/* Reconstructs an MRI image from eight coils that each sample about a third of k-space (SENSE).
 *
 * The scanner measures y = M F S x: the image x times each coil's sensitivity S, transformed, on
 * the lines that the mask M keeps. Conjugate gradients solve (A^H A + lambda) x = A^H y for
 * A = M F S. The recipes of an iteration are made once, and its scalars stay on the device, so the
 * loop waits only when it looks at the residual. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "size_argument.h"

enum { COILS = 8, ACCELERATION = 3, CENTRE_LINES = 8, LOOK_EVERY = 10, MOST_ITERATIONS = 200 };
enum { LEAST_SIDE = 64, MOST_SIDE = 2048 };
static const double lambda = 1e-5, enough = 1e-6, tolerance = 1e-3;

typedef struct scanner {
    const ga_array *coils; /* (COILS, side, side) */
    const ga_array *mask;  /* (side, 1): whether each line of k-space is sampled */
} scanner;

typedef ga_array *transform(ga_array *out, const ga_array *a, const ga_fft_opts *opts);

/* With the origin in the middle of both the image and k-space. Where one such transform follows
 * another, the shifts between them cancel and cost nothing. */
static ga_array *centred(transform *fft, const ga_array *a)
{
    const ga_ints plane = GA_AXES(-2, -1);
    const ga_fft_opts *opts = GA_FFT_OPTS(.axes = plane, .norm = GA_NORM_ORTHO);
    return ga_fftshift(GA_LAZY, fft(GA_LAZY, ga_ifftshift(GA_LAZY, a, plane), opts), plane);
}

static ga_array *measure(const scanner *s, const ga_array *image)
{
    return ga_multiply(GA_LAZY, s->mask, centred(ga_fft, ga_multiply(GA_LAZY, s->coils, image)));
}

static ga_array *back_project(const scanner *s, const ga_array *samples)
{
    return ga_vecdot(GA_LAZY, s->coils, centred(ga_ifft, samples), 0);
}

static ga_array *dot(const ga_array *a, const ga_array *b)
{
    return ga_sum(GA_LAZY, ga_eval(GA_LAZY, "a, b -> real(conj(a) * b)", GA_ARGS(a, b)),
                  GA_ALL_AXES);
}

/* NaN after a failure. */
static double value_of(const ga_array *scalar)
{
    float value = NAN;
    ga_read(&value, sizeof value, GA_F32, scalar);
    return value;
}

static ga_array *reconstruct(const scanner *s, const ga_array *samples)
{
    ga_array *r = ga_copy(GA_NEW, back_project(s, samples)); /* the residual */
    ga_array *p = ga_copy(GA_NEW, r), *x = ga_zeros_like(r), *ap = ga_empty_like(r);
    ga_array *rr = ga_copy(GA_NEW, dot(r, r)), *new_rr = ga_empty_like(rr),
             *pap = ga_empty_like(rr);

    ga_array *normal = ga_eval(GA_LAZY, "a, lambda, p -> a + lambda * p",
                               GA_ARGS(back_project(s, measure(s, p)), lambda, p));
    ga_array *alpha = ga_divide(GA_LAZY, rr, pap);
    ga_array *next_x = ga_eval(GA_LAZY, "x, alpha, p -> x + alpha * p", GA_ARGS(x, alpha, p));
    ga_array *next_r = ga_eval(GA_LAZY, "r, alpha, ap -> r - alpha * ap", GA_ARGS(r, alpha, ap));
    ga_array *next_p =
        ga_eval(GA_LAZY, "r, new, old, p -> r + new / old * p", GA_ARGS(r, new_rr, rr, p));
    const ga_copies apply = GA_COPIES({ap, normal}, {pap, dot(p, normal)});
    const ga_copies advance = GA_COPIES({x, next_x}, {r, next_r}, {new_rr, dot(next_r, next_r)});
    const ga_copies turn = GA_COPIES({p, next_p}, {rr, new_rr});

    const double first = value_of(rr);
    const int64_t waits = ga_counter(ga_queue_of(r), GA_COUNT_WAITS);
    int done = 0;
    for (double residual = 1; residual > enough && done < MOST_ITERATIONS;) {
        if (ga_copy_many(apply) != GA_OK || ga_copy_many(advance) != GA_OK ||
            ga_copy_many(turn) != GA_OK)
            return NULL;
        if (++done % LOOK_EVERY == 0)
            residual = sqrt(value_of(rr) / first);
    }
    printf("%d iterations, with %" PRId64 " waits\n", done,
           ga_counter(ga_queue_of(r), GA_COUNT_WAITS) - waits);
    return x;
}

/* A head of nested ellipses with a lesion, and a phase that drifts from left to right. */
static ga_array *phantom(const ga_array *x, const ga_array *y)
{
    return ga_eval(GA_NEW,
                   "x, y -> cis(x) * (f32(x*x / 0.5 + y*y / 0.8 < 1)"
                   " - 0.6 * f32(x*x / 0.4 + y*y / 0.7 < 1) + 0.4 * f32(hypot(x - 0.2, y) < 0.2))",
                   GA_ARGS(x, y));
}

/* The coils lie on a circle around the head. Every third line is sampled, and all of the centre. */
static scanner make_scanner(ga_queue *q, const ga_array *x, const ga_array *y, int side)
{
    ga_array *angles =
        ga_slice(ga_linspace(GA_LAZY, q, GA_F32, 0, 2 * M_PI, COILS, false), ":, None, None");
    ga_array *lines =
        ga_slice(ga_arange(GA_LAZY, q, GA_I32, -side / 2, side - side / 2, 1), ":, None");
    return (scanner){
        ga_eval(GA_NEW,
                "x, y, a -> exp(-(x - cos(a))**2 - (y - sin(a))**2)"
                " * cis(a + x * sin(a) + 2 * y * cos(a))",
                GA_ARGS(x, y, angles)),
        ga_eval(GA_NEW, "k, step, centre -> k % step == 0 or abs(k) < centre",
                GA_ARGS(lines, ACCELERATION, CENTRE_LINES)),
    };
}

int main(int argc, char **argv)
{
    const int side = size_argument(argc, argv, LEAST_SIDE, MOST_SIDE);
    if (!side) {
        fprintf(stderr, "usage: mri [SIDE], from %d to %d\n", LEAST_SIDE, MOST_SIDE);
        return 2;
    }
    ga_queue *q = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    ga_array *x = ga_linspace(GA_LAZY, q, GA_F32, -1, 1, side, false), *y = ga_slice(x, ":, None");
    const scanner s = make_scanner(q, x, y, side);
    ga_array *truth = phantom(x, y);

    ga_array *image = reconstruct(&s, ga_copy(GA_NEW, measure(&s, truth)));
    ga_array *wrong = ga_subtract(GA_LAZY, image, truth);
    const double error = sqrt(value_of(ga_divide(GA_LAZY, dot(wrong, wrong), dot(truth, truth))));
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);
    if (!q || status != GA_OK)
        return 1;

    printf("%d coils of %d x %d: within %.1e of the true image (limit %.0e)\n", COILS, side, side,
           error, tolerance);
    return error <= tolerance ? 0 : 1;
}
