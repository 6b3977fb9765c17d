"""Each Python peer's way to do the benchmark's work. A method is named after the work, takes the
operands x and y and a spare output z, and returns the call to time, which returns its result.
The row programs are in peer_programs.py, the primitives in peer_primitives.py, and the filters in
peer_filters.py."""

import importlib
import itertools
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from peer_filters import (
    FILTERS,
    CuPyFilters,
    Filters,
    JaxFilters,
    NumPyFilters,
    SciPyFilters,
    TorchFilters,
)
from peer_primitives import (
    SELECTIONS,
    CuPyPrimitives,
    JaxPrimitives,
    NumPyPrimitives,
    Primitives,
    SciPyPrimitives,
    TorchPrimitives,
)
from peer_programs import Array, CuPyPrograms, JaxPrograms, RowPrograms, TorchPrograms

Call = Callable[[], Array]
Shape = tuple[int, ...]
Axes = tuple[int, ...]

DTYPES = {
    "u8": "uint8",
    "i16": "int16",
    "i64": "int64",
    "u64": "uint64",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}
FILL_VALUE = 1.5


def is_complex(x: Array) -> bool:
    return "complex" in str(x.dtype)


def stencil_terms(x: Array) -> tuple[Array, ...]:
    """The four neighbours, then the centre."""
    return x[:-2, 1:-1], x[2:, 1:-1], x[1:-1, :-2], x[1:-1, 2:], x[1:-1, 1:-1]


def forward(xp: Any, x: Array) -> Array:
    return xp.fft.fft(x) if is_complex(x) else xp.fft.rfft(x)


def convolved(xp: Any, x: Array, y: Array) -> Array:
    spectrum = forward(xp, x)
    spectrum *= y
    return xp.fft.ifft(spectrum) if is_complex(x) else xp.fft.irfft(spectrum, x.shape[-1])


def transformed(xp: Any, x: Array, axes: Axes, **options: Array) -> Array:
    if len(axes) == 1:
        return (xp.fft.fft if is_complex(x) else xp.fft.rfft)(x, None, axes[0], **options)
    return (xp.fft.fftn if is_complex(x) else xp.fft.rfftn)(x, None, axes, **options)


def wave_of(xp: Any, x: Array) -> Array:
    return xp.exp(-x * x) * xp.sin(30 * x) + xp.log10(x + 1)


