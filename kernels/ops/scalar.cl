/* What bools, integers and real floats share. */

INLINE b8 OF_SELF(truth)(SELF a) { return a != 0; }
INLINE b8 OF_SELF(equal)(SELF a, SELF b) { return a == b; }
INLINE b8 OF_SELF(less)(SELF a, SELF b) { return a < b; }
INLINE b8 OF_SELF(less_equal)(SELF a, SELF b) { return a <= b; }

/* The order of a sort, in which NaN is last. */
INLINE b8 OF_SELF(precedes)(SELF a, SELF b) { return !(a >= b) & (a == a); }

INLINE SELF OF_SELF(real)(SELF a) { return a; }
INLINE SELF OF_SELF(imag)(SELF a) { return 0; }
INLINE SELF OF_SELF(conj)(SELF a) { return a; }
INLINE SELF OF_SELF(abs2)(SELF a) { return OF_SELF(multiply)(a, a); }
