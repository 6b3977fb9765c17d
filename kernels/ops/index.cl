/* Faults, index arithmetic, and exact comparisons of i64 with u64. Not a template. */

/* `fault` is {kind, index, extent}. Only the first work-item to raise it fills it in. */
INLINE void raise_fault(global long *fault, int kind, long index, long extent)
{
    if (atomic_cmpxchg((volatile global int *)fault, 0, kind) == 0) {
        fault[1] = index;
        fault[2] = extent;
    }
}

INLINE b8 require_b8_i64(global long *fault, b8 holds, long kind, long detail)
{
    if (!holds)
        raise_fault(fault, kind, detail, 0);
    return holds;
}

INLINE long checked_position(global long *fault, ulong position, long index, long extent)
{
    enum { BAD_INDEX = 1 };
    if (position < (ulong)extent)
        return position;
    raise_fault(fault, BAD_INDEX, index, extent);
    return -1;
}

INLINE long check_index_i64(global long *fault, long index, long extent)
{
    return checked_position(fault, index < 0 ? index + extent : index, index, extent);
}

INLINE long check_index_u64_i64(global long *fault, ulong index, long extent)
{
    return checked_position(fault, index, index, extent);
}

INLINE long quotient_i64(long a, long b) { return (ulong)a / (ulong)b; }

INLINE long rank_u32_i64(uint word, long end, long k, long room)
{
    const uint from_here = word >> (k & 31);
    const long rank = end - popcount(from_here);
    return (from_here & 1) && rank < room ? rank : -1;
}

#define OP_MIXED(name, is)                                                               \
    INLINE b8 name##_i64_u64(long a, ulong b) { return a < 0 ? 0 is 1 : (ulong)a is b; } \
    INLINE b8 name##_u64_i64(ulong a, long b) { return b < 0 ? 1 is 0 : a is(ulong) b; }
OP_MIXED(equal, ==)
OP_MIXED(not_equal, !=)
OP_MIXED(less, <)
OP_MIXED(less_equal, <=)
OP_MIXED(greater, >)
OP_MIXED(greater_equal, >=)
#undef OP_MIXED
