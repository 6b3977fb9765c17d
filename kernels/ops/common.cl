/* What every dtype derives from its own helpers. */

INLINE b8 OF_SELF(not_equal)(SELF a, SELF b) { return !OF_SELF(equal)(a, b); }
INLINE b8 OF_SELF(greater)(SELF a, SELF b) { return OF_SELF(less)(b, a); }
INLINE b8 OF_SELF(greater_equal)(SELF a, SELF b) { return OF_SELF(less_equal)(b, a); }

INLINE SELF OF_SELF(positive)(SELF a) { return a; }
INLINE SELF OF_SELF(square)(SELF a) { return OF_SELF(multiply)(a, a); }

/* A NaN on either side wins. */
INLINE SELF OF_SELF(minimum)(SELF a, SELF b)
{
    return OF_SELF(isnan)(a) | OF_SELF(less_equal)(a, b) ? a : b;
}

INLINE SELF OF_SELF(maximum)(SELF a, SELF b)
{
    return OF_SELF(isnan)(a) | OF_SELF(less_equal)(b, a) ? a : b;
}

INLINE SELF OF_SELF(clip)(SELF a, SELF low, SELF high)
{
    return OF_SELF(minimum)(OF_SELF(maximum)(a, low), high);
}

#if SELF_BITS == 1
INLINE b8 where_b8(b8 condition, b8 a, b8 b) { return condition ? a : b; }
#else
INLINE SELF OF_SELF(where_b8)(b8 condition, SELF a, SELF b) { return condition ? a : b; }
#endif
