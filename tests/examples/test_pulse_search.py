import os
import re
import subprocess

import pytest

# The frame, the trial and the amplitude of each pulse that the example plants.
PLANTED = [(150, 5, 2.0), (490, 26, 2.6), (800, 14, 2.2)]
CHANNELS = 64


@pytest.fixture
def pulse_search(build_dir):
    def run(**environment):
        command = [build_dir / "examples" / "pulse_search"]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run


def test_the_search_finds_the_planted_pulses_and_no_others(pulse_search):
    done = pulse_search()
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    found = re.findall(r"frame (\d+), trial (\d+): DM \S+, S/N (\S+)", done.stdout)
    for (frame, trial, snr), (*place, amplitude) in zip(found, PLANTED, strict=True):
        assert [int(frame), int(trial)] == place
        # Some power leaks into the next frames, as the delays are not whole frames.
        ideal = amplitude**2 * CHANNELS**0.5
        assert 0.6 * ideal < float(snr) < ideal


def test_with_no_device_it_says_so_once_and_fails(pulse_search):
    done = pulse_search(GPUARRAY_DEVICE="abacus")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("no device matches") == 1