class Library:
    """The forms that NumPy, CuPy and PyTorch spell alike.

    Transforms make their own output: given `out`, PyTorch copies into it, and CuPy takes none.
    """

    xp: Any
    device: str
    programs: RowPrograms
    primitives: Primitives
    filters: Filters

    def accepts(self, case: dict[str, Any]) -> bool:
        return True

    def uniform(self, shape: Shape, dtype: str) -> Array:
        """Random floats in [0, 1), made on the device."""
        raise NotImplementedError

    def random(self, shape: Shape, dtype: str) -> Array:
        if dtype.startswith("complex"):
            part = "float32" if dtype == "complex64" else "float64"
            return self.uniform((*shape[:-1], 2 * shape[-1]), part).view(dtype)
        if dtype.startswith("float"):
            return self.uniform(shape, dtype)
        return (self.uniform(shape, "float32") * 100).astype(dtype)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.xp.empty(shape, dtype)

    def finish(self, result: Array) -> None:
        """Wait for every call so far, the last of which gave `result`."""

    def release(self) -> None:
        """Give back what the last case holds on to."""

    def add(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.add, x, y, out=z)

    def assign(self, z: Array, part: Array, value: Array) -> Call:
        def call() -> Array:
            part[...] = value
            return z

        return call

    def fill(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.assign(z, z, FILL_VALUE)

    def region(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.assign(z, z[2:, 2:], x[1:-1, 1:-1])

    def transpose(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.assign(z, z, x.transpose(axes))

    def stencil(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        *neighbours, centre = stencil_terms(x)

        def call() -> Array:
            self.xp.multiply(centre, -4, out=z)
            for neighbour in neighbours:
                self.xp.add(z, neighbour, out=z)
            return z

        return call

    def sum(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.sum, x, axes, out=z)

    def cumsum(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.cumsum, x, axes[0], out=z)

    def wave(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(wave_of, self.xp, x)

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(transformed, self.xp, x, axes)

    def rfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.fft(x, y, z, axes)

    def irfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.fft.irfft, x, z.shape[-1])

    def convolve(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(convolved, self.xp, x, y)

    def column_power(self, spectra: Array) -> Array:
        raise NotImplementedError

    def psd(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return lambda: self.column_power(forward(self.xp, x * y))

    def program(self, name: str, x: Array, y: Array) -> Call:
        return partial(getattr(self.programs, name), x, y)

    def primitive_method(self, name: str) -> Any:
        """None if the library has no way to do it."""
        return getattr(self.filters if name in FILTERS else self.primitives, name, None)

    def primitive(self, name: str, x: Array, y: Array, z: Array) -> Call:
        return partial(self.primitive_method(name), x, y, z)


class NumPy(Library):
    def __init__(self, on_gpu: bool) -> None:
        self.xp = importlib.import_module("numpy")
        self.device = "the host"
        self.programs = RowPrograms(self.xp)
        self.primitives = NumPyPrimitives(self.programs)
        self.filters = NumPyFilters(self.programs)

    def uniform(self, shape: Shape, dtype: str) -> Array:
        return self.xp.random.default_rng().random(shape, dtype)

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(transformed, self.xp, x, axes, out=z)

    def irfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.fft.irfft, x, z.shape[-1], out=z)

    def check(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        """The convolution in double, from operands that are already so."""
        wide = x.astype("complex128" if is_complex(x) else "float64")
        return self.convolve(wide, y.astype("complex128"), z, axes)

    def column_power(self, spectra: Array) -> Array:
        parts = spectra.view("float32")
        return self.xp.einsum("ij,ij->j", parts, parts).reshape(-1, 2).sum(1)


class SciPy(NumPy):
    """NumPy, with SciPy's filters, and its transforms in `fft`, the programs and log-mel."""

    def __init__(self, on_gpu: bool) -> None:
        super().__init__(on_gpu)
        self.programs = RowPrograms(self.xp, importlib.import_module("scipy.fft"))
        self.primitives = SciPyPrimitives(self.programs)
        self.filters = SciPyFilters(self.programs)

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(transformed, self.programs, x, axes)


class CuPy(Library):
    def __init__(self, on_gpu: bool) -> None:
        os.environ["CUPY_TF32"] = "0"
        self.xp = cupy = importlib.import_module("cupy")
        self.device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.programs = CuPyPrograms(cupy)
        self.primitives = CuPyPrimitives(self.programs)
        self.filters = CuPyFilters(self.programs)
        self.laplacian = cupy.ElementwiseKernel(
            "T a, T b, T c, T d, T e", "T z", "z = a + b + c + d - 4 * e", "laplacian"
        )
        self.sum_of_abs2 = cupy.ReductionKernel(
            "complex64 x",
            "float32 z",
            "x.real() * x.real() + x.imag() * x.imag()",
            "a + b",
            "z = a",
            "0",
            "sum_of_abs2",
        )

    def uniform(self, shape: Shape, dtype: str) -> Array:
        return self.xp.random.random_sample(shape, dtype)

    def finish(self, result: Array) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def release(self) -> None:
        self.xp.fft.config.get_plan_cache().clear()
        self.xp.get_default_memory_pool().free_all_blocks()

    def stencil(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.laplacian, *stencil_terms(x), z)

    def sum(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        # With `out`, or with every axis listed, CuPy leaves its fastest path.
        return partial(x.sum, axes[0] if len(axes) == 1 else None)

    def column_power(self, spectra: Array) -> Array:
        return self.sum_of_abs2(spectra, axis=0)

    def wave(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        body = "z = exp(-x * x) * sin(30 * x) + log10(x + 1)"
        return partial(self.xp.ElementwiseKernel("T x", "T z", body, "wave"), x, z)


class CuFft(CuPy):
    """cuFFT's own calls, with a plan and an output that are made beforehand."""

    def accepts(self, case: dict[str, Any]) -> bool:
        is_batch = case["axes"] == list(range(1, len(case["z"]["shape"])))
        return case["work"] in ("fft", "rfft") and case["z"]["dtype"] == "c64" and is_batch

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        cufft = importlib.import_module("cupy.cuda.cufft")
        make_plan = importlib.import_module("cupyx.scipy.fft").get_fft_plan
        self.plan = make_plan(x, axes=axes, value_type="C2C" if is_complex(x) else "R2C")
        arguments = self.plan.handle, x.data.ptr, z.data.ptr
        execute = (
            partial(cufft.execC2C, *arguments, cufft.CUFFT_FORWARD)
            if is_complex(x)
            else partial(cufft.execR2C, *arguments)
        )
        self.input = x  # the call has only its address
        return lambda: execute() or z


class Torch(Library):
    def __init__(self, on_gpu: bool) -> None:
        self.xp = importlib.import_module("torch")
        self.xp.set_float32_matmul_precision("highest")  # no TF32
        self.xp.backends.cudnn.allow_tf32 = False
        self.programs = TorchPrograms(self.xp)
        self.primitives = TorchPrimitives(self.programs)
        self.filters = TorchFilters(self.programs)
        self.where = "cuda" if on_gpu else "cpu"
        self.device = self.xp.cuda.get_device_name(0) if on_gpu else "the host"

    def uniform(self, shape: Shape, dtype: str) -> Array:
        return self.random(shape, dtype)

    def random(self, shape: Shape, dtype: str) -> Array:
        make = partial(self.xp.randint, 100) if "int" in dtype else self.xp.rand
        return make(shape, dtype=getattr(self.xp, dtype), device=self.where)

    def empty(self, shape: Shape, dtype: str) -> Array:
        signed = "int64" if dtype == "uint64" else dtype  # as PyTorch sums bytes
        return self.xp.empty(shape, dtype=getattr(self.xp, signed), device=self.where)

    def finish(self, result: Array) -> None:
        if self.where == "cuda":
            self.xp.cuda.synchronize()

    def release(self) -> None:
        if self.where == "cuda":
            self.xp.cuda.empty_cache()

    def fill(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(z.fill_, FILL_VALUE)

    def transpose(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(z.copy_, x.permute(axes))

    def stencil(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        up, down, left, right, centre = stencil_terms(x)
        return lambda: self.xp.add(up, down, out=z).add_(left).add_(right).sub_(centre, alpha=4)

    def column_power(self, spectra: Array) -> Array:
        # One pass, where abs, square and sum would make three.
        return self.xp.linalg.vector_norm(self.xp.view_as_real(spectra), dim=0).square().sum(-1)


class Jax(Library):
    """Every call is one jitted function, which makes its own output."""

    def __init__(self, on_gpu: bool) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self.jax = importlib.import_module("jax")
        self.xp = importlib.import_module("jax.numpy")
        self.jax.config.update("jax_enable_x64", True)
        self.jax.config.update("jax_default_matmul_precision", "highest")  # no TF32
        device = self.jax.devices("gpu" if on_gpu else "cpu")[0]
        self.jax.config.update("jax_default_device", device)
        self.device = device.device_kind
        self.programs = JaxPrograms(self.xp)
        self.primitives = JaxPrimitives(self.programs, self.jax)
        self.filters = JaxFilters(self.programs)
        self.keys = map(self.jax.random.key, itertools.count())
        self.noise = self.uniform((65521,), "float32")

    def uniform(self, shape: Shape, dtype: str) -> Array:
        return self.jax.random.uniform(next(self.keys), shape, dtype)

    def random(self, shape: Shape, dtype: str) -> Array:
        # One block of noise, repeated: JAX's generator is slow to compile for each shape.
        def repeated(noise: Array) -> Array:
            real = noise * 100 if "int" in dtype else noise
            block = real + 1j * noise[::-1] if "complex" in dtype else real
            return self.xp.resize(block.astype(dtype), shape)

        return self.jax.jit(repeated)(self.noise)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.jax.ShapeDtypeStruct(shape, dtype)

    def finish(self, result: Array) -> None:
        result.block_until_ready()

    def jitted(self, function: Callable[..., Array], *operands: Array) -> Call:
        return self.in_order(partial(self.jax.jit(function), *operands))

    def in_order(self, call: Call) -> Call:
        if self.device != "cpu":
            return call
        # Only on a GPU do calls run in order, so that waiting for the last waits for all.
        return lambda: call().block_until_ready()

    def add(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x, y: x + y, x, y)

    def fill(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(partial(self.xp.full, z.shape), self.xp.asarray(FILL_VALUE, z.dtype))

    def region(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: x[1:-1, 1:-1], x)

    def transpose(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: x.transpose(axes), x)

    def stencil(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        def laplacian(x: Array) -> Array:
            up, down, left, right, centre = stencil_terms(x)
            return up + down + left + right - 4 * centre

        return self.jitted(laplacian, x)

    def sum(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: x.sum(axes), x)

    def cumsum(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: x.cumsum(axes[0]), x)

    def wave(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(partial(wave_of, self.xp), x)

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: transformed(self.xp, x, axes), x)

    def irfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: self.xp.fft.irfft(x, z.shape[-1]), x)

    def convolve(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(partial(convolved, self.xp), x, y)

    def column_power(self, spectra: Array) -> Array:
        return (spectra.real**2 + spectra.imag**2).sum(0)

    def psd(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x, y: self.column_power(forward(self.xp, x * y)), x, y)

    def program(self, name: str, x: Array, y: Array) -> Call:
        return self.jitted(getattr(self.programs, name), x, y)

    def primitive(self, name: str, x: Array, y: Array, z: Array) -> Call:
        if name in SELECTIONS:
            return self.in_order(super().primitive(name, x, y, z))
        method = partial(self.primitive_method(name), z=z)
        return self.jitted(method, next(self.keys) if x is None else x, y)


LIBRARIES: dict[str, Callable[[bool], Library]] = {
    "numpy": NumPy,
    "scipy": SciPy,
    "cupy": CuPy,
    "cufft": CuFft,
    "torch": Torch,
    "jax": Jax,
}
