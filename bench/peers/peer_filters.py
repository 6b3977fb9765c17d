"""Each Python peer's way to do the filters. The methods are as those of peer_primitives.py, and a
peer skips a case for which its class has none."""

import importlib
import itertools
import math
from typing import Any

from peer_programs import Array, RowPrograms

FILTERS = (
    "fir_15",
    "blur",
    "box",
    "laplacian_periodic",
    "upfirdn",
    "sosfilt",
    "sosfilt_long",
    "dct",
    "dct_2d",
    "hilbert",
)

# As in filters.h and filters.c.
BOX_WIDTH = 3
RATE_UP = 2
RATE_DOWN = 3
LOW_PASS_SECTIONS = (
    (0.0606, 0.1212, 0.0606, 1, -1.0264, 0.2686),
    (0.0641, 0.1282, 0.0641, 1, -1.0869, 0.3434),
    (0.0720, 0.1440, 0.0720, 1, -1.2197, 0.5077),
    (0.0857, 0.1714, 0.0857, 1, -1.4516, 0.7943),
)


def shifted_slices(x: Array, shape: tuple[int, ...]) -> list[Array]:
    """Every part of x that has this shape, in the C order of their corners."""
    places = [
        [slice(start, start + length) for start in range(whole - length + 1)]
        for whole, length in zip(x.shape, shape, strict=True)
    ]
    return [x[place] for place in itertools.product(*places)]


class Polyphase:
    """upfirdn as RATE_UP filters, whose results take turns. Result m of a phase is the sum over j
    of taps[phase[j]] * padded[m * RATE_DOWN + j], where x is padded with zeros by `padding`."""

    def __init__(self, samples: int, taps: int, results: int) -> None:
        lead = (taps - 1) // RATE_UP
        self.width = lead + RATE_DOWN * (RATE_UP - 1) // RATE_UP + 1
        self.span = (results - 1) // RATE_UP * RATE_DOWN + 1  # of the samples that one j meets
        self.padding = lead, self.span + self.width - 1 - lead - samples
        self.phases = [
            {
                j: tap
                for j in range(self.width)
                if 0 <= (tap := phase * RATE_DOWN + (lead - j) * RATE_UP) < taps
            }
            for phase in range(RATE_UP)
        ]


