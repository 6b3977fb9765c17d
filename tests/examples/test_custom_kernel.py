import subprocess

import numpy as np


def test_draws_the_points_that_numpy_finds_bounded(build_dir):
    done = subprocess.run(
        [build_dir / "examples" / "custom_kernel"], capture_output=True, text=True, check=True
    )
    *rows, summary = done.stdout.splitlines()
    drawn = np.array([list(row) for row in rows]) == "@"

    points = np.linspace(-2.1, 0.7, 78) + 1j * np.linspace(1.15, -1.15, 25)[:, None]
    z = np.zeros_like(points)
    for _ in range(199):
        z = np.where(abs(z) <= 2, z * z + points, z)

    # Floats and doubles may part at the set's edge.
    assert np.count_nonzero(drawn != (abs(z) <= 2)) <= 3
    assert summary.startswith(f"{drawn.sum()} of 1950 points")
