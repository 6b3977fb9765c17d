/* Real floats. f16 is computed as f32, and `fit` rounds each result to half. */

#if SELF_BITS == 16
typedef ushort f16_stored;
INLINE f16 unpack_f16(ushort x) { return from_half(x); }
INLINE ushort pack_f16(f16 x) { return to_half_f32(x); }
#else
typedef SELF OP_JOIN(SELF, _stored);
INLINE SELF OF_SELF(unpack)(SELF x) { return x; }
INLINE SELF OF_SELF(pack)(SELF x) { return x; }
#endif

#if SELF_BITS == 64
/* Straight to half: going through f32 would round twice. */
INLINE ushort to_half_f64(f64 x)
{
#ifdef GA_MESA
    x = fabs(x) > FLT_MAX ? copysign((f64)INFINITY, x) : x; /* or it would give NaN */
#endif
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
}
#endif

INLINE SELF OF_SELF(fit)(SELF x) { return OF_SELF(unpack)(OF_SELF(pack)(x)); }

#ifdef __NV_CL_C_VERSION
/* There the built-in conversion is one instruction. */
#define OP_SATURATING(name, type, low, high) \
    INLINE type OF_SELF(saturate_##name)(SELF x) { return x == x ? convert_##type##_sat(x) : 0; }
#else
/* `high` may round up to a power of two, which is then the least value out of range. */
#define OP_SATURATING(name, type, low, high)                                       \
    INLINE type OF_SELF(saturate_##name)(SELF x)                                   \
    {                                                                              \
        return x >= (SELF)high ? high : x > (SELF)low ? (type)x : x < 0 ? low : 0; \
    }
#endif
OP_SATURATING(i8, char, SCHAR_MIN, SCHAR_MAX)
OP_SATURATING(i16, short, SHRT_MIN, SHRT_MAX)
OP_SATURATING(i32, int, INT_MIN, INT_MAX)
OP_SATURATING(i64, long, LONG_MIN, LONG_MAX)
OP_SATURATING(u8, uchar, 0, UCHAR_MAX)
OP_SATURATING(u16, ushort, 0, USHRT_MAX)
OP_SATURATING(u32, uint, 0, UINT_MAX)
OP_SATURATING(u64, ulong, 0, ULONG_MAX)
#undef OP_SATURATING

INLINE b8 OF_SELF(isnan)(SELF a) { return a != a; }
INLINE b8 OF_SELF(isinf)(SELF a) { return fabs(a) == INFINITY; }
INLINE b8 OF_SELF(isfinite)(SELF a) { return fabs(a) < INFINITY; }
INLINE b8 OF_SELF(signbit)(SELF a) { return copysign((SELF)1, a) < 0; }

INLINE SELF OF_SELF(abs)(SELF a) { return fabs(a); }

/* Intel's CPU runtime takes a negation to be the same for all work-items, and keeps only one across
 * a barrier. So there the sign flips by a bit that its compiler cannot know. */
INLINE SELF OF_SELF(negative)(SELF a)
{
#if !defined cl_intel_subgroups
    return -a;
#elif SELF_BITS == 64
    return as_f64(as_ulong(a) ^ (ulong)(get_work_dim() > 0) << 63);
#else
    return as_float(as_uint(a) ^ (uint)(get_work_dim() > 0) << 31);
#endif
}

INLINE SELF OF_SELF(sign)(SELF a) { return a != a ? a : (SELF)((a > 0) - (a < 0)); }
INLINE SELF OF_SELF(copysign)(SELF a, SELF b) { return copysign(a, b); }
INLINE SELF OF_SELF(ceil)(SELF a) { return ceil(a); }
INLINE SELF OF_SELF(floor)(SELF a) { return floor(a); }

#if SELF_BITS == 64 && defined GA_MESA
/* In Mesa's f64, rint(1.5) is 1, trunc(-0.5) has no sign, and fmod is not exact. */
INLINE f64 trunc_f64(f64 a) { return copysign(floor(fabs(a)), a); }

INLINE f64 round_f64(f64 a)
{
    const f64 below = floor(fabs(a)), excess = fabs(a) - below;
    const bool is_odd = 2 * floor(below / 2) != below;
    return copysign(below + (excess > 0.5 || (excess == 0.5 && is_odd)), a);
}

/* Long division, in which every subtraction is exact. */
INLINE f64 fmod_f64(f64 a, f64 b)
{
    const f64 divisor = fabs(b);
    f64 rest = fabs(a), multiple = divisor;
    if (!(rest < INFINITY && divisor > 0))
        return NAN;
    while (2 * multiple <= rest)
        multiple *= 2;
    for (; rest >= divisor; multiple /= 2)
        rest -= rest >= multiple ? multiple : 0;
    return copysign(rest, a);
}
#else
INLINE SELF OF_SELF(trunc)(SELF a) { return trunc(a); }
INLINE SELF OF_SELF(round)(SELF a) { return rint(a); }
INLINE SELF OF_SELF(fmod)(SELF a, SELF b) { return fmod(a, b); }
#endif

INLINE SELF OF_SELF(add)(SELF a, SELF b) { return OF_SELF(fit)(a + b); }
INLINE SELF OF_SELF(subtract)(SELF a, SELF b) { return OF_SELF(fit)(a - b); }
INLINE SELF OF_SELF(multiply)(SELF a, SELF b) { return OF_SELF(fit)(a * b); }
INLINE SELF OF_SELF(divide)(SELF a, SELF b) { return OF_SELF(fit)(a / b); }
INLINE SELF OF_SELF(reciprocal)(SELF a) { return OF_SELF(fit)(1 / a); }

INLINE SELF OF_SELF(sqrt)(SELF a) { return OF_SELF(fit)(sqrt(a)); }
INLINE SELF OF_SELF(exp)(SELF a) { return OF_SELF(fit)(exp(a)); }
INLINE SELF OF_SELF(expm1)(SELF a) { return OF_SELF(fit)(expm1(a)); }
INLINE SELF OF_SELF(log1p)(SELF a) { return OF_SELF(fit)(log1p(a)); }
INLINE SELF OF_SELF(tan)(SELF a) { return OF_SELF(fit)(tan(a)); }
INLINE SELF OF_SELF(asin)(SELF a) { return OF_SELF(fit)(asin(a)); }
INLINE SELF OF_SELF(acos)(SELF a) { return OF_SELF(fit)(acos(a)); }
INLINE SELF OF_SELF(atan)(SELF a) { return OF_SELF(fit)(atan(a)); }
INLINE SELF OF_SELF(sinh)(SELF a) { return OF_SELF(fit)(sinh(a)); }
INLINE SELF OF_SELF(cosh)(SELF a) { return OF_SELF(fit)(cosh(a)); }
INLINE SELF OF_SELF(tanh)(SELF a) { return OF_SELF(fit)(tanh(a)); }
INLINE SELF OF_SELF(asinh)(SELF a) { return OF_SELF(fit)(asinh(a)); }
INLINE SELF OF_SELF(acosh)(SELF a) { return OF_SELF(fit)(acosh(a)); }
INLINE SELF OF_SELF(atanh)(SELF a) { return OF_SELF(fit)(atanh(a)); }
INLINE SELF OF_SELF(erf)(SELF a) { return OF_SELF(fit)(erf(a)); }
INLINE SELF OF_SELF(erfc)(SELF a) { return OF_SELF(fit)(erfc(a)); }
INLINE SELF OF_SELF(atan2)(SELF a, SELF b) { return OF_SELF(fit)(atan2(a, b)); }
INLINE SELF OF_SELF(angle)(SELF a) { return OF_SELF(atan2)(0, a); }
INLINE SELF OF_SELF(pow)(SELF a, SELF b) { return OF_SELF(fit)(pow(a, b)); }

/* Dividing in two steps keeps the divisor from overflowing. */
INLINE SELF OF_SELF(sinc)(SELF a)
{
    const SELF size = fabs(a);
    return size < 0x1p-30f
               ? 1
               : OF_SELF(fit)(size == floor(size) ? size - size
                                                  : sinpi(size) / (2 * PART_HALF_PI) / size);
}

/* The root of 0, or of a float from 2^-100 to 2^100. NVIDIA's built-in takes these same steps after
 * a branch for the other cases, and that branch keeps neighbouring elements from overlapping. */
INLINE SELF OF_SELF(root_in_range)(SELF square)
{
#if defined __NV_CL_C_VERSION && SELF_BITS < 64
    const SELF inverse = native_rsqrt(square + 0x1p-126f), root = square * inverse;
    return fma(fma(-root, root, square), 0.5f * inverse, root);
#else
    return sqrt(square);
#endif
}

/* Scaling by a power of two keeps the squares in range, at a fraction of the built-in's cost. */
INLINE SELF OF_SELF(hypot)(SELF a, SELF b)
{
    /* The larger exponent, rounded down in steps of 4, keeps both powers normal whatever it is. */
    const SELF size = fabs(a) > fabs(b) ? fabs(a) : fabs(b);
#if SELF_BITS == 64
    const ulong exponent = as_ulong(size) & 0x7fcUL << 52;
    const SELF scale = as_f64((0x7fdUL << 52) - exponent), unscale = as_f64(exponent + (1UL << 52));
#else
    const uint exponent = as_uint(size) & 0xfcU << 23;
    const SELF scale = as_float((0xfdU << 23) - exponent),
               unscale = as_float(exponent + (1U << 23));
#endif
    const SELF x = a * scale, y = b * scale,
               length = OF_SELF(root_in_range)(x * x + y * y) * unscale;
    return OF_SELF(isinf)(a) | OF_SELF(isinf)(b) ? INFINITY : OF_SELF(fit)(length);
}

/* Equal infinities would give NaN for their difference. */
INLINE SELF OF_SELF(logaddexp)(SELF a, SELF b)
{
    const SELF gap = a == b ? 0 : fabs(a - b);
    return OF_SELF(fit)((a > b ? a : b) + log1p(exp(-gap)));
}

INLINE SELF OF_SELF(remainder)(SELF a, SELF b)
{
    const SELF rest = OF_SELF(fmod)(a, b);
    return rest == 0 ? copysign((SELF)0, b) : OF_SELF(fit)((rest < 0) != (b < 0) ? rest + b : rest);
}

/* floor(a / b) would be wrong where the division rounds up to an integer. */
INLINE SELF OF_SELF(floor_divide)(SELF a, SELF b)
{
    const SELF rest = OF_SELF(fmod)(a, b);
    const SELF floored = OF_SELF(round)((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? a / b : OF_SELF(fit)(copysign(floored, copysign((SELF)1, a) * b));
}

INLINE SELF OF_SELF(nextafter)(SELF a, SELF b)
{
#if SELF_BITS == 16
    const ushort away = (a < b) == (a > 0) ? 1 : -1;
    const f16 next = a == 0 ? copysign(0x1p-24f, b) : unpack_f16(pack_f16(a) + away);
    return a == b ? b : a < b || a > b ? next : NAN;
#else
    return nextafter(a, b);
#endif
}

/* Keys rise from the negative numbers through 0 to the positive ones, and then NaN. The SORT_ROOM
 * keys from those of 0 and of NaN are unused, for a sort to tell equal elements apart by. */
#if SELF_BITS == 64
#define SELF_WORD ulong
#else
#define SELF_WORD uint
#endif

INLINE SELF_WORD OF_SELF(sort_key)(SELF a, b8 descending)
{
    const SELF_WORD sign = (SELF_WORD)1 << (8 * sizeof a - 1), bits = OP_JOIN(as_, SELF_WORD)(a);
    const SELF_WORD size = bits & ~sign, infinity = OP_JOIN(as_, SELF_WORD)((SELF)INFINITY);
    const bool is_low = (descending ? bits : bits - sign) <= infinity || size == 0;
    return is_low ? sign - size : sign + SORT_ROOM + (size > infinity ? infinity + 1 : size);
}

#undef SELF_WORD
