/* What comes before the helpers of any dtype.
 *
 * The other files here are templates, which recipe/emit.c instantiates for each dtype with:
 *
 *   SELF          the dtype's name, which is also the type that its values are computed in
 *   SELF_BITS     its width in memory; 1 for bool
 *   SELF_BUILTIN  OpenCL's own name for that type; none for bool
 *   PART          the dtype of its real part: itself, unless it is complex
 *
 * A helper is named for its operation and its operands: add_f32, multiply_c64_f32. The cheap ones
 * use operators rather than built-in functions, which can keep a CPU's compiler from vectorising.
 */

#define INLINE static inline __attribute__((always_inline))

/* For long code that a kernel uses several times. NVIDIA's compiler takes time for each copy that
 * it inlines, and its calls pass numbers and vectors in registers. */
#ifdef __NV_CL_C_VERSION
#define CALLED static __attribute__((noinline))
#else
#define CALLED INLINE
#endif

/* A name is pasted before it can expand: a driver may define `abs` or `sin` as a macro. */
#define OP_PASTE(a, b) a##b
#define OP_JOIN(a, b) OP_PASTE(a, b)
#define OF_SELF(name) OP_JOIN(name##_, SELF)
#define OF_PART(name) OP_JOIN(name##_, PART)

/* A constant in the precision of PART. */
#define PART_LITERAL(x) OF_PART(OP_LITERAL)(x)
#define OP_LITERAL_f16(x) x##f
#define OP_LITERAL_f32(x) x##f
#define OP_LITERAL_f64(x) x
#define PART_LN2 PART_LITERAL(0.69314718055994530942)
#define PART_HALF_PI PART_LITERAL(1.57079632679489661923)

#define SORT_ROOM (1 << 16) /* see sort_key in real.cl */

typedef uchar b8; /* 0 or 1 */

INLINE b8 logical_not_b8(b8 a) { return a ^ 1; }
INLINE b8 logical_and_b8(b8 a, b8 b) { return a & b; }
INLINE b8 logical_or_b8(b8 a, b8 b) { return a | b; }
INLINE b8 logical_xor_b8(b8 a, b8 b) { return a ^ b; }

/* These need no cl_khr_fp16. They copy the sign, as NVIDIA's conversions drop a NaN's. */
INLINE float from_half(ushort bits)
{
    return as_float(as_uint(vload_half(0, (const half *)&bits)) | (uint)(bits & 0x8000) << 16);
}

INLINE ushort to_half_f32(float x)
{
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits | (as_uint(x) >> 16 & 0x8000);
}
