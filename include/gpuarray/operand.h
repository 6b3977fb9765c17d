/* Operands: where a function takes a ga_operand, a macro of the same name lets you pass an array or
 * a plain number, as in ga_multiply(GA_NEW, x, 2.0).
 *
 * A plain number is weak, as a Python number is in NumPy 2: it brings its kind (bool, integer, real
 * or complex) but not its C type. An f32 array times 2.0 is f32, and an i16 array times 0.5f is
 * f64. An integer that does not fit the integer dtype that it takes is GA_ERR_DTYPE. */
#pragma once

#include <gpuarray/types.h>

#ifdef __cplusplus
#include <complex>
#include <type_traits>
#endif

typedef enum ga_operand_kind {
    GA_OPERAND_ARRAY,   /* in `array`, which is borrowed */
    GA_OPERAND_BOOL,    /* in `i` */
    GA_OPERAND_INT,     /* in `i` */
    GA_OPERAND_UINT,    /* in the bits of `i` */
    GA_OPERAND_REAL,    /* in `re` */
    GA_OPERAND_COMPLEX, /* in `re` and `im` */
    GA_OPERAND_HOST,    /* `i` bytes at the address in `array`: see ga_host_buffer */
} ga_operand_kind;

/* An array or a number. It has no union, so that FFIs can pass it by value. */
typedef struct ga_operand {
    int32_t kind;  /* a ga_operand_kind */
    int32_t dtype; /* a number's ga_dtype; GA_AUTO if it is weak */
    const ga_array *array;
    int64_t i;
    double re, im;
} ga_operand;

/* These never fail: a call that takes the operand reports what is wrong with it. */
GA_API ga_operand ga_operand_array(const ga_array *a);
GA_API ga_operand ga_operand_bool(bool x);
GA_API ga_operand ga_operand_int(int64_t x);
GA_API ga_operand ga_operand_uint(uint64_t x);
GA_API ga_operand ga_operand_real(double x);
GA_API ga_operand ga_operand_complex(double re, double im);

/* A number that is not weak: it is cast to `dtype`, and promotes as an array of that dtype does. */
GA_API ga_operand ga_scalar(ga_dtype dtype, ga_operand x);
#define ga_scalar(dtype, x) ga_scalar(dtype, GA_ONCE_(x))

/* A borrowed list of operands. GA_ARGS(x, y, 2.0) makes one of 1 to 16, as a literal that lives as
 * long as those of GA_SHAPE. */
typedef struct ga_args {
    const ga_operand *v;
    int n;
} ga_args;

/* GA_OPERAND(x) wraps an array, a number or an operand, and evaluates x once. In C before C23,
 * `true` and `a < b` are ints: write (bool)true for a bool. */
#ifdef __cplusplus

inline ga_operand ga_operand_of_(ga_operand x)
{
    return x;
}

inline ga_operand ga_operand_of_(const ga_array *a)
{
    return ga_operand_array(a);
}

template <typename T> ga_operand ga_operand_of_(std::complex<T> x)
{
    return ga_operand_complex(static_cast<double>(x.real()), static_cast<double>(x.imag()));
}

template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
ga_operand ga_operand_of_(T x)
{
    if constexpr (std::is_same_v<T, bool>)
        return ga_operand_bool(x);
    else if constexpr (std::is_floating_point_v<T>)
        return ga_operand_real(static_cast<double>(x));
    else if constexpr (std::is_unsigned_v<T>)
        return ga_operand_uint(x);
    else
        return ga_operand_int(static_cast<int64_t>(x));
}

inline ga_args ga_args_of_(std::initializer_list<ga_operand> list)
{
    return {list.begin(), static_cast<int>(list.size())};
}

#define GA_OPERAND(x) ga_operand_of_(x)
#define GA_ONCE_ GA_OPERAND
#define GA_ARGS(...) ga_args_of_({GA_ARGS_EACH_(__VA_ARGS__)})
#define GA_NO_ARGS (ga_args{nullptr, 0})

#else

static inline ga_operand ga_operand_c99_(double _Complex x)
{
    const union {
        double _Complex whole;
        double parts[2];
    } number = {x};
    return ga_operand_complex(number.parts[0], number.parts[1]);
}

static inline ga_operand ga_operand_same_(ga_operand x)
{
    return x;
}

