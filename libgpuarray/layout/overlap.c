/* Two layouts share a byte if an address counted down from the top of one equals an address counted
 * up from the bottom of the other, that is if
 *
 *     stride[0] * x[0] + stride[1] * x[1] + ... = distance,    0 <= x[k] <= most[k]
 *
 * has a solution, with a term for each axis of both and one for the bytes of an element. That is a
 * knapsack problem, but the strides of real views nest, so that a search has few choices. */
#include "layout/layout.h"

#include "base/integer.h"

enum { SEARCH_STEPS = 256 };

typedef struct term {
    int64_t stride, most;
    int64_t reach_below; /* the most that the terms before this one add up to */
} term;

/* Terms in rising order of stride. */
typedef struct term_sum {
    int count;
    term terms[2 * GA_MAX_RANK + 1];
} term_sum;

static void insert_term(term_sum *sum, int64_t stride, int64_t most)
{
    int at = sum->count++;
    for (; at > 0 && sum->terms[at - 1].stride > stride; at--)
        sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = (term){.stride = stride, .most = most};
}

static void insert_axes(term_sum *sum, const ga_layout *layout, int64_t bytes)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] > 1)
            insert_term(sum, ga_magnitude(layout->strides[axis]) * bytes, layout->shape[axis] - 1);
}

/* Drops zero strides, and joins each term to the one before if together they leave no gaps. */
static void simplify(term_sum *sum)
{
    int kept = 0;
    int64_t reach = 0;
    for (int i = 0; i < sum->count; i++) {
        const term next = sum->terms[i];
        if (next.stride == 0)
            continue;
        term *last = kept ? &sum->terms[kept - 1] : NULL;
        if (last && next.stride % last->stride == 0 && next.stride / last->stride <= last->most + 1)
            last->most += next.stride / last->stride * next.most;
        else
            sum->terms[kept++] = (term){next.stride, next.most, reach};
        reach += next.stride * next.most;
    }
    sum->count = kept;
}

/* The larger terms move in multiples of their common divisor, and leave the rest to the smaller. */
static bool remainders_fit(const term_sum *sum, int64_t distance)
{
    int64_t divisor = 0;
    for (int i = sum->count - 1; i >= 0; i--) {
        divisor = ga_greatest_common_divisor(sum->terms[i].stride, divisor);
        if (distance % divisor > sum->terms[i].reach_below)
            return false;
    }
    return true;
}

/* Whether the first `count` terms add up to `distance`; true as well when the steps run out. */
static bool may_add_up(const term *terms, int count, int64_t distance, int *steps_left)
{
    if (count == 0)
        return distance == 0;
    const term *largest = &terms[count - 1];
    for (int64_t x = ga_lesser(largest->most, distance / largest->stride); x >= 0; x--) {
        const int64_t rest = distance - x * largest->stride;
        if (rest > largest->reach_below)
            break;
        if (--*steps_left < 0 || may_add_up(terms, count - 1, rest, steps_left))
            return true;
    }
    return false;
}

bool ga_layouts_may_overlap(const ga_layout *a, int64_t a_bytes, const ga_layout *b,
                            int64_t b_bytes)
{
    if (ga_layout_size(a) == 0 || ga_layout_size(b) == 0)
        return false;
    int64_t a_low, a_high, b_low, b_high;
    ga_layout_span(a, &a_low, &a_high);
    ga_layout_span(b, &b_low, &b_high);
    const int64_t distance = (a_high + 1) * a_bytes - 1 - b_low * b_bytes;
    if (distance < 0 || (b_high + 1) * b_bytes <= a_low * a_bytes)
        return false;

    term_sum sum;
    sum.count = 0;
    insert_term(&sum, 1, a_bytes - 1 + b_bytes - 1);
    insert_axes(&sum, a, a_bytes);
    insert_axes(&sum, b, b_bytes);
    simplify(&sum);
    int steps_left = SEARCH_STEPS;
    return remainders_fit(&sum, distance) &&
           may_add_up(sum.terms, sum.count, distance, &steps_left);
}

bool ga_layout_may_repeat(const ga_layout *layout)
{
    if (ga_layout_size(layout) == 0)
        return false;
    term_sum sum;
    sum.count = 0;
    insert_axes(&sum, layout, 1);
    int64_t reach = 0;
    for (int i = 0; i < sum.count; i++) {
        if (sum.terms[i].stride <= reach)
            return true;
        reach += sum.terms[i].stride * sum.terms[i].most;
    }
    return false;
}
