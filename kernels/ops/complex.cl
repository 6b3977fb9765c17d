/* Complex arithmetic. A number is a vector of two: x is its real part, and y its imaginary one. The
 * common operations name the parts, so that a CPU's compiler can vectorise across numbers. */

typedef SELF OP_JOIN(SELF, _stored);

INLINE SELF OF_SELF(fit)(SELF z) { return z; }
INLINE SELF OF_SELF(unpack)(SELF z) { return z; }
INLINE SELF OF_SELF(pack)(SELF z) { return z; }

INLINE b8 OF_SELF(truth)(SELF z) { return (z.x != 0) | (z.y != 0); }
INLINE b8 OF_SELF(isnan)(SELF z) { return OF_PART(isnan)(z.x) | OF_PART(isnan)(z.y); }
INLINE b8 OF_SELF(isinf)(SELF z) { return OF_PART(isinf)(z.x) | OF_PART(isinf)(z.y); }
INLINE b8 OF_SELF(isfinite)(SELF z) { return OF_PART(isfinite)(z.x) & OF_PART(isfinite)(z.y); }

/* The order is by real part, then by imaginary part. A NaN in either has no place in it. */
INLINE b8 OF_SELF(equal)(SELF a, SELF b) { return (a.x == b.x) & (a.y == b.y); }

INLINE b8 OF_SELF(less)(SELF a, SELF b)
{
    return a.x == b.x ? a.y < b.y : (a.x < b.x) & (a.y == a.y) & (b.y == b.y);
}

INLINE b8 OF_SELF(less_equal)(SELF a, SELF b) { return OF_SELF(less)(a, b) | OF_SELF(equal)(a, b); }

/* The order of a sort: no NaN, a NaN imaginary part, a NaN real part, and then both. */
INLINE b8 OF_SELF(precedes)(SELF a, SELF b)
{
    const int lead = 2 * ((b.x != b.x) - (a.x != a.x)) + (b.y != b.y) - (a.y != a.y);
    return lead ? lead > 0 : (a.x < b.x) | (!(a.x > b.x) & (a.y < b.y));
}

INLINE SELF OF_PART(complex)(PART re, PART im) { return (SELF)(re, im); }
INLINE PART OF_SELF(real)(SELF z) { return z.x; }
INLINE PART OF_SELF(imag)(SELF z) { return z.y; }
INLINE PART OF_SELF(abs)(SELF z) { return OF_PART(hypot)(z.x, z.y); }
INLINE PART OF_SELF(abs2)(SELF z) { return z.x * z.x + z.y * z.y; }
INLINE PART OF_SELF(angle)(SELF z) { return atan2(z.y, z.x); }
INLINE SELF OF_SELF(conj)(SELF z) { return (SELF)(z.x, OF_PART(negative)(z.y)); }
INLINE SELF OF_SELF(negative)(SELF z)
{
    return (SELF)(OF_PART(negative)(z.x), OF_PART(negative)(z.y));
}
INLINE SELF OF_SELF(round)(SELF z) { return (SELF)(OF_PART(round)(z.x), OF_PART(round)(z.y)); }

INLINE SELF OF_SELF(add)(SELF a, SELF b) { return (SELF)(a.x + b.x, a.y + b.y); }
INLINE SELF OF_SELF(subtract)(SELF a, SELF b) { return (SELF)(a.x - b.x, a.y - b.y); }

INLINE SELF OF_SELF(multiply)(SELF a, SELF b)
{
    return (SELF)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE SELF OP_JOIN(OF_SELF(multiply), OF_PART())(SELF a, PART b)
{
    return (SELF)(a.x * b, a.y * b);
}
INLINE SELF OP_JOIN(OF_PART(multiply), OF_SELF())(PART a, SELF b)
{
    return (SELF)(a * b.x, a * b.y);
}

#if defined __NV_CL_C_VERSION && SELF_BITS == 64
/* NVIDIA's division has a branch, which keeps neighbouring elements from overlapping. Here both
 * parts share a reciprocal, as they do in NumPy, of a divisor that is scaled to keep it normal. */
INLINE SELF OP_JOIN(OF_SELF(divide), OF_PART())(SELF a, PART b)
{
    const PART scale = fabs(b) < 0x1p-64f ? 0x1p32f : fabs(b) > 0x1p64f ? 0x1p-32f : 1;
    PART inverse;
    __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b * scale));
    return a * scale * inverse;
}
#else
INLINE SELF OP_JOIN(OF_SELF(divide), OF_PART())(SELF a, PART b) { return a / b; }
#endif

/* Smith's method: dividing through by the divisor's larger part forms no squares to overflow. */
INLINE SELF OF_SELF(divide)(SELF a, SELF b)
{
    const bool steep = fabs(b.y) > fabs(b.x);
    const SELF top = steep ? (SELF)(a.y, -a.x) : a, bottom = steep ? (SELF)(b.y, -b.x) : b;
    const PART slope = bottom.y / bottom.x;
    const SELF turned = (SELF)(top.x + top.y * slope, top.y - top.x * slope);
    return OF_SELF(truth)(b) ? turned / (bottom.x + bottom.y * slope) : a * (PART)INFINITY;
}

INLINE SELF OF_SELF(reciprocal)(SELF z) { return OF_SELF(divide)((SELF)(1, 0), z); }

#if SELF_BITS == 128
INLINE float2 narrow_c128(c128 z) { return (float2)((float)z.x, (float)z.y); }
INLINE c128 widen_c64(float2 z) { return (c128)((f64)z.x, (f64)z.y); }
#endif
