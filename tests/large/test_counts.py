"""Counts past 32 bits that need no memory, and so no `tools/test --large`."""

import numpy as np
import pytest
from differential.library import NEW


@pytest.mark.slow
def test_a_broadcast_sum_counts_past_32_bits(ga):
    ones = ga.broadcast_to(ga.upload(np.ones((), "u1")), [65537, 65536])
    total = ga.download(ga.sum(NEW, ones, [0, 1]))
    assert (total.dtype, total) == (np.uint64, 4295032832)
