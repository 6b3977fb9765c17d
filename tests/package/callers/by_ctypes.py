"""Print the FFT of 2 * [1, 2, 3, 4], and then an error, with the plain functions behind the macros.

Usage: by_ctypes.py LIBRARY
"""

import sys
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
    sizeof,
)

NEW, LAZY = 1, 2
F32, C64 = 11, 13
NORM_FORWARD = 2


class Ints(Structure):
    _fields_ = (("v", POINTER(c_int64)), ("n", c_int))


class Operand(Structure):
    _fields_ = (
        ("kind", c_int32),
        ("dtype", c_int32),
        ("array", c_void_p),
        ("i", c_int64),
        ("re", c_double),
        ("im", c_double),
    )


class FftOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("axes", Ints),
        ("n", Ints),
        ("norm", c_int),
        ("engine", c_int),
    )


class Scope(Structure):
    _fields_ = (("id", c_uint64),)


def ints(*values):
    return Ints((c_int64 * len(values))(*values), len(values))


ga = CDLL(sys.argv[1])
for name, (result, *parameters) in {
    "ga_fft": [c_void_p, c_void_p, c_void_p, POINTER(FftOptions)],
    "ga_from_host": [c_void_p, c_void_p, c_int, Ints, c_void_p],
    "ga_last_error": [c_char_p],
    "ga_multiply": [c_void_p, c_void_p, Operand, Operand],
    "ga_operand_array": [Operand, c_void_p],
    "ga_operand_real": [Operand, c_double],
    "ga_queue_free": [None, c_void_p],
    "ga_queue_open": [c_void_p, c_char_p],
    "ga_read": [c_int, c_void_p, c_size_t, c_int, c_void_p],
    "ga_reshape": [c_void_p, c_void_p, Ints],
    "ga_scope_begin": [Scope],
    "ga_scope_end": [c_int, Scope],
}.items():
    getattr(ga, name).restype, getattr(ga, name).argtypes = result, parameters

queue = ga.ga_queue_open(None)
scope = ga.ga_scope_begin()
x = ga.ga_from_host(queue, F32, ints(4), (c_float * 4)(1, 2, 3, 4))

# The norm divides by 4.
scaled = ga.ga_multiply(LAZY, ga.ga_operand_array(x), ga.ga_operand_real(8))
options = FftOptions(sizeof(FftOptions), axes=ints(0), norm=NORM_FORWARD)
spectrum = (c_float * 8)()
assert ga.ga_read(spectrum, sizeof(spectrum), C64, ga.ga_fft(NEW, scaled, options)) == 0
print([part + 0.0 for part in spectrum])  # no negative zeros

assert ga.ga_reshape(x, ints(3)) is None
assert ga.ga_scope_end(scope) != 0
print(ga.ga_last_error().decode())
ga.ga_queue_free(queue)
