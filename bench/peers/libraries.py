"""Each Python peer's way to do the benchmark's work. A method is named after the work, takes the
operands x and y and a spare output z, and returns the call to time, which returns its result.
A row program is a method of RowPrograms instead, which takes x and y and returns the result."""

import importlib
import os
from collections.abc import Callable
from functools import partial
from typing import Any

Array = Any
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

# As in programs.c.
EPSILON = 1e-6
NONLINEARITY = 0.1
SPLIT_STEPS = 4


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
        return xp.fft.fft(x, None, axes[0], **options)
    return xp.fft.fftn(x, None, axes, **options)


class RowPrograms:
    """The row programs, as NumPy spells them. A subclass takes its library's shorter ways."""

    def __init__(self, xp: Any, fft: Any = None) -> None:
        self.xp, self.fft = xp, fft or xp.fft

    def abs2(self, x: Array) -> Array:
        return x.real**2 + x.imag**2

    def cis(self, angle: Array) -> Array:
        return self.xp.exp(1j * angle)

    def add_product(self, total: Array, a: Array, b: Array) -> Array:
        total += a * b
        return total

    def softmax(self, x: Array, y: Array) -> Array:
        e = self.xp.exp(x - x.max(-1, keepdims=True))
        return e / e.sum(-1, keepdims=True)

    def standardise(self, x: Array, y: Array) -> Array:
        return (x - x.mean(-1, keepdims=True)) / self.xp.sqrt(x.var(-1, keepdims=True) + EPSILON)

    def normalised_spectrum(self, x: Array, y: Array) -> Array:
        spectrum = self.fft.fft(x)
        return spectrum / self.xp.sqrt(self.xp.amax(self.abs2(spectrum), -1)[:, None])

    def peak_bin(self, x: Array, y: Array) -> Array:
        return self.abs2(self.fft.fft(x)).argmax(-1)

    def waterfall(self, x: Array, window: Array) -> Array:
        return 10 * self.xp.log10(self.fft.fftshift(self.abs2(self.fft.fft(x * window)), -1))

    def max_hold(self, x: Array, window: Array) -> Array:
        return self.xp.amax(self.abs2(self.fft.fft(x * window)), 0)

    def cross_spectrum(self, x: Array, y: Array) -> Array:
        return (self.fft.fft(x) * self.fft.fft(y).conj()).sum(0)

    def delay(self, x: Array, y: Array) -> Array:
        cross = self.fft.rfft(x) * self.fft.rfft(y).conj()
        return self.xp.amax(self.fft.irfft(cross / (abs(cross) + EPSILON), x.shape[-1]), -1)

    def denoise(self, x: Array, y: Array) -> Array:
        spectrum = self.fft.rfft(x)
        power = self.abs2(spectrum)
        gain = power / (power + power.mean(-1)[:, None])
        return self.fft.irfft(spectrum * gain, x.shape[-1])

    def split_steps(self, u: Array, dispersion: Array) -> Array:
        for _ in range(SPLIT_STEPS):
            u = self.fft.ifft(self.fft.fft(u) * dispersion)
            u *= self.cis(NONLINEARITY * self.abs2(u))
        return u

    def channelizer(self, x: Array, taps: Array) -> Array:
        rows = len(x) - len(taps) + 1
        total = x[:rows] * taps[0]
        for tap in range(1, len(taps)):
            total = self.add_product(total, x[tap : tap + rows], taps[tap])
        return self.fft.fft(total)

    def statistics(self, x: Array, y: Array) -> Array:
        return self.xp.stack([x.min(), x.max(), x.mean(), x.var()])


class CuPyPrograms(RowPrograms):
    def __init__(self, cupy: Any) -> None:
        super().__init__(cupy)
        self.squared_magnitude = cupy.ElementwiseKernel(
            "T x", "R z", "z = x.real() * x.real() + x.imag() * x.imag()", "squared_magnitude"
        )

    def abs2(self, x: Array) -> Array:
        return self.squared_magnitude(x, self.xp.empty(x.shape, x.real.dtype))


class TorchPrograms(RowPrograms):
    def abs2(self, x: Array) -> Array:
        return x.real.square().addcmul_(x.imag, x.imag)

    def add_product(self, total: Array, a: Array, b: Array) -> Array:
        return total.addcmul_(a, b)

    def softmax(self, x: Array, y: Array) -> Array:
        return x.softmax(-1)

    def standardise(self, x: Array, y: Array) -> Array:
        return self.xp.nn.functional.layer_norm(x, x.shape[-1:], eps=EPSILON)

    def statistics(self, x: Array, y: Array) -> Array:
        variance, mean = self.xp.var_mean(x, correction=0)
        return self.xp.stack([*x.aminmax(), mean, variance])


class JaxPrograms(RowPrograms):
    def cis(self, angle: Array) -> Array:
        return self.xp.cos(angle) + 1j * self.xp.sin(angle)


class Library:
    """The forms that NumPy, CuPy and PyTorch spell alike.

    Transforms make their own output: given `out`, PyTorch copies into it, and CuPy takes none.
    """

    xp: Any
    device: str
    programs: RowPrograms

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

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(transformed, self.xp, x, axes)

    def rfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.fft.rfft, x)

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


class NumPy(Library):
    def __init__(self, on_gpu: bool) -> None:
        self.xp = importlib.import_module("numpy")
        self.device = "the host"
        self.programs = RowPrograms(self.xp)

    def uniform(self, shape: Shape, dtype: str) -> Array:
        return self.xp.random.default_rng().random(shape, dtype)

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(transformed, self.xp, x, axes, out=z)

    def rfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.xp.fft.rfft, x, out=z)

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
    """NumPy, with SciPy's transforms in the row programs and in `fft`."""

    def __init__(self, on_gpu: bool) -> None:
        super().__init__(on_gpu)
        self.programs = RowPrograms(self.xp, importlib.import_module("scipy.fft"))

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return partial(self.programs.fft.fftn, x, None, axes)


class CuPy(Library):
    def __init__(self, on_gpu: bool) -> None:
        self.xp = cupy = importlib.import_module("cupy")
        self.device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.programs = CuPyPrograms(cupy)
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


class Torch(Library):
    def __init__(self, on_gpu: bool) -> None:
        self.xp = importlib.import_module("torch")
        self.programs = TorchPrograms(self.xp)
        self.where = "cuda" if on_gpu else "cpu"
        self.device = self.xp.cuda.get_device_name(0) if on_gpu else "the host"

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
        device = self.jax.devices("gpu" if on_gpu else "cpu")[0]
        self.jax.config.update("jax_default_device", device)
        self.device = device.device_kind
        self.programs = JaxPrograms(self.xp)
        self.noise = self.jax.random.uniform(self.jax.random.key(0), (65521,), "float32")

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
        call = partial(self.jax.jit(function), *operands)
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

    def fft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: transformed(self.xp, x, axes), x)

    def rfft(self, x: Array, y: Array, z: Array, axes: Axes) -> Call:
        return self.jitted(lambda x: self.xp.fft.rfft(x), x)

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


LIBRARIES: dict[str, Callable[[bool], Library]] = {
    "numpy": NumPy,
    "scipy": SciPy,
    "cupy": CuPy,
    "torch": Torch,
    "jax": Jax,
}
