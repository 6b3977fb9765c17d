import re
import struct
import subprocess
import zlib

import numpy as np
import pytest
from scipy.io import wavfile

RATE = 16000
PLOT = np.s_[104:616, 92:1292]


@pytest.fixture
def spectrogram(build_dir, tmp_path):
    def run(source, output=tmp_path / "out.png"):
        if isinstance(source, np.ndarray):
            samples, source = source, tmp_path / "un été 音.wav"
            wavfile.write(source, RATE, samples)
        command = [build_dir / "examples" / "spectrogram", source, output]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def tone(hertz, seconds):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE).astype(np.float32)


def peak_of(done):
    assert done.returncode == 0, done.stderr
    return tuple(map(float, re.search(r"peak: +(\S+) Hz at (\S+) dB", done.stdout).groups()))


def green_of(path):
    """Decode the green channel of an 8-bit RGB PNG; it rises with the level."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        length, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12

    rows = [[0] * width]
    for line in np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1).tolist():
        row, left, corner = [], 0, 0
        for byte, up in zip(line[2::3], rows[-1], strict=True):
            if line[0] == 4:
                guess = left + up - corner
                left = min((abs(guess - v), i, v) for i, v in enumerate((left, up, corner)))[2]
            else:
                left = (0, left, up, (left + up) // 2)[line[0]]
            left, corner = (left + byte) % 256, up
            row.append(left)
        rows.append(row)
    return np.array(rows[1:])


def test_channels_are_mixed_and_a_tone_has_its_frequency_and_level(spectrogram):
    left = (tone(1234, 1) * 32767).astype(np.int16)
    done = spectrogram(np.stack([left, np.zeros_like(left)], axis=1))
    hertz, level = peak_of(done)
    assert hertz == pytest.approx(1234, abs=1)
    assert level == pytest.approx(20 * np.log10(0.5), abs=0.4)
    assert float(re.search(r"error: +at most (\S+) dB", done.stdout)[1]) < 0.01


def test_a_long_recording_fills_the_picture_the_right_way_up(spectrogram, tmp_path):
    done = spectrogram(np.concatenate([tone(1000, 45), tone(6000, 15)]))
    assert peak_of(done)[0] == pytest.approx(1000, abs=1)
    brightest = green_of(tmp_path / "out.png")[PLOT].argmax(axis=0)
    hertz = (1 - (brightest + 0.5) / 512) * RATE / 2
    assert hertz[:897] == pytest.approx(1000, abs=32)
    assert hertz[903:] == pytest.approx(6000, abs=32)


def test_silence_has_no_peak_and_no_nan(spectrogram):
    done = spectrogram(np.zeros(RATE, np.int16))
    assert done.returncode == 0, done.stderr
    assert "silent" in done.stdout
    assert not re.search(r"\b(nan|inf)\b", done.stdout)


def test_one_frame_is_enough(spectrogram):
    assert peak_of(spectrogram(tone(2000, 1)[:512]))[0] == pytest.approx(2000, abs=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file or directory"),
        (b"", "the file is empty"),
        (b"These are words, not sounds.\n" * 9, "as audio: Format not recognised"),
        (np.zeros(0, np.int16), "it has no samples"),
        (np.zeros(511, np.int16), "too short: it has 511 samples, and one frame takes 512"),
        (np.array([0, 0, np.nan] * 999, np.float32), "sample 2 is nan"),
    ],
    ids=["missing", "empty", "text", "header", "short", "nan"],
)
def test_a_bad_input_is_named_with_its_cause(spectrogram, tmp_path, content, message):
    path = tmp_path / "in.wav"
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content is not None:
        wavfile.write(path, RATE, content)
    done = spectrogram(path)
    assert done.returncode == 1
    assert str(path) in done.stderr
    assert message in done.stderr
    assert not (tmp_path / "out.png").exists()


def test_an_unwritable_output_is_named_with_its_cause(spectrogram, tmp_path):
    output = tmp_path / "absent" / "out.png"
    done = spectrogram(tone(440, 1), output)
    assert done.returncode == 1
    assert f"cannot write {output}: No such file or directory" in done.stderr


def test_the_input_is_never_overwritten(spectrogram, tmp_path):
    path = tmp_path / "in.wav"
    wavfile.write(path, RATE, tone(440, 1))
    before = path.read_bytes()
    done = spectrogram(path, path)
    assert done.returncode == 1
    assert "it is the input" in done.stderr
    assert path.read_bytes() == before
