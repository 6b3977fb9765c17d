import ctypes
import os
import re
import struct
import subprocess
import zlib

import numpy as np
import pytest
from scipy.io import wavfile

RATE = 16000
PLOT, WELCH = np.s_[104:616, 92:1292], np.s_[104:616, 1324:1460]


@pytest.fixture
def spectrogram(build_dir, tmp_path):
    def run(source, output=tmp_path / "out.png"):
        if isinstance(source, np.ndarray):
            samples, source = source, tmp_path / "un été 音.wav"
            wavfile.write(source, RATE, samples)
        command = [build_dir / "examples" / "spectrogram", source, output]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    return run


def tone(hertz, seconds, rate=RATE):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate).astype(np.float32)


def chunk(name, body, size=None):
    return name + struct.pack("<I", size or len(body)) + body + bytes(len(body) % 2)


def wav(bits, floats=False, extensible=False, streamed=False):
    """A writer of WAV files, with an odd-sized tag before the samples as editors leave one."""

    def write(path, frames, rate):
        if floats:
            data = frames.astype(f"<f{bits // 8}").tobytes()
        else:
            levels = np.round(frames.astype(float) * 2 ** (bits - 1)) + (128 if bits == 8 else 0)
            data = levels.astype("<i4").reshape(-1, 1).view("u1")[:, : bits // 8].tobytes()
        code, channels = 3 if floats else 1, frames.shape[1]
        step = channels * bits // 8
        form = struct.pack(
            "<HHIIHH", 0xFFFE if extensible else code, channels, rate, rate * step, step, bits
        )
        if extensible:
            form += struct.pack("<HHII", 22, bits, 2**channels - 1, code)
            form += bytes.fromhex("00001000800000aa00389b71")
        size = 2**32 - 1 if streamed else None  # a pipe's writer cannot go back to fill it in
        tags = chunk(b"LIST", b"INFO" + chunk(b"INAM", "été".encode()))
        body = b"WAVE" + chunk(b"fmt ", form) + tags + chunk(b"data", data, size)
        path.write_bytes(chunk(b"RIFF", body, size))

    return write


def encoded(code):
    """A writer through libsndfile, of one of its SF_FORMAT codes."""

    def write(path, frames, rate):
        library = ctypes.CDLL("libsndfile.so.1")
        library.sf_open.restype = ctypes.c_void_p
        info = struct.pack("q5i4x", 0, rate, frames.shape[1], code, 0, 0)
        writing = 0x20
        file = ctypes.c_void_p(
            library.sf_open(os.fsencode(path), writing, ctypes.create_string_buffer(info))
        )
        count = ctypes.c_int64(len(frames))
        assert library.sf_writef_float(file, frames.tobytes(), count) == len(frames)
        assert library.sf_close(file) == 0

    return write


FLAC_16, FLAC_24, AIFF_24, VORBIS = map(encoded, (0x170002, 0x170003, 0x020003, 0x200060))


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


def test_channels_in_opposite_phase_do_not_cancel(spectrogram):
    hertz, level = peak_of(spectrogram(np.stack([tone(1000, 1), -tone(1000, 1)], axis=1)))
    assert (hertz, level) == pytest.approx((1000, 0), abs=0.1)


@pytest.mark.parametrize(("sign", "edge"), [(1, 0), (-1, RATE / 2)])
def test_the_first_and_last_bins_have_their_true_power(spectrogram, sign, edge):
    """A level of 0.2 has the power of a sine of 0.28."""
    level = (0.2 * float(sign) ** np.arange(RATE)).astype(np.float32)
    assert peak_of(spectrogram(level + 0.35 * tone(1000, 1)))[0] == pytest.approx(1000, abs=1)
    expected = edge, 10 * np.log10(2 * 0.2**2)
    assert peak_of(spectrogram(level)) == pytest.approx(expected, abs=0.1)


def saved(name, write, channels, rate, slow=False):
    return pytest.param(name, write, channels, rate, id=name, marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize(
    ("name", "write", "channels", "rate"),
    [
        saved("8 bits.wav", wav(8), 1, 11025),
        saved("24 bits.WAV", wav(24), 2, RATE),
        saved("16 bits.flac", FLAC_16, 2, RATE),
        # Other rates have frames of other lengths, and so kernels of their own.
        saved("32 bits.wav", wav(32), 1, 32000, slow=True),
        saved("float.wav", wav(32, floats=True), 2, 48000, slow=True),
        saved("double.wav", wav(64, floats=True), 1, 8000, slow=True),
        saved("from a pipe.wav", wav(16, streamed=True), 2, 22050, slow=True),
        saved("24 bits.aiff", AIFF_24, 2, 44100, slow=True),
        saved("lossy.ogg", VORBIS, 2, 44100, slow=True),
        saved("surround.wav", wav(24, extensible=True), 6, 48000, slow=True),
        saved("24 bits.flac", FLAC_24, 2, 96000, slow=True),
        saved("a FLAC named.wav", FLAC_24, 1, 192000, slow=True),
    ],
)
def test_audio_as_saved_has_its_tone(spectrogram, tmp_path, name, write, channels, rate):
    """The tone is in the last channel alone, so that a mistake in the frames would lose it."""
    frames = np.zeros((rate, channels), np.float32)
    frames[:, -1] = 0.5 * tone(1234, 1, rate)
    write(tmp_path / name, frames, rate)
    done = spectrogram(tmp_path / name)
    hertz, level = peak_of(done)
    assert f"1.00 s at {rate} Hz, {channels} channel" in done.stdout
    assert hertz == pytest.approx(1234, abs=1)
    assert level == pytest.approx(20 * np.log10(0.5 / channels), abs=0.4)


@pytest.mark.slow
def test_the_title_is_any_name_and_shows_what_is_not_utf_8_as_question_marks(spectrogram, tmp_path):
    def picture_of(name):
        wavfile.write(tmp_path / name, RATE, tone(440, 1))
        output = tmp_path / f"{name}.png"
        peak_of(spectrogram(tmp_path / name, output))
        return output.read_bytes()

    name = "l'été à São 100%s.wav"
    marked = picture_of("l'?t? ? S?o 100%s.wav")
    assert picture_of(os.fsdecode(name.encode("latin-1"))) == marked
    assert picture_of(name) != marked


def test_a_damaged_flac_is_refused(spectrogram, tmp_path):
    path = tmp_path / "in.flac"
    FLAC_16(path, 0.5 * tone(440, 1)[:, None], RATE)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + bytes(99) + whole[len(whole) // 2 + 99 :])
    done = spectrogram(path)
    assert done.returncode == 1
    assert f"{path}: the audio is damaged" in done.stderr


def test_a_long_recording_fills_the_picture_the_right_way_up(spectrogram, tmp_path):
    done = spectrogram(np.concatenate([tone(1000, 45), tone(6000, 15)]))
    assert peak_of(done)[0] == pytest.approx(1000, abs=1)
    green = green_of(tmp_path / "out.png")
    brightest = green[PLOT].argmax(axis=0)
    hertz = (1 - (brightest + 0.5) / 512) * RATE / 2
    assert hertz[:897] == pytest.approx(1000, abs=32)
    assert hertz[903:] == pytest.approx(6000, abs=32)

    # The Welch curve spans over 100 dB, and is in every row without touching either side.
    curve = green[WELCH] > 70
    assert curve.any(axis=1).all()
    assert not curve[:, [0, -1]].any()
    assert np.ptp(np.flatnonzero(curve.any(axis=0))) > 100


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
