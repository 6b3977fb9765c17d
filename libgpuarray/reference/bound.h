/* How far a device's value may lie from the reference's.
 *
 * Worst cases are useless past one transform: each would multiply a bound by the length of a row.
 * Real errors mostly cancel, but not always, so a bound has three parts, which differ in how they
 * add up along a line. Elementwise operations scale all three by their slope. */
#pragma once

typedef struct ga_bound {
    /* What transforms leave. It is unrelated from element to element, and adds up as a root sum of
     * squares. It stands for about seven standard deviations. */
    double noise;

    /* What elementwise operations have added since the last transform. Equal values round alike,
     * so a periodic signal has periodic errors, and a transform gathers those into spurs. */
    double rounding;

    /* What all the elements of a line may have in common, such as the error of a mean that was
     * subtracted from them. It adds up in full. */
    double shared;
} ga_bound;

static inline double ga_bound_limit(ga_bound bound)
{
    return bound.noise + bound.rounding + bound.shared;
}

static inline ga_bound ga_bound_add(ga_bound sum, double slope, ga_bound term)
{
    return (ga_bound){sum.noise + slope * term.noise, sum.rounding + slope * term.rounding,
                      sum.shared + slope * term.shared};
}

static inline ga_bound ga_bound_scaled(double slope, ga_bound bound)
{
    return ga_bound_add((ga_bound){0}, slope, bound);
}

/* For a value that many elements of a line take as it is. */
static inline ga_bound ga_bound_all_shared(ga_bound bound)
{
    return (ga_bound){.shared = ga_bound_limit(bound)};
}

/* A library function may err to one side. At most this part of a rounding bound is such a bias. */
#define GA_BIAS (1.0 / 32)
