/* Interval arithmetic for elementwise operations. Nearly all of them go one way in each operand
 * between -1, 0 and 1. So the operands are cut there, and the extremes over each combination of
 * their pieces are found at its corners.
 *
 * For example, sqrt of [-0.25, 4] is tried on [-0.25, -0], [0, 1] and [1, 4], and may be NaN or
 * anything from 0 to 2. */
#include "base/integer.h"
#include "reference/bound_map.h"

enum { MOST_PIECES = 4 * GA_MAX_INTERVALS + 4, MOST_COMBINATIONS = 1024 };

/* Two values of an operand. They are the same for a point, and NaN is a point. */
typedef struct piece {
    ga_value ends[2];
    bool is_point;
} piece;

typedef struct pieces {
    int count;
    piece v[MOST_PIECES];
} pieces;

/* ---- Cutting the operands ---- */

static ga_value of_kind(ga_kind kind, double x)
{
    if (kind == GA_KIND_REAL)
        return ga_value_real(x);
    const ga_dtype dtype = kind == GA_KIND_BOOL     ? GA_BOOL
                           : kind == GA_KIND_SIGNED ? GA_I64
                                                    : GA_U64;
    return ga_value_cast(dtype, ga_value_real(x));
}

static void add_piece(pieces *all, ga_kind kind, double low, double high)
{
    all->v[all->count++] = (piece){{of_kind(kind, low), of_kind(kind, high)}, !(low < high)};
}

/* An infinite end is a point of its own, and an outcome of 0 may have either sign. */
static void add_interval(pieces *all, ga_kind kind, ga_interval v)
{
    if (v.low == -INFINITY)
        add_piece(all, kind, v.low, v.low);
    if (v.high == INFINITY)
        add_piece(all, kind, v.high, v.high);
    static const ga_interval ranges[] = {{-DBL_MAX, -1}, {-1, -0.0}, {0, 1}, {1, DBL_MAX}};
    for (const ga_interval *range = ranges; range < ranges + GA_LENGTH(ranges); range++) {
        const double low = v.low > range->low ? v.low : range->low;
        const double high = v.high < range->high ? v.high : range->high;
        if (low <= high)
            add_piece(all, kind, low, high);
    }
}

static void cut_operand(pieces *all, const ga_estimate *x)
{
    all->count = 0;
    if (ga_estimate_is_exact(x) && !ga_value_is_nan(x->value)) {
        all->v[all->count++] = (piece){{x->value, x->value}, true};
        return;
    }
    const ga_outcomes outcomes = ga_estimate_outcomes(x);
    for (int i = 0; i < outcomes.count; i++)
        add_interval(all, x->value.kind, outcomes.intervals[i]);
    for (int sign = -1; outcomes.has_nan && sign <= 1; sign += 2)
        add_piece(all, GA_KIND_REAL, copysign(NAN, sign), NAN);
}

/* ---- One combination of pieces ---- */

typedef struct search {
    const ga_operation *operation;
    piece operands[GA_MAX_OPERANDS];
    ga_outcomes found;
} search;

static bool gives_whole_numbers(const ga_operation *operation)
{
    const ga_op_id id = operation->op->id;
    return !ga_dtype_is_float(operation->dtype) || id == GA_OP_CEIL || id == GA_OP_FLOOR ||
           id == GA_OP_ROUND || id == GA_OP_TRUNC || id == GA_OP_SIGN;
}

static void add_found(search *s, long double low, long double high)
{
    enum { EXACT_BITS = 53 };
    const long double slack = ga_dtype_is_float(s->operation->dtype) ||
                                      fmaxl(-low, high) <= (long double)((int64_t)1 << EXACT_BITS)
                                  ? 0
                                  : DBL_EPSILON * fmaxl(-low, high);
    if (slack > 0 || !gives_whole_numbers(s->operation) || !(high - low < GA_MAX_INTERVALS)) {
        ga_outcomes_add(&s->found, (double)(low - slack), (double)(high + slack));
        return;
    }
    for (int step = 0; step <= high - low; step++)
        ga_outcomes_add(&s->found, (double)(low + step), (double)(low + step));
}

/* Between points, integers are tried as real numbers, so that they cannot wrap unseen. */
static ga_value at_corner(const search *s, unsigned corner, bool as_reals, ga_value *operands)
{
    for (int i = 0; i < s->operation->op->arity; i++) {
        const ga_value end = s->operands[i].ends[corner >> i & 1];
        operands[i] = as_reals ? ga_value_real(end.re) : end;
    }
    const ga_value value = ga_operation_value(s->operation, operands);
    return as_reals || ga_dtype_is_float(s->operation->dtype)
               ? value
               : ga_value_cast(s->operation->dtype, value);
}

