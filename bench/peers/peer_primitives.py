"""Each Python peer's way to do the primitives. A method is named after the case, takes the operands
x and y and a spare output z, and returns the result. z's shape gives k, or the number of bins."""

import importlib
from typing import Any

from peer_programs import Array, RowPrograms

# As in primitives.h.
FILTER_WIDTH = 3
FRAME_LENGTH = 400
FRAME_HOP = 160
SELECT_ABOVE = 0.5
NONZERO_ABOVE = 0.999
LEAST_POWER = 1e-10

# The size of their results depends on the values.
SELECTIONS = ("select", "nonzero")


class Primitives:
    """The primitives, as NumPy spells them. A subclass takes its library's own ways."""

    def __init__(self, programs: RowPrograms) -> None:
        self.xp, self.fft, self.abs2 = programs.xp, programs.fft, programs.abs2

    def indices(self, values: Array) -> Array:
        return values.astype("int64")

    def frames(self, x: Array) -> Array:
        count = (x.shape[1] - FRAME_LENGTH) // FRAME_HOP + 1
        strides = x.strides[0], FRAME_HOP * x.itemsize, x.itemsize
        return self.xp.lib.stride_tricks.as_strided(x, (len(x), count, FRAME_LENGTH), strides)

    def sort(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.sort(x)

    def argsort(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.argsort(x, kind="stable")

    def sort_rows(self, x: Array, y: Array, z: Array) -> Array:
        return self.sort(x, y, z)

    def median_rows(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.median(x, -1)

    def median_filter(self, x: Array, y: Array, z: Array) -> Array:
        rows, columns = z.shape
        offsets = range(FILTER_WIDTH)
        shifted = [x[i : i + rows, j : j + columns] for i in offsets for j in offsets]
        return self.median_rows(self.xp.stack(shifted, -1), y, z)

    def top_k(self, x: Array, y: Array, z: Array) -> Array:
        # CuPy's partition is fast only near the start, and needs a copy anyway.
        k, negated = z.shape[-1], -x
        negated.partition(k - 1)
        return -self.xp.sort(negated[..., :k])

    def top_k_rows(self, x: Array, y: Array, z: Array) -> Array:
        return self.top_k(x, y, z)

    def select(self, x: Array, y: Array, z: Array) -> Array:
        return x[x > SELECT_ABOVE]

    def nonzero(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.flatnonzero(x > NONZERO_ABOVE)

    def histogram(self, x: Array, y: Array, z: Array) -> Array:
        return self.indices(self.xp.histogram(x, z.shape[0], (0, 1))[0])

    def bincount(self, x: Array, weights: Array, z: Array) -> Array:
        return self.xp.bincount(x, weights, z.shape[0]).astype(z.dtype)

    def searchsorted(self, x: Array, ascending: Array, z: Array) -> Array:
        return self.xp.searchsorted(ascending, x)

    def matmul(self, x: Array, y: Array, z: Array) -> Array:
        return x @ y

    def matvec(self, x: Array, y: Array, z: Array) -> Array:
        return x @ y

    def beamform(self, x: Array, weights: Array, z: Array) -> Array:
        return self.abs2(weights @ x)

    def log_mel(self, x: Array, y: Array, z: Array) -> Array:
        window, filters = y[:FRAME_LENGTH], y[FRAME_LENGTH:].reshape(-1, z.shape[-1])
        power = self.abs2(self.fft.rfft(self.frames(x) * window))
        mels = power.reshape(-1, len(filters)) @ filters  # one product, and not one for each clip
        return self.xp.log10(mels.clip(LEAST_POWER)).reshape(z.shape)


def filtered_by(ndimage: Any, x: Array) -> Array:
    """The part of ndimage's median filter whose windows lie inside x."""
    edge = FILTER_WIDTH // 2
    return ndimage.median_filter(x, FILTER_WIDTH)[edge:-edge, edge:-edge]


class NumPyPrimitives(Primitives):
    def __init__(self, programs: RowPrograms) -> None:
        super().__init__(programs)
        self.generator = self.xp.random.default_rng()

    def uniform(self, x: Array, y: Array, z: Array) -> Array:
        return self.generator.random(dtype=z.dtype, out=z)

    def normal(self, x: Array, y: Array, z: Array) -> Array:
        return self.generator.standard_normal(dtype=z.dtype, out=z)


class SciPyPrimitives(NumPyPrimitives):
    def median_filter(self, x: Array, y: Array, z: Array) -> Array:
        return filtered_by(importlib.import_module("scipy.ndimage"), x)


class CuPyPrimitives(Primitives):
    def argsort(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.argsort(x)  # it is always stable

    def median_filter(self, x: Array, y: Array, z: Array) -> Array:
        return filtered_by(importlib.import_module("cupyx.scipy.ndimage"), x)

    def uniform(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.random.random_sample(z.shape, z.dtype)

    def normal(self, x: Array, y: Array, z: Array) -> Array:
        return self.xp.random.standard_normal(z.shape, z.dtype)


class TorchPrimitives(Primitives):
    """Its sort, median and top k also find the indices, as it has no form without them."""

    def indices(self, values: Array) -> Array:
        return values.long()

    def frames(self, x: Array) -> Array:
        return x.unfold(1, FRAME_LENGTH, FRAME_HOP)

    def sort(self, x: Array, y: Array, z: Array) -> Array:
        return x.sort().values

    def argsort(self, x: Array, y: Array, z: Array) -> Array:
        return x.sort(stable=True).indices

    def median_rows(self, x: Array, y: Array, z: Array) -> Array:
        return x.median(-1).values

    def top_k(self, x: Array, y: Array, z: Array) -> Array:
        return x.topk(z.shape[-1]).values

    def nonzero(self, x: Array, y: Array, z: Array) -> Array:
        return (x > NONZERO_ABOVE).nonzero()[:, 0]

    def histogram(self, x: Array, y: Array, z: Array) -> Array:
        return self.indices(x.histc(z.shape[0], 0, 1))

    def bincount(self, x: Array, weights: Array, z: Array) -> Array:
        return x.bincount(weights, z.shape[0])

    def uniform(self, x: Array, y: Array, z: Array) -> Array:
        return z.uniform_()

    def normal(self, x: Array, y: Array, z: Array) -> Array:
        return z.normal_()


class JaxPrimitives(Primitives):
    """The caller jits each method but the SELECTIONS, and gives a random one its key as x.

    A jitted result has a fixed size. So a selection is two jitted functions: the host waits for the
    count, and the second function is compiled once for that count.
    """

    def __init__(self, programs: RowPrograms, jax: Any) -> None:
        super().__init__(programs)
        self.jax = jax

        def positions(x: Array, threshold: float, count: int) -> Array:
            return self.xp.flatnonzero(x > threshold, size=count)

        self.count_above = jax.jit(lambda x, threshold: (x > threshold).sum())
        self.positions_above = jax.jit(positions, static_argnums=2)
        self.values_above = jax.jit(lambda x, *rest: x[positions(x, *rest)], static_argnums=2)

    def frames(self, x: Array) -> Array:
        starts = self.xp.arange(0, x.shape[1] - FRAME_LENGTH + 1, FRAME_HOP, "int32")
        return x[:, starts[:, None] + self.xp.arange(FRAME_LENGTH, dtype="int32")]

    def argsort(self, x: Array, y: Array, z: Array) -> Array:
        # With 64-bit types on, its own argsort would move i64 indices in every pass.
        return self.indices(self.jax.lax.sort_key_val(x, self.xp.arange(len(x), dtype="int32"))[1])

    def top_k(self, x: Array, y: Array, z: Array) -> Array:
        return self.jax.lax.top_k(x, z.shape[-1])[0]

    def select(self, x: Array, y: Array, z: Array) -> Array:
        return self.values_above(x, SELECT_ABOVE, int(self.count_above(x, SELECT_ABOVE)))

    def nonzero(self, x: Array, y: Array, z: Array) -> Array:
        return self.positions_above(x, NONZERO_ABOVE, int(self.count_above(x, NONZERO_ABOVE)))

    def bincount(self, x: Array, weights: Array, z: Array) -> Array:
        return self.xp.bincount(x, weights, length=z.shape[0])

    def searchsorted(self, x: Array, ascending: Array, z: Array) -> Array:
        return self.indices(self.xp.searchsorted(ascending, x, method="scan_unrolled"))

    def uniform(self, key: Array, y: Array, z: Array) -> Array:
        return self.jax.random.uniform(key, z.shape, z.dtype)

    def normal(self, key: Array, y: Array, z: Array) -> Array:
        return self.jax.random.normal(key, z.shape, z.dtype)
