import os
import subprocess

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

RECORDING = (
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0880.wav"
)


@pytest.fixture
def log_mel(build_dir):
    def run(*arguments, **environment):
        command = [build_dir / "examples" / "log_mel", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run


def slaney_filters():
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, 82)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(400, 1 / 16000)
    triangles = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(bins, at, [0, 2 / (at[2] - at[0]), 0]) for at in triangles])


def whisper_features(samples):
    stft = signal.ShortTimeFFT(signal.get_window("hann", 400), hop=160, fs=16000)
    spectra = stft.stft(samples, p0=0, p1=len(samples) // 160, padding="even")
    level = np.log10(np.maximum(slaney_filters() @ np.abs(spectra) ** 2, 1e-10))
    return (np.maximum(level, level.max() - 8) + 4) / 4


def test_the_features_of_speech_match_scipys(log_mel, tmp_path):
    done = log_mel(RECORDING, tmp_path / "features.npy")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("80 bands of 299 frames agree with the host\n")
    assert "1 matrix product of 80 x 201 by 201 x 299" in done.stdout

    expected = whisper_features(wavfile.read(RECORDING)[1] / 32768)
    assert np.ptp(expected) == pytest.approx(2), "the recording must reach the clamp"
    np.testing.assert_allclose(np.load(tmp_path / "features.npy"), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("rate", "shape"), [(8000, (800, 1)), (16000, (800, 2)), (16000, (399, 1))]
)
def test_audio_that_does_not_suit_whisper_is_refused(log_mel, tmp_path, rate, shape):
    wavfile.write(tmp_path / "in.wav", rate, np.zeros(shape, np.int16))
    done = log_mel(tmp_path / "in.wav")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"has {shape[0]} x {shape[1]} samples at {rate} Hz" in done.stderr


def test_a_missing_file_is_named(log_mel, tmp_path):
    done = log_mel(tmp_path / "absent.wav")
    assert (done.returncode, done.stdout) == (1, "")
    assert "absent.wav: No such file" in done.stderr


@pytest.mark.parametrize("arguments", [[], ["a", "b", "c"]])
def test_a_wrong_number_of_arguments_gets_the_usage(log_mel, arguments):
    done = log_mel(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("usage: log_mel ")


def test_with_no_device_it_says_so_once_and_fails(log_mel):
    done = log_mel(RECORDING, GPUARRAY_DEVICE="abacus")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("no device matches") == 1