static void try_corners(search *s, unsigned wide, bool as_reals)
{
    const long double least = ga_precision_of(s->operation->dtype)->least_kept;
    long double low = INFINITY, high = -INFINITY;
    for (unsigned corner = 0; corner <= wide; corner++) {
        if (corner & ~wide)
            continue;
        ga_value operands[GA_MAX_OPERANDS];
        const ga_value value = at_corner(s, corner, as_reals, operands);
        s->found.has_nan |= isnan(value.re);
        if (isnan(value.re))
            continue;
        const long double error = ga_operation_error(s->operation, operands, value);
        const bool underflows = error > 0 && fabsl(value.re) < least;
        const long double below = underflows ? (value.re < 0 ? -least : 0) : value.re - error;
        const long double above = underflows ? (value.re < 0 ? 0 : least) : value.re + error;
        low = below < low ? below : low;
        high = above > high ? above : high;
    }
    if (low <= high)
        add_found(s, low, high);
}

static long double apply_to_ends(const search *s, ga_op_id id, int first_end, int second_end)
{
    const ga_host_operands in = {.a = ga_value_real(s->operands[0].ends[first_end].re),
                                 .b = ga_value_real(s->operands[1].ends[second_end].re)};
    return ga_op_of(id)->host(&in).re;
}

static bool try_sinusoid(search *s)
{
    const ga_value *ends = s->operands[0].ends;
    const ga_value middle = ga_value_real((ends[0].re + ends[1].re) / 2);
    const long double centre = ga_operation_value(s->operation, &middle).re;
    const long double error = ga_operation_error(s->operation, &middle, ga_value_real(1));
    const long double reach = (ends[1].re - ends[0].re) / 2;
    s->found.has_nan |= isinf(reach);
    add_found(s, fmaxl(centre - reach, -1) - error, fminl(centre + reach, 1) + error);
    return true;
}

/* A remainder that wraps once is either near the divisor or near 0. */
static bool try_wrapping(search *s, unsigned wide)
{
    const long double divisor = s->operands[1].ends[0].re;
    const long double wraps = fabsl(apply_to_ends(s, GA_OP_FLOOR_DIVIDE, 1, 0) -
                                    apply_to_ends(s, GA_OP_FLOOR_DIVIDE, 0, 0));
    if (wide != 1 || !isfinite(wraps))
        return false;
    const long double first = apply_to_ends(s, GA_OP_REMAINDER, 0, 0);
    const long double last = apply_to_ends(s, GA_OP_REMAINDER, 1, 0);
    const long double bottom = fminl(divisor, 0), top = fmaxl(divisor, 0);
    add_found(s, wraps > 1 ? bottom : first, wraps > 0 ? top : last);
    if (wraps == 1)
        add_found(s, bottom, last);
    return true;
}

static bool has_pole_of_tangent(const piece *x)
{
    return !(x->ends[1].re - x->ends[0].re < 1) || tanl(x->ends[0].re) > tanl(x->ends[1].re);
}

static bool goes_one_way_on_integers(ga_op_id id)
{
    static const ga_op_id listed[] = {
        GA_OP_ABS,      GA_OP_ADD,        GA_OP_CLIP,     GA_OP_GREATER, GA_OP_GREATER_EQUAL,
        GA_OP_LESS,     GA_OP_LESS_EQUAL, GA_OP_MAXIMUM,  GA_OP_MINIMUM, GA_OP_MULTIPLY,
        GA_OP_NEGATIVE, GA_OP_PRECEDES,   GA_OP_QUOTIENT, GA_OP_SQUARE,  GA_OP_SUBTRACT,
    };
    for (int i = 0; i < GA_LENGTH(listed); i++)
        if (listed[i] == id)
            return true;
    return false;
}

