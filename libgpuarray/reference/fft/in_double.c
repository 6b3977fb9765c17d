/* Transforms of floats. Double has 29 bits to spare for them. */
typedef double real;

/* Both parts fit one vector register, which compilers do not see by themselves. */
typedef real pair __attribute__((vector_size(2 * sizeof(real)), aligned(sizeof(real))));
typedef union number {
    struct {
        real re, im;
    };
    pair parts;
} number;

static inline number plus(number a, number b)
{
    return (number){.parts = a.parts + b.parts};
}

static inline number minus(number a, number b)
{
    return (number){.parts = a.parts - b.parts};
}

static inline number times(number a, number b)
{
    const pair swapped = {a.parts[1], a.parts[0]};
    return (number){.parts = a.parts * b.parts[0] + swapped * (pair){-b.parts[1], b.parts[1]}};
}

static inline number times_real(number a, real b)
{
    return (number){.parts = a.parts * b};
}

static inline number times_minus_i(number a)
{
    return (number){.parts = (pair){a.parts[1], a.parts[0]} * (pair){1, -1}};
}

#include "reference/fft/rows_template.h"

ga_status ga_evaluate_fft_in_double(const ga_evaluation *job)
{
    return evaluate_rows(job);
}
