"""The shared library through ctypes. Calls take and give plain Python values, and raise Failure."""

import ctypes
import os
from contextlib import contextmanager
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from unittest import mock

import numpy as np
import pytest

# In the order of ga_dtype, from 1.
CODES = ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")
DTYPES = [np.dtype(code) for code in CODES]

NEW, LAZY, NULL = c_void_p(1), c_void_p(2), c_void_p()


class Failure(Exception):
    pass


def dtype_id(dtype):
    return 0 if dtype is None else 1 + DTYPES.index(dtype)


class Ints(ctypes.Structure):
    _fields_ = (("v", POINTER(c_int64)), ("n", c_int))


class Operand(ctypes.Structure):
    _fields_ = (
        ("kind", c_int32),
        ("dtype", c_int32),
        ("array", c_void_p),
        ("i", c_int64),
        ("re", c_double),
        ("im", c_double),
    )


class Args(ctypes.Structure):
    _fields_ = (("v", POINTER(Operand)), ("n", c_int))


class ReduceOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("axes", Ints),
        ("keepdims", c_bool),
        ("dtype", c_int),
        ("correction", c_double),
    )


class AccumulateOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("axis", c_int), ("dtype", c_int))


class FftOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("axes", Ints),
        ("n", Ints),
        ("norm", c_int),
        ("engine", c_int),
    )


class ConvolveOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("mode", c_int), ("axes", Ints), ("method", c_int))


class FilterOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("axes", Ints), ("up", c_int64), ("down", c_int64))


class SortOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("axes", Ints), ("reverse", c_bool))


class HistogramOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("bins", c_int64),
        ("low", c_double),
        ("high", c_double),
        ("edges", c_void_p),
        ("weights", c_void_p),
    )


class Rng(ctypes.Structure):
    _fields_ = (("seed", ctypes.c_uint64), ("counter", ctypes.c_uint64))


class CopyPair(ctypes.Structure):
    _fields_ = (("out", c_void_p), ("value", c_void_p))


class Copies(ctypes.Structure):
    _fields_ = (("v", POINTER(CopyPair)), ("n", c_int))


def copies(pairs):
    return Copies((CopyPair * len(pairs))(*(CopyPair(*pair) for pair in pairs)), len(pairs))


def options(kind, *fields):
    return ctypes.pointer(kind(ctypes.sizeof(kind), *map(to_c, fields)))


def operand(x):
    """An array's handle, a Python number, which is weak, or a NumPy scalar, which is not."""
    if isinstance(x, c_void_p):
        return Operand(array=x)
    dtype = 0
    if isinstance(x, np.generic):
        dtype, x = dtype_id(x.dtype), x.item()
    if isinstance(x, int):
        return Operand(1 if isinstance(x, bool) else 2 if x < 2**63 else 3, dtype, i=x)
    return Operand(4 if isinstance(x, float) else 5, dtype, re=x.real, im=x.imag)


def operands(items):
    return Args((Operand * len(items))(*map(operand, items)), len(items))


def to_c(x):
    """A plain int is a C int: wrap a wider one."""
    if isinstance(x, tuple | list):
        return Ints((c_int64 * max(len(x), 1))(*x), len(x))
    if x is None or isinstance(x, np.dtype):
        return dtype_id(x)
    if isinstance(x, np.ndarray):
        return c_void_p(x.ctypes.data)
    return x.encode() if isinstance(x, str) else x


class Library:
    """One queue. `library.add(out, a, b)` is ga_add, and so for all that return a handle."""

    def __init__(self, build_dir, style):
        self.c = ctypes.CDLL(str(build_dir / "libgpuarray" / "libgpuarray-1.so.1"))
        self.c.ga_last_error.restype = c_char_p
        self.c.ga_shape.restype = Ints
        self.c.ga_counter.restype = c_int64
        self.c.ga_scope_begin.restype = c_int64
        self.c.ga_set_error_handler(None, None)
        self.style = style
        with mock.patch.dict(os.environ, GPUARRAY_KERNEL_STYLE=style):
            self.queue = self.queue_open(c_void_p())

    def runs_its_style(self):
        """A GPU has too little private memory for the CPU style, and Mesa never takes it."""
        trait_type, device_cpu = 0, 2
        on_cpu = self.c.ga_device_trait(self.queue_device(self.queue), trait_type) == device_cpu
        taken = ctypes.string_at(self.queue_kernel_style(self.queue))
        return self.style != "cpu" or (on_cpu and taken == b"cpu")

    def device_label(self):
        return ctypes.string_at(self.device_name(self.queue_device(self.queue))).decode()

    def need_fp64(self):
        trait_has_fp64 = 7
        if not self.c.ga_device_trait(self.queue_device(self.queue), trait_has_fp64):
            pytest.skip("the device has no fp64")

    def close(self):
        self.c.ga_queue_free(self.queue)

    def __getattr__(self, name):
        function = getattr(self.c, "ga_" + name)
        function.restype = c_void_p

        def call(*arguments):
            handle = function(*map(to_c, arguments))
            self.require(handle)
            return c_void_p(handle)

        return call

    def require(self, succeeded):
        if not succeeded:
            message = self.c.ga_last_error().decode()
            self.c.ga_clear_error()
            if "fp64" in message:
                self.need_fp64()
            raise Failure(message)

    @contextmanager
    def scope(self):
        scope = c_int64(self.c.ga_scope_begin())
        try:
            yield
        finally:
            self.c.ga_scope_end(scope)

    def upload(self, array):
        return self.from_host(self.queue, array.dtype, array.shape, np.ascontiguousarray(array))

    def dtype_of(self, handle):
        return DTYPES[self.c.ga_dtype_of(handle) - 1]

    def download(self, handle, by_reference=False):
        shape = self.c.ga_shape(handle)
        array = np.empty([shape.v[k] for k in range(shape.n)], self.dtype_of(handle))
        read = self.c.ga_reference if by_reference else self.c.ga_read
        self.require(read(to_c(array), c_size_t(array.nbytes), 0, handle) == 0)
        return array

    def run(self, name, *arguments):
        """Uploads the NumPy arrays among the arguments, and downloads the new result."""
        with self.scope():
            given = [self.upload(x) if isinstance(x, np.ndarray) else x for x in arguments]
            return self.download(getattr(self, name)(NEW, *given))

    def finish(self):
        self.require(self.c.ga_queue_finish(self.queue) == 0)

    def copy_many(self, pairs):
        self.require(self.c.ga_copy_many(copies(pairs)) == 0)

    def plan_from(self, function, *arguments):
        function.restype = c_int64
        text = ctypes.create_string_buffer(1 << 14)
        while (length := function(text, c_size_t(len(text)), *arguments)) >= len(text):
            text = ctypes.create_string_buffer(length + 1)
        self.require(length >= 0)
        return text.value.decode()

    def explain(self, out, recipe):
        return self.plan_from(self.c.ga_explain, out, recipe)

    def explain_many(self, pairs):
        return self.plan_from(self.c.ga_explain_many, copies(pairs))

    def explain_put(self, dst, indices, values):
        return self.plan_from(self.c.ga_explain_put, dst, indices, operand(values))
