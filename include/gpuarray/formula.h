/* Formulas: a short way to write a chain of elementwise operations. */
#pragma once

#include <gpuarray/operand.h>

#define GA_MAX_FORMULA_LENGTH 4096 /* bytes */
#define GA_MAX_FORMULA_NESTING 64  /* open brackets and calls, and operators that await a side */
#define GA_MAX_FORMULA_ARGS 64     /* GA_ARGS takes 16; fill in a ga_args for more */

/* ga_eval(out, "a, x, y -> a*x + sqrt(y)", GA_ARGS(2.0, x, y)) makes the same recipe as the calls
 * in elementwise.h would, and does with it what `out` asks for.
 *
 * The names before the arrow stand for the arguments. After it comes a Python expression: number
 * literals; + - * / // % ** << >> & | ^ ~; comparisons, which may be chained; and, or, not and
 * `a if condition else b`, all element by element; the functions of elementwise.h without their
 * ga_; and the constants pi, e, inf, nan, True and False. A dtype's name casts an array as
 * ga_astype does, and a number as ga_scalar does: for an i16, f32(i) / 32768 and i * f32(0.5) are
 * f32.
 *
 * Literals are weak numbers. A part that holds only weak numbers is worked out on the host as
 * Python would, and is weak too: x * (1/3) and x / sqrt(2) keep x's f32. There, dividing by zero is
 * GA_ERR_ARGUMENT, and an integer past 64 bits is GA_ERR_LIMIT.
 *
 * Two traps of Python are mistakes here: a ^ that is written as a power, as in 2^15, and &, | or ^
 * between comparisons that have no brackets, as in i > 1 & i < 3.
 *
 * A mistake in the text is GA_ERR_FORMAT, and passing a limit above is GA_ERR_LIMIT. Messages give
 * the column, in bytes from 1, also for an operation whose shapes or dtypes do not agree. */
GA_API ga_array *ga_eval(ga_array *out, const char *formula, ga_args args);
