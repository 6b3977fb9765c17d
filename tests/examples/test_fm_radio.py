import os
import subprocess

import numpy as np
import pytest
from scipy.io import wavfile
from test_log_mel import RECORDING


@pytest.fixture
def fm_radio(build_dir, tmp_path):
    def run(source, target=tmp_path / "out.wav", **environment):
        command = [build_dir / "examples" / "fm_radio", source, target]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run


def tone(path, hertz, rate=16000, channels=1):
    wave = np.hanning(4000) * np.sin(2 * np.pi * hertz / rate * np.arange(4000)) / 8
    wavfile.write(path, rate, np.tile(wave[:, None], channels).astype("float32"))
    return path


# One test, so that its later runs find the kernels of the first in the driver's cache.
def test_speech_comes_through_and_the_check_can_fail(fm_radio, tmp_path):
    done = fm_radio(RECORDING)
    assert (done.returncode, done.stderr) == (0, "")
    assert "allocations and new kernels after the first block: 0\n" in done.stdout
    sent, (rate, heard) = wavfile.read(RECORDING)[1], wavfile.read(tmp_path / "out.wav")
    assert (rate, heard.shape, heard.dtype) == (16000, sent.shape, np.int16)
    assert np.linalg.norm(heard - sent.astype(float)) < 0.01 * np.linalg.norm(sent)

    done = fm_radio(tone(tmp_path / "above-the-band.wav", 7900))
    assert (done.returncode, done.stderr) == (1, "")
    assert "first block: 0\n4000 samples have an RMS error of" in done.stdout

    done = fm_radio(RECORDING, tmp_path / "absent" / "out.wav")
    assert done.returncode == 1
    assert "fm_radio: cannot write" in done.stderr


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (16000, 2)])
def test_another_kind_of_recording_is_refused(fm_radio, tmp_path, rate, channels):
    done = fm_radio(tone(tmp_path / "in.wav", 440, rate, channels))
    assert (done.returncode, done.stdout) == (1, "")
    assert "must be mono at 16000 Hz" in done.stderr


def test_with_no_arguments_it_prints_the_usage(build_dir):
    done = subprocess.run([build_dir / "examples" / "fm_radio"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("usage: fm_radio ")


def test_with_no_device_it_writes_nothing(fm_radio, tmp_path):
    done = fm_radio(RECORDING, GPUARRAY_DEVICE="abacus")
    assert (done.returncode, done.stderr.count("no device matches")) == (1, 1)
    assert not (tmp_path / "out.wav").exists()