/* False if nothing can be said. `wide` has a bit for each operand that is not a point. */
static bool try_between_points(search *s, unsigned wide)
{
    const piece *x = s->operands;
    const ga_op_id id = s->operation->op->id;
    const bool of_integers = x[0].ends[0].kind < GA_KIND_REAL;
    switch (id) {
    case GA_OP_USER:
    case GA_OP_SINC:
        return false;
    case GA_OP_SIN:
    case GA_OP_COS:
        return try_sinusoid(s);
    case GA_OP_REMAINDER:
        return try_wrapping(s, wide);
    case GA_OP_EQUAL:
    case GA_OP_NOT_EQUAL:
        if (x[0].ends[0].re <= x[1].ends[1].re && x[1].ends[0].re <= x[0].ends[1].re)
            add_found(s, 0, 1);
        try_corners(s, wide, false);
        return true;
    case GA_OP_CAST:
    case GA_OP_CHECK_INDEX:
        try_corners(s, wide, false);
        return id == GA_OP_CAST || ga_outcomes_hull(&s->found).low >= 0;
    default:
        if ((of_integers && !goes_one_way_on_integers(id)) ||
            (id == GA_OP_TAN && has_pole_of_tangent(x)) ||
            (id == GA_OP_POW && x[0].ends[0].re < 0 && !x[1].is_point))
            return false;
        try_corners(s, wide, of_integers);
        return true;
    }
}

static bool try_combination(search *s, const pieces *cut, int arity, int number)
{
    unsigned wide = 0;
    for (int i = 0; i < arity; number /= cut[i++].count) {
        s->operands[i] = cut[i].v[number % cut[i].count];
        wide |= (unsigned)!s->operands[i].is_point << i;
    }
    if (wide)
        return try_between_points(s, wide);
    try_corners(s, 0, false);
    return true;
}

static ga_estimate of_reals(const ga_operation *operation, const ga_estimate *operands,
                            ga_value value)
{
    const int arity = operation->op->arity;
    pieces cut[GA_MAX_OPERANDS];
    int64_t combinations = 1;
    for (int i = 0; i < arity; i++) {
        cut_operand(&cut[i], &operands[i]);
        combinations *= cut[i].count;
    }
    search s = {.operation = operation};
    bool is_known = combinations <= MOST_COMBINATIONS;
    for (int number = 0; is_known && number < combinations; number++)
        is_known = try_combination(&s, cut, arity, number);
    return is_known ? ga_estimate_among(operation->dtype, value, &s.found)
                    : ga_estimate_unknown(operation->dtype, value);
}

/* ---- Complex operands, as real ones ---- */

static ga_estimate real_between(long double value, long double low, long double high)
{
    ga_estimate x = {.value = ga_value_real(value)};
    ga_outcomes_add(&x.outcomes, (double)low, (double)high);
    return x;
}

static ga_estimate part_of(const ga_estimate *z, long double part)
{
    return (ga_estimate){ga_value_real(part), .bound = z->bound};
}

static ga_estimate of_complex(const ga_operation *operation, const ga_estimate *z, ga_value value)
{
    const long double size = ga_modulus(z->value), limit = ga_bound_limit(z->bound);
    const long double slack = 1 + 4 * ga_working_epsilon(operation->dtype);
    switch (operation->op->id) {
    case GA_OP_ABS:
    case GA_OP_ABS2:
    case GA_OP_CAST: {
        const ga_estimate modulus =
            real_between(size, fmaxl(size - limit, 0) / slack, (size + limit) * slack);
        return of_reals(operation, &modulus, value);
    }
    case GA_OP_ANGLE:
        return of_reals(&(ga_operation){ga_op_of(GA_OP_ATAN2), .dtype = operation->dtype},
                        (ga_estimate[]){part_of(z, z->value.im), part_of(z, z->value.re)}, value);
    case GA_OP_ISFINITE:
    case GA_OP_ISINF:
    case GA_OP_ISNAN:
        return ga_estimate_exact(operation->dtype, value);
    default: {
        /* Complex numbers are ordered by their real parts, unless those are equal. */
        const bool compares = operation->op->id != GA_OP_USER && operation->op->arity == 2;
        const bool are_apart =
            compares && fabsl(z[0].value.re - z[1].value.re) > limit + ga_bound_limit(z[1].bound);
        return (are_apart ? ga_estimate_exact : ga_estimate_unknown)(operation->dtype, value);
    }
    }
}

ga_estimate ga_estimate_by_intervals(const ga_operation *operation, const ga_estimate *operands,
                                     ga_value value)
{
    bool has_complex = false, has_outcomes = false;
    for (int i = 0; i < operation->op->arity; i++) {
        has_complex |= ga_value_is_complex(operands[i].value);
        has_outcomes |= ga_estimate_has_outcomes(&operands[i]);
    }
    if (!has_complex)
        return of_reals(operation, operands, value);
    return has_outcomes ? ga_estimate_unknown(operation->dtype, value)
                        : of_complex(operation, operands, value);
}
