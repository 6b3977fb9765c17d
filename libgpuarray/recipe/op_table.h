/* The public elementwise operations. A row gives the id, the name, the number of operands, the
 * kinds of promoted dtype that are taken, and the type rule (see typing.h).
 *
 * The name also names the device helper in kernels/ops/, the host function ga_host_NAME, and the
 * public function ga_NAME, which is defined from the row and declared in elementwise.h. Paste
 * or quote a name, and never pass it to another macro: `complex` would expand. */
#pragma once

#define GA_EACH_OP(ROW)                                              \
    ROW(ABS, abs, 1, ANY, real_result)                               \
    ROW(ABS2, abs2, 1, ANY, real_count)                              \
    ROW(ACOS, acos, 1, ANY, floating)                                \
    ROW(ACOSH, acosh, 1, ANY, floating)                              \
    ROW(ADD, add, 2, ANY, promoted)                                  \
    ROW(ANGLE, angle, 1, ANY, phase)                                 \
    ROW(ASIN, asin, 1, ANY, floating)                                \
    ROW(ASINH, asinh, 1, ANY, floating)                              \
    ROW(ATAN, atan, 1, ANY, floating)                                \
    ROW(ATAN2, atan2, 2, NOT_COMPLEX, floating)                      \
    ROW(ATANH, atanh, 1, ANY, floating)                              \
    ROW(BITWISE_AND, bitwise_and, 2, BITS, promoted)                 \
    ROW(BITWISE_INVERT, bitwise_invert, 1, BITS, promoted)           \
    ROW(BITWISE_LEFT_SHIFT, bitwise_left_shift, 2, BITS, counting)   \
    ROW(BITWISE_OR, bitwise_or, 2, BITS, promoted)                   \
    ROW(BITWISE_RIGHT_SHIFT, bitwise_right_shift, 2, BITS, counting) \
    ROW(BITWISE_XOR, bitwise_xor, 2, BITS, promoted)                 \
    ROW(CEIL, ceil, 1, NOT_COMPLEX, promoted)                        \
    ROW(CIS, cis, 1, NOT_COMPLEX, complex_result)                    \
    ROW(CLIP, clip, 3, ANY, promoted)                                \
    ROW(COMPLEX, complex, 2, NOT_COMPLEX, complex_result)            \
    ROW(CONJ, conj, 1, ANY, counting)                                \
    ROW(COPYSIGN, copysign, 2, NOT_COMPLEX, floating)                \
    ROW(COS, cos, 1, ANY, floating)                                  \
    ROW(COSH, cosh, 1, ANY, floating)                                \
    ROW(DIVIDE, divide, 2, ANY, ratio)                               \
    ROW(EQUAL, equal, 2, ANY, comparison)                            \
    ROW(ERF, erf, 1, NOT_COMPLEX, floating)                          \
    ROW(ERFC, erfc, 1, NOT_COMPLEX, floating)                        \
    ROW(EXP, exp, 1, ANY, floating)                                  \
    ROW(EXPM1, expm1, 1, ANY, floating)                              \
    ROW(FLOOR, floor, 1, NOT_COMPLEX, promoted)                      \
    ROW(FLOOR_DIVIDE, floor_divide, 2, NOT_COMPLEX, counting)        \
    ROW(GREATER, greater, 2, ANY, comparison)                        \
    ROW(GREATER_EQUAL, greater_equal, 2, ANY, comparison)            \
    ROW(HYPOT, hypot, 2, NOT_COMPLEX, floating)                      \
    ROW(IMAG, imag, 1, ANY, real_result)                             \
    ROW(ISFINITE, isfinite, 1, ANY, predicate)                       \
    ROW(ISINF, isinf, 1, ANY, predicate)                             \
    ROW(ISNAN, isnan, 1, ANY, predicate)                             \
    ROW(LESS, less, 2, ANY, comparison)                              \
    ROW(LESS_EQUAL, less_equal, 2, ANY, comparison)                  \
    ROW(LOG, log, 1, ANY, floating)                                  \
    ROW(LOG10, log10, 1, ANY, floating)                              \
    ROW(LOG1P, log1p, 1, ANY, floating)                              \
    ROW(LOG2, log2, 1, ANY, floating)                                \
    ROW(LOGADDEXP, logaddexp, 2, NOT_COMPLEX, floating)              \
    ROW(LOGICAL_AND, logical_and, 2, ANY, logical)                   \
    ROW(LOGICAL_NOT, logical_not, 1, ANY, logical)                   \
    ROW(LOGICAL_OR, logical_or, 2, ANY, logical)                     \
    ROW(LOGICAL_XOR, logical_xor, 2, ANY, logical)                   \
    ROW(MAXIMUM, maximum, 2, ANY, promoted)                          \
    ROW(MINIMUM, minimum, 2, ANY, promoted)                          \
    ROW(MULTIPLY, multiply, 2, ANY, product)                         \
    ROW(NEGATIVE, negative, 1, NUMBERS, promoted)                    \
    ROW(NEXTAFTER, nextafter, 2, NOT_COMPLEX, floating)              \
    ROW(NOT_EQUAL, not_equal, 2, ANY, comparison)                    \
    ROW(POSITIVE, positive, 1, NUMBERS, promoted)                    \
    ROW(POW, pow, 2, ANY, counting)                                  \
    ROW(REAL, real, 1, ANY, real_result)                             \
    ROW(RECIPROCAL, reciprocal, 1, ANY, counting)                    \
    ROW(REMAINDER, remainder, 2, NOT_COMPLEX, counting)              \
    ROW(ROUND, round, 1, ANY, promoted)                              \
    ROW(SIGN, sign, 1, NUMBERS, promoted)                            \
    ROW(SIGNBIT, signbit, 1, NOT_COMPLEX, predicate)                 \
    ROW(SIN, sin, 1, ANY, floating)                                  \
    ROW(SINC, sinc, 1, NOT_COMPLEX, fraction)                        \
    ROW(SINH, sinh, 1, ANY, floating)                                \
    ROW(SQRT, sqrt, 1, ANY, floating)                                \
    ROW(SQUARE, square, 1, ANY, counting)                            \
    ROW(SUBTRACT, subtract, 2, NUMBERS, promoted)                    \
    ROW(TAN, tan, 1, ANY, floating)                                  \
    ROW(TANH, tanh, 1, ANY, floating)                                \
    ROW(TRUNC, trunc, 1, NOT_COMPLEX, promoted)                      \
    ROW(WHERE, where, 3, ANY, choice)