class Filters:
    """What NumPy can do. A subclass adds the rest, and takes its library's own ways."""

    def __init__(self, programs: RowPrograms) -> None:
        self.xp, self.fft = programs.xp, programs.fft

    def weighted_sum(self, terms: list[Array], weights: Array) -> Array:
        total = terms[0] * weights[0]
        for k in range(1, len(terms)):
            total += terms[k] * weights[k]
        return total

    def convolved(self, x: Array, taps: Array) -> Array:
        """In mode "same", for taps of odd extents."""
        padded = self.xp.pad(x, [(length // 2, length // 2) for length in taps.shape])
        return self.weighted_sum(shifted_slices(padded, x.shape), taps.ravel()[::-1])

    def fir_15(self, x: Array, taps: Array, z: Array) -> Array:
        return self.convolved(x, taps)

    def blur(self, x: Array, taps: Array, z: Array) -> Array:
        return self.convolved(x, taps)

    def box(self, x: Array, y: Array, z: Array) -> Array:
        first, second, *others = shifted_slices(x, z.shape)
        total = first + second
        for other in others:
            total += other
        return total

    def laplacian_periodic(self, x: Array, y: Array, z: Array) -> Array:
        total = -6 * x
        for shift, axis in itertools.product((1, -1), range(3)):
            total += self.xp.roll(x, shift, axis)
        return total

    def doubled_inside(self, spectra: Array) -> Array:
        spectra[:, 1:-1] *= 2
        return spectra

    def hilbert(self, x: Array, y: Array, z: Array) -> Array:
        """For rows of even length. The libraries' own functions take a complex FFT of x."""
        return self.fft.ifft(self.doubled_inside(self.fft.rfft(x)), x.shape[-1])


class NumPyFilters(Filters):
    def fir_15(self, x: Array, taps: Array, z: Array) -> Array:
        # This is faster than NumPy's convolve, which makes a call for each result.
        padded = self.xp.pad(x, len(taps) // 2)
        windows = self.xp.lib.stride_tricks.sliding_window_view(padded, len(taps))
        return self.xp.einsum("ik,k", windows, taps[::-1].copy())


class SciPyFilters(Filters):
    """`package` is scipy, or cupyx.scipy, which has the same functions."""

    def __init__(self, programs: RowPrograms, package: str = "scipy") -> None:
        super().__init__(programs)
        self.package = package
        self.sections = self.xp.asarray(LOW_PASS_SECTIONS, "float32")

    def module(self, name: str) -> Any:
        """Imported only when a case needs it, since that is slow and an old CuPy may lack it."""
        return importlib.import_module(f"{self.package}.{name}")

    def convolved(self, x: Array, taps: Array) -> Array:
        return self.module("signal").oaconvolve(x, taps, "same")

    def upfirdn(self, x: Array, taps: Array, z: Array) -> Array:
        return self.module("signal").upfirdn(taps, x, RATE_UP, RATE_DOWN)

    def sosfilt(self, x: Array, y: Array, z: Array) -> Array:
        return self.module("signal").sosfilt(self.sections, x)

    def sosfilt_long(self, x: Array, y: Array, z: Array) -> Array:
        return self.sosfilt(x, y, z)

    def dct(self, x: Array, y: Array, z: Array) -> Array:
        return self.module("fft").dct(x)

    def dct_2d(self, x: Array, y: Array, z: Array) -> Array:
        return self.module("fft").dctn(x, axes=(1, 2))


class CuPyFilters(SciPyFilters):
    def __init__(self, programs: RowPrograms) -> None:
        super().__init__(programs, "cupyx.scipy")
        names = [f"x{k}" for k in range(BOX_WIDTH**3)]
        self.box_sum = self.xp.ElementwiseKernel(
            ", ".join(f"T {name}" for name in names), "T z", "z = " + " + ".join(names), "box_sum"
        )
        face, middle = [[0, 0, 0], [0, 1, 0], [0, 0, 0]], [[0, 1, 0], [1, -6, 1], [0, 1, 0]]
        self.seven_points = self.xp.asarray([face, middle, face], "float32")

    def convolved(self, x: Array, taps: Array) -> Array:
        return self.module("ndimage").convolve(x, taps, mode="constant")

    def box(self, x: Array, y: Array, z: Array) -> Array:
        return self.box_sum(*shifted_slices(x, z.shape), z)

    def laplacian_periodic(self, x: Array, y: Array, z: Array) -> Array:
        return self.module("ndimage").convolve(x, self.seven_points, mode="wrap")


class TorchFilters(Filters):
    """Its convolutions are correlations, and take axes for a batch and for channels."""

    def convolved(self, x: Array, taps: Array) -> Array:
        correlate = self.xp.conv1d if x.ndim == 1 else self.xp.conv2d
        flipped = taps.flip(list(range(taps.ndim)))
        padding = [length // 2 for length in taps.shape]
        return correlate(x[None, None], flipped[None, None], padding=padding)[0, 0]

    def upfirdn(self, x: Array, taps: Array, z: Array) -> Array:
        form, pad = Polyphase(len(x), len(taps), len(z)), self.xp.nn.functional.pad
        zero = len(taps)  # the place of the one that is appended
        places = [[phase.get(j, zero) for j in range(form.width)] for phase in form.phases]
        weights = pad(taps, (0, 1))[self.xp.tensor(places, device=x.device)]
        phases = self.xp.conv1d(pad(x, form.padding)[None, None], weights[:, None], None, RATE_DOWN)
        return phases[0].T.flatten()[: len(z)]

    def dct(self, x: Array, y: Array, z: Array) -> Array:
        """It has no DCT, so this turns the spectrum of a row that is padded with zeros."""
        length = x.shape[-1]
        angles = self.xp.arange(length, device=x.device) * (math.pi / 2 / length)
        bins = self.fft.rfft(x, 2 * length)[..., :length]
        return (bins.real * (2 * angles.cos())).addcmul_(bins.imag, 2 * angles.sin())

    def dct_2d(self, x: Array, y: Array, z: Array) -> Array:
        return self.dct(self.dct(x.mT, y, z).mT, y, z)


class JaxFilters(Filters):
    """The caller jits each method, which fuses a sum of slices into one kernel."""

    def upfirdn(self, x: Array, taps: Array, z: Array) -> Array:
        form = Polyphase(len(x), len(taps), z.size)
        padded = self.xp.pad(x, form.padding)
        phases = [
            self.weighted_sum(
                [padded[j : j + form.span : RATE_DOWN] for j in phase],
                [taps[tap] for tap in phase.values()],
            )
            for phase in form.phases
        ]
        return self.xp.stack(phases, -1).ravel()[: z.size]

    def dct(self, x: Array, y: Array, z: Array) -> Array:
        return importlib.import_module("jax.scipy.fft").dct(x)

    def dct_2d(self, x: Array, y: Array, z: Array) -> Array:
        return importlib.import_module("jax.scipy.fft").dctn(x, axes=(1, 2))

    def doubled_inside(self, spectra: Array) -> Array:
        return spectra * self.xp.ones(spectra.shape[-1], "float32").at[1:-1].set(2)
