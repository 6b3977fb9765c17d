/* Integers, and bool as an integer that any value but 0 fits as 1.
 *
 * Sums and products are taken in an unsigned type that is not promoted, so that they wrap. */

#if SELF_BITS == 64
#define SELF_WRAPPING ulong
#else
#define SELF_WRAPPING uint
#endif

typedef SELF OP_JOIN(SELF, _stored);

INLINE SELF OF_SELF(fit)(SELF_WRAPPING x) { return SELF_BITS == 1 ? (SELF)(x != 0) : (SELF)x; }
INLINE SELF OF_SELF(unpack)(SELF x) { return OF_SELF(fit)(x); }
INLINE SELF OF_SELF(pack)(SELF x) { return x; }

INLINE b8 OF_SELF(isnan)(SELF a) { return 0; }
INLINE b8 OF_SELF(isinf)(SELF a) { return 0; }
INLINE b8 OF_SELF(isfinite)(SELF a) { return 1; }
INLINE b8 OF_SELF(signbit)(SELF a) { return a < 0; }

INLINE SELF OF_SELF(ceil)(SELF a) { return a; }
INLINE SELF OF_SELF(floor)(SELF a) { return a; }
INLINE SELF OF_SELF(round)(SELF a) { return a; }
INLINE SELF OF_SELF(trunc)(SELF a) { return a; }

INLINE SELF OF_SELF(add)(SELF a, SELF b) { return OF_SELF(fit)((SELF_WRAPPING)a + b); }
INLINE SELF OF_SELF(subtract)(SELF a, SELF b) { return OF_SELF(fit)((SELF_WRAPPING)a - b); }
INLINE SELF OF_SELF(multiply)(SELF a, SELF b) { return OF_SELF(fit)((SELF_WRAPPING)a * b); }
INLINE SELF OF_SELF(negative)(SELF a) { return OF_SELF(subtract)(0, a); }

/* A comparison and a negation would become an LLVM intrinsic that Oclgrind lacks. */
INLINE SELF OF_SELF(abs)(SELF a) { return (SELF)abs(a); }

INLINE SELF OF_SELF(sign)(SELF a) { return (a > 0) - (a < 0); }
INLINE SELF OF_SELF(reciprocal)(SELF a) { return OF_SELF(abs)(a) == 1 ? a : 0; }

INLINE SELF OF_SELF(bitwise_and)(SELF a, SELF b) { return a & b; }
INLINE SELF OF_SELF(bitwise_or)(SELF a, SELF b) { return a | b; }
INLINE SELF OF_SELF(bitwise_xor)(SELF a, SELF b) { return a ^ b; }
INLINE SELF OF_SELF(bitwise_invert)(SELF a) { return a ^ OF_SELF(fit)(-1); }

INLINE SELF OF_SELF(popcount)(SELF a) { return popcount(a); }

/* Flipping the sign bit puts signed integers in the order of unsigned ones. */
INLINE SELF_WRAPPING OF_SELF(sort_key)(SELF a, b8 descending)
{
    const SELF_WRAPPING sign = (SELF)-1 < 0 ? (SELF_WRAPPING)1 << (SELF_BITS - 1) : 0;
    const SELF_WRAPPING key = (SELF_WRAPPING)a + sign;
    return descending ? ~key : key;
}

/* A negative count is a huge one, and shifts every bit out. */
INLINE SELF OF_SELF(bitwise_left_shift)(SELF a, SELF count)
{
    return (SELF_WRAPPING)count < SELF_BITS ? (SELF)((SELF_WRAPPING)a << count) : 0;
}

INLINE SELF OF_SELF(bitwise_right_shift)(SELF a, SELF count)
{
    return (SELF_WRAPPING)count < SELF_BITS ? a >> count : -(a < 0);
}

/* Dividing by 0, or the least integer by -1, is undefined: both divide by 1 instead. */
INLINE SELF OF_SELF(safe_divisor)(SELF b) { return OF_SELF(abs)(b) == 1 || b == 0 ? 1 : b; }

INLINE SELF OF_SELF(floor_divide)(SELF a, SELF b)
{
    const SELF divisor = OF_SELF(safe_divisor)(b);
    const SELF floored = a / divisor - (a % divisor != 0 && (a < 0) != (b < 0));
    return divisor == 1 ? OF_SELF(multiply)(a, b) : floored;
}

INLINE SELF OF_SELF(remainder)(SELF a, SELF b)
{
    const SELF rest = a % OF_SELF(safe_divisor)(b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE SELF OF_SELF(pow)(SELF base, SELF exponent)
{
    SELF_WRAPPING power = 1, square = exponent < 0 ? OF_SELF(reciprocal)(base) : base;
    for (SELF_WRAPPING bits = exponent; bits; bits >>= 1, square *= square)
        power *= bits & 1 ? square : 1;
    return OF_SELF(fit)(power);
}

#undef SELF_WRAPPING
