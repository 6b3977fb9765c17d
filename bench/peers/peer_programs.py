"""Each Python peer's way to do the row programs. A method is named after the program, takes the
operands x and y, and returns the result."""

from typing import Any

Array = Any

# As in programs.c.
EPSILON = 1e-6
NONLINEARITY = 0.1
SPLIT_STEPS = 4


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
