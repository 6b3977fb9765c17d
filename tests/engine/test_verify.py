"""GPUARRAY_VERIFY raises no false alarm. verify.c shows that it raises true ones."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from differential.library import Library
from scipy.io import wavfile

pytestmark = pytest.mark.slow


@pytest.fixture(params=["cpu", "gpu"])
def style(request, build_dir):
    library = Library(build_dir, request.param)
    fits = library.runs_its_style()
    library.close()
    if not fits:
        pytest.skip("the device cannot run the CPU style")
    return request.param


def assert_no_alarm(style, *command):
    settings = {"GPUARRAY_VERIFY": "1", "GPUARRAY_KERNEL_STYLE": style}
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    totals = r"GPUARRAY_VERIFY: \d+ operations, 0 wrong; (\d+) of (\d+) elements unchecked\n"
    found = re.fullmatch(totals, done.stderr)
    assert found, done.stderr
    assert int(found[1]) < int(found[2]) / 10


@pytest.mark.parametrize(
    "line",
    [
        "fir",
        "registration",
        "split_step",
        "heat_3d 24",
        "navier_stokes 16",
        "range_doppler 32",
        "pulse_search",
    ],
)
def test_an_example_raises_no_alarm(build_dir, style, line):
    name, *arguments = line.split()
    assert_no_alarm(style, build_dir / "examples" / name, *arguments)


def test_the_spectrogram_raises_no_alarm(build_dir, tmp_path, style):
    sound = tmp_path / "chirp.wav"
    wavfile.write(sound, 16000, np.sin(np.arange(32000) ** 2 / 32000).astype(np.float32))
    assert_no_alarm(style, build_dir / "examples" / "spectrogram", sound, tmp_path / "out.png")


def test_the_cases_against_numpy_raise_no_alarm(source_dir, style):
    folder = source_dir / "tests" / "differential"
    # The host would follow each of the hundred million terms of these products.
    large = "test_long_sums or test_small_terms or test_special_values_stay"
    chosen = f"{style}_style and not (test_apart or test_random_plans or {large})"
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", "-k", chosen, folder]
    assert_no_alarm(style, *command)