/* clang-format off */
#define GA_OPERAND(x) _Generic((x),                                                     \
    ga_array *: ga_operand_array, const ga_array *: ga_operand_array,                   \
    ga_operand: ga_operand_same_, bool: ga_operand_bool,                                \
    char: ga_operand_int, signed char: ga_operand_int, short: ga_operand_int,           \
    int: ga_operand_int, long: ga_operand_int, long long: ga_operand_int,               \
    unsigned char: ga_operand_uint, unsigned short: ga_operand_uint,                    \
    unsigned: ga_operand_uint, unsigned long: ga_operand_uint,                          \
    unsigned long long: ga_operand_uint,                                                \
    float: ga_operand_real, double: ga_operand_real,                                    \
    float _Complex: ga_operand_c99_, double _Complex: ga_operand_c99_)(x)

/* GA_OPERAND spells x twice, which would double the text of nested calls at each level. This spells
 * it once. A literal inside x dies with it, so it is not for GA_ARGS, which may borrow from one. */
#define GA_ONCE_(x) __extension__({ \
    GA_MAY_SHADOW_(__auto_type ga_once_ = ((void)0, (x));) GA_OPERAND(ga_once_); })
#ifdef __clang__
#define GA_MAY_SHADOW_(declaration) _Pragma("clang diagnostic push") \
    _Pragma("clang diagnostic ignored \"-Wshadow\"") declaration _Pragma("clang diagnostic pop")
#else
#define GA_MAY_SHADOW_(declaration) declaration
#endif
/* clang-format on */

#define GA_ARGS(...) \
    ((ga_args){(ga_operand[]){GA_ARGS_EACH_(__VA_ARGS__)}, GA_ARGS_COUNT_(__VA_ARGS__)})
#define GA_NO_ARGS ((ga_args){NULL, 0})

#endif

#define GA_ARGS_PICK_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define GA_ARGS_COUNT_(...) \
    GA_ARGS_PICK_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define GA_ARGS_PASTE_(count) GA_ARGS_##count##_
#define GA_ARGS_FOR_(count) GA_ARGS_PASTE_(count)
#define GA_ARGS_EACH_(...) GA_ARGS_FOR_(GA_ARGS_COUNT_(__VA_ARGS__))(__VA_ARGS__)
#define GA_ARGS_1_(a) GA_OPERAND(a)
#define GA_ARGS_2_(a, ...) GA_OPERAND(a), GA_ARGS_1_(__VA_ARGS__)
#define GA_ARGS_3_(a, ...) GA_OPERAND(a), GA_ARGS_2_(__VA_ARGS__)
#define GA_ARGS_4_(a, ...) GA_OPERAND(a), GA_ARGS_3_(__VA_ARGS__)
#define GA_ARGS_5_(a, ...) GA_OPERAND(a), GA_ARGS_4_(__VA_ARGS__)
#define GA_ARGS_6_(a, ...) GA_OPERAND(a), GA_ARGS_5_(__VA_ARGS__)
#define GA_ARGS_7_(a, ...) GA_OPERAND(a), GA_ARGS_6_(__VA_ARGS__)
#define GA_ARGS_8_(a, ...) GA_OPERAND(a), GA_ARGS_7_(__VA_ARGS__)
#define GA_ARGS_9_(a, ...) GA_OPERAND(a), GA_ARGS_8_(__VA_ARGS__)
#define GA_ARGS_10_(a, ...) GA_OPERAND(a), GA_ARGS_9_(__VA_ARGS__)
#define GA_ARGS_11_(a, ...) GA_OPERAND(a), GA_ARGS_10_(__VA_ARGS__)
#define GA_ARGS_12_(a, ...) GA_OPERAND(a), GA_ARGS_11_(__VA_ARGS__)
#define GA_ARGS_13_(a, ...) GA_OPERAND(a), GA_ARGS_12_(__VA_ARGS__)
#define GA_ARGS_14_(a, ...) GA_OPERAND(a), GA_ARGS_13_(__VA_ARGS__)
#define GA_ARGS_15_(a, ...) GA_OPERAND(a), GA_ARGS_14_(__VA_ARGS__)
#define GA_ARGS_16_(a, ...) GA_OPERAND(a), GA_ARGS_15_(__VA_ARGS__)
