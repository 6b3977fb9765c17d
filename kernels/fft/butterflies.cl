/* Forward DFTs of up to 35 points, in place and in natural order.
 *
 *   VECTORS      a point holds eight transforms' values, not one's
 *   RADICES      the sizes that are used, as bits
 *   MOST_POINTS  the most that a work-item holds */

#if !VECTORS
typedef real lanes_t;
#elif DOUBLE_POINTS
typedef double8 lanes_t;
#else
typedef float8 lanes_t;
#endif

#if VECTORS
#undef negated
#define negated(lanes) (-(lanes))
#endif

/* The real part is x, and the imaginary part y. Mesa miscompiles copies of a struct (see COPIED),
 * so it gets a vector. NVIDIA's compiler makes faster code of the struct. */
#ifdef GA_MESA
typedef complex_t point;
#else
typedef struct {
    lanes_t x, y;
} point;
#endif

INLINE point point_of(lanes_t re, lanes_t im)
{
    const point p = {re, im};
    return p;
}

INLINE point plus(point a, point b)
{
    return point_of(a.x + b.x, a.y + b.y);
}

INLINE point minus(point a, point b)
{
    return point_of(a.x - b.x, a.y - b.y);
}

INLINE point times(point a, point b)
{
    return point_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE point conjugate(point a)
{
    return point_of(a.x, negated(a.y));
}

/* Times -i. */
INLINE point quarter_turn(point a)
{
    return point_of(a.y, negated(a.x));
}

/* The same value in every lane. */
INLINE point splat(complex_t z)
{
    return point_of(z.x, z.y);
}

/* exp(-2 pi i k / n), for constants. */
INLINE point root(constant real (*roots)[2], const int k, const int n)
{
    const int turn = k % n;
    if (2 * turn > n)
        return point_of(roots[n - turn][0], roots[n - turn][1]);
    return point_of(roots[turn][0], -roots[turn][1]);
}

INLINE point rotate_point(point a, constant real (*roots)[2], const int k, const int n)
{
    if (k == 0)
        return a;
    return 4 * k == n ? quarter_turn(a) : times(a, root(roots, k, n));
}

INLINE void dft2(point *v)
{
    const point difference = minus(v[0], v[1]);
    v[0] = plus(v[0], v[1]);
    v[1] = difference;
}

INLINE void dft4(point *v)
{
    const point even_sum = plus(v[0], v[2]), even_difference = minus(v[0], v[2]);
    const point odd_sum = plus(v[1], v[3]), odd_difference = quarter_turn(minus(v[1], v[3]));
    v[0] = plus(even_sum, odd_sum);
    v[1] = plus(even_difference, odd_difference);
    v[2] = minus(even_sum, odd_sum);
    v[3] = minus(even_difference, odd_difference);
}

/* An odd size, directly: points j and n - j share their cosines and sines. */
#define DEFINE_ODD(n)                                                                           \
    INLINE void dft##n(point *v)                                                                \
    {                                                                                           \
        const point first = v[0];                                                               \
        point sums[n / 2], differences[n / 2];                                                  \
        EACH(j, n / 2) {                                                                        \
            sums[j] = plus(v[j + 1], v[n - 1 - j]);                                             \
            differences[j] = quarter_turn(minus(v[n - 1 - j], v[j + 1]));                       \
            v[0] = plus(v[0], sums[j]);                                                         \
        }                                                                                       \
        EACH(k, n / 2) {                                                                        \
            point even = first, odd = point_of(-0.0f, -0.0f);                                   \
            EACH(j, n / 2) {                                                                    \
                const point w = root(roots##n, (j + 1) * (k + 1), n);                           \
                even = point_of(even.x + w.x * sums[j].x, even.y + w.x * sums[j].y);            \
                odd = point_of(odd.x + w.y * differences[j].x, odd.y + w.y * differences[j].y); \
            }                                                                                   \
            v[k + 1] = plus(even, odd);                                                         \
            v[n - 1 - k] = minus(even, odd);                                                    \
        }                                                                                       \
    }

/* A size a * b, by Cooley and Tukey, with twiddles from the roots of `circle`. */
#define DEFINE_TWIDDLED(n, a, b, circle)                                                       \
    INLINE void dft##n(point *v)                                                               \
    {                                                                                          \
        point grid[b][a];                                                                      \
        EACH(j, b) {                                                                           \
            EACH(i, a)                                                                         \
                grid[j][i] = v[i * b + j];                                                     \
            dft##a(grid[j]);                                                                   \
        }                                                                                      \
        EACH(i, a) {                                                                           \
            point line[b];                                                                     \
            EACH(j, b)                                                                         \
                line[j] = rotate_point(grid[j][i], roots##circle, circle / n * i * j, circle); \
            dft##b(line);                                                                      \
            EACH(j, b)                                                                         \
                v[i + a * j] = line[j];                                                        \
        }                                                                                      \
    }

/* A size a * b with no common factor, by Good and Thomas: it needs no twiddles. */
#define DEFINE_COPRIME(n, a, b)                   \
    INLINE void dft##n(point *v)                  \
    {                                             \
        point grid[a][b];                         \
        EACH(j, b) {                              \
            point line[a];                        \
            EACH(i, a)                            \
                line[i] = v[(i * b + j * a) % n]; \
            dft##a(line);                         \
            EACH(i, a)                            \
                grid[i][j] = line[i];             \
        }                                         \
        EACH(i, a)                                \
            dft##b(grid[i]);                      \
        EACH(k, n)                                \
            v[k] = grid[k % a][k % b];            \
    }

DEFINE_ODD(3)
DEFINE_ODD(5)
DEFINE_ODD(7)
DEFINE_ODD(11)
DEFINE_ODD(13)
DEFINE_TWIDDLED(8, 4, 2, 32)
DEFINE_TWIDDLED(9, 3, 3, 9)
DEFINE_TWIDDLED(16, 4, 4, 32)
DEFINE_TWIDDLED(25, 5, 5, 25)
DEFINE_TWIDDLED(27, 9, 3, 27)
DEFINE_TWIDDLED(32, 8, 4, 32)
DEFINE_COPRIME(6, 2, 3)
DEFINE_COPRIME(10, 2, 5)
DEFINE_COPRIME(12, 4, 3)
DEFINE_COPRIME(14, 2, 7)
DEFINE_COPRIME(15, 3, 5)
DEFINE_COPRIME(18, 2, 9)
DEFINE_COPRIME(20, 4, 5)
DEFINE_COPRIME(21, 3, 7)
DEFINE_COPRIME(24, 8, 3)
DEFINE_COPRIME(28, 4, 7)
DEFINE_COPRIME(30, 6, 5)
DEFINE_COPRIME(35, 5, 7)

/* Transforms `count` consecutive sets of `radix` points, among the first MOST_POINTS. Both are
 * constants, but the loops' bounds are literal: a compiler would otherwise unroll every size before
 * it picks one. */
INLINE void butterflies_of(point *v, const int radix, const int count)
{
#define CASE(n)                         \
    if (RADICES >> n & 1 && radix == n) \
        EACH(set, MOST_POINTS / n)      \
            if (set < count)            \
                dft##n(v + set * n);
    // clang-format off
    CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11) CASE(12)
    CASE(13) CASE(14) CASE(15) CASE(16) CASE(18) CASE(20) CASE(21) CASE(24) CASE(25) CASE(27)
    CASE(28) CASE(30) CASE(32) CASE(35)
    // clang-format on
}

/* ---- What the transforms of both styles share ---- */

/* The dtype of a transform's input or output. */
#define FFT_VALUE(pairs) OP_JOIN(FFT_VALUE_, pairs)
#define FFT_VALUE_0 complex_t
#define FFT_VALUE_1 real

#define TABLE (MEMORY(TABLE_STREAM, const complex_t))

/* A result of Bluestein's convolution, which was done between conjugates with half the filter. */
INLINE point dechirped(point halved, point chirp)
{
    return times(conjugate(halved), plus(chirp, chirp));
}

/* Point k of a real signal's spectrum, from points k and LENGTH - k of its pairs' transform. It is
 * their weighted mean, which unlike their sum and difference cannot overflow before the result
 * does. Between conjugates, the same mean leads back. */
INLINE point mirror_mean(point z, point mirror, complex_t weight)
{
    const real re = weight.x, im = weight.y, rest = 1 - re;
    mirror = conjugate(mirror);
    return point_of(re * z.x - im * z.y + im * mirror.y + rest * mirror.x,
                    re * z.y + im * z.x - im * mirror.x + rest * mirror.y);
}

/* Of frequency k of a real signal, the imaginary part of its mirror image if it is past the middle.
 * A frequency that is its own image is real. */
INLINE real mirrored_imaginary(real part, index_t k, const index_t length)
{
    return k == 0 || k == length - k ? 0 : k > length / 2 ? negated(part) : part;
}
