/* Transforms of doubles, and of the kernels' tables. */
typedef long double real;

typedef struct number {
    real re, im;
} number;

static inline number plus(number a, number b)
{
    return (number){a.re + b.re, a.im + b.im};
}

static inline number minus(number a, number b)
{
    return (number){a.re - b.re, a.im - b.im};
}

static inline number times(number a, number b)
{
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline number times_real(number a, real b)
{
    return (number){a.re * b, a.im * b};
}

static inline number times_minus_i(number a)
{
    return (number){a.im, -a.re};
}

#include "reference/fft/rows_template.h"

ga_status ga_evaluate_fft_in_long_double(const ga_evaluation *job)
{
    return evaluate_rows(job);
}

ga_status ga_host_dft(long double complex *data, int64_t n)
{
    dft *plan;
    number *points;
    const ga_status status = begin_dft(n, &plan, &points);
    if (status == GA_OK) {
        memcpy(points, data, (size_t)n * sizeof *data);
        transform(plan, points);
        for (int64_t k = 0; k < n; k++)
            memcpy(&data[k], &points[place_of(plan, k)], sizeof *data);
    }
    free(points);
    free_dft(plan);
    return status;
}
