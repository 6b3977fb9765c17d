import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

VALUES = np.array([[1, 2, np.nan], [4, 5, 6]], "f4")
NEARLY = VALUES + np.array([[0, 0, 0], [0, 2**-21, 0]], "f4")  # by one ULP


@pytest.fixture
def compare(build_dir, tmp_path):
    def run(other, *options, stdout=subprocess.PIPE, **environment):
        np.save(tmp_path / "a.npy", VALUES)
        if other is not None:
            np.save(tmp_path / "b.npy", other)
        return subprocess.run(
            [build_dir / "tools/gpuarray/gpuarray", "compare", "a.npy", "b.npy", *options],
            cwd=tmp_path,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
        )

    return run


@pytest.mark.parametrize(
    ("other", "options"),
    [
        (VALUES.astype(">f8"), []),
        (NEARLY, ["--ulps", "1"]),
        (NEARLY, ["--ulps=1", "--"]),
        (VALUES + 1, ["--absolute", "1"]),
        (VALUES * 2, ["--relative", "0.5"]),
        (VALUES + np.eye(2, 3), ["--l2", "0.2"]),
    ],
)
def test_agreement_is_silent(compare, opened, other, options):
    if other.itemsize == 8:
        opened.need_fp64()
    done = compare(other, *options)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(("other", "told"), [(NEARLY, "1 of 6"), (VALUES.ravel(), "(6,)")])
def test_a_difference_is_told_and_gives_1(compare, other, told):
    done = compare(other)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("a.npy b.npy differ: ")
    assert told in done.stdout


@pytest.mark.parametrize(
    ("other", "options", "cause"),
    [
        (None, [], 'cannot open "b.npy"'),
        (np.array(["text"]), [], "\"b.npy\" has the dtype '<U4'"),
        (VALUES, ["c.npy"], "two files, and got 3"),
        (VALUES, ["--ulps"], "--ulps needs a value"),
        (VALUES, ["--l2", "1,5"], 'got "1,5"'),
        (VALUES, ["--l2=1", "--l2=2"], "--l2 is given twice"),
        (VALUES, ["-xy"], 'no option "-x"'),
        (VALUES, ["--close"], 'no option "--close"'),
    ],
)
def test_trouble_gives_2(compare, other, options, cause):
    done = compare(other, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("first", "second", "status", "told"),
    [
        ("both.npz:x", "one.NPZ", 0, ""),
        ("both.npz:x", "both.npz:x.npy", 0, ""),
        ("both.npz:x", "12:30.npz:a:b", 0, ""),
        ("both.npz:x", "both.npz:y", 0, ""),  # a file of that very name
        ("one.NPZ", "both.npz:y.npy", 1, "one.NPZ both.npz:y.npy differ: 1 of 6"),
        ("one.NPZ", "both.npz", 2, 'name one: "x", "y"'),
        ("one.NPZ", "both.npz:z", 2, 'no member "z"; it has "x", "y"'),
        ("one.NPZ", "absent.npz:x", 2, 'cannot open "absent.npz"'),
    ],
)
def test_members_of_archives_are_compared(build_dir, tmp_path, first, second, status, told):
    np.savez(tmp_path / "both.npz", x=VALUES, y=NEARLY)
    np.savez(tmp_path / "12:30.npz", **{"a:b": VALUES})
    with (tmp_path / "one.NPZ").open("wb") as one, (tmp_path / "both.npz:y").open("wb") as plain:
        np.savez_compressed(one, VALUES)
        np.save(plain, VALUES)
    command = [build_dir / "tools/gpuarray/gpuarray", "compare", first, second]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status
    assert told in done.stdout + done.stderr


def test_no_device_and_lost_output_are_trouble_too(compare):
    done = compare(VALUES, GPUARRAY_DEVICE="nonesuch")
    assert done.returncode == 2
    assert "nonesuch" in done.stderr
    with Path("/dev/full").open("w") as full:
        done = compare(NEARLY, stdout=full)
    assert done.returncode == 2
    assert "cannot write" in done.stderr
