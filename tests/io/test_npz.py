"""NumPy and Python's zipfile write what ga_load_npz reads, and read what ga_save_npz writes."""

import ctypes
import io
import os
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from differential.library import DTYPES, LAZY, NULL, Failure, operands
from test_npy import PIECE, as_saved, assert_holds, described, no_allocation, noise

STORED, DEFLATED = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
RAMP = np.arange(5, dtype="i2")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données 100%s.npz"


def load(ga, path, name=NULL):
    return ga.load_npz(ga.queue, str(path), name)


def save(ga, path, names, values, compressed=False):
    encoded = [None if name is None else os.fsencode(name) for name in names or []]
    texts = (ctypes.c_char_p * len(encoded))(*encoded) if encoded else None
    ga.require(ga.c.ga_save_npz(os.fsencode(path), texts, operands(values), compressed) == 0)


def zipped(members, method=DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return stream.getvalue()


def claiming(archive, size):
    """The archive, with another size for its one member in both of its records."""
    changed = bytearray(archive)
    struct.pack_into("<I", changed, 22, size)
    struct.pack_into("<I", changed, archive.rindex(b"PK\1\2") + 24, size)
    return bytes(changed)


@pytest.mark.parametrize("compressed", [False, True])
def test_every_dtype_and_order_loads_and_saves_as_in_numpy(ga, path, compressed):
    ga.need_fp64()
    arrays = {str(dtype): noise((2, 3, 5), dtype) for dtype in DTYPES} | {
        "fortran": np.asfortranarray(noise((3, 4), "f4")),
        "été/../音 100%s": noise((), "i2"),
        "": noise((4, 0), "u1"),
        "pieces": noise((PIECE // 2 + 3,), "f4"),
        "pieces.npy": RAMP,
    }
    (np.savez_compressed if compressed else np.savez)(path, **arrays)  # with ZIP64 headers
    handles = [load(ga, path, name) for name in arrays]
    for handle, array in zip(handles, arrays.values(), strict=True):
        assert_holds(ga, handle, array)

    save(ga, path, list(arrays), handles, compressed)
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == [name + ".npy" for name in arrays]
        for entry, array in zip(archive.infolist(), arrays.values(), strict=True):
            assert archive.read(entry) == as_saved(array)
            assert entry.compress_type == (DEFLATED if compressed else STORED)
            assert entry.date_time == (1980, 1, 1, 0, 0, 0)
    assert list(path.parent.iterdir()) == [path]


def test_recipes_numbers_and_unnamed_arrays_are_saved(ga, path):
    x = ga.upload(RAMP)
    save(ga, path, [None, "rate", None], [ga.sum(LAZY, x, [0]), 48000, np.float16(0.5)])
    saved = {name: (a.dtype.name, a.tolist()) for name, a in np.load(path).items()}
    assert saved == {"arr_0": ("int64", 10), "rate": ("int64", 48000), "arr_1": ("float16", 0.5)}
    save(ga, path, None, [ga.flip(x, [0])])
    assert np.load(path)["arr_0"].tolist() == RAMP[::-1].tolist()


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


def streamed():
    """A writer to a pipe gives each member's sizes after its bytes."""
    stream = Unseekable()
    np.savez_compressed(stream, x=RAMP)
    return stream.getvalue()


def with_zip64_index():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 8)
        return zipped([("x.npy", as_saved(RAMP))])


@pytest.mark.parametrize(
    "make",
    [
        streamed,
        with_zip64_index,
        lambda: zipped([("x.npy", as_saved(RAMP.astype(">i2")))], STORED),
        lambda: zipped([("x.npy", as_saved(RAMP)), ("d/", b""), ("__MACOSX/._x.npy", b"\0\5")]),
    ],
    ids=["streamed", "zip64", "big-endian", "from macOS"],
)
def test_the_only_member_needs_no_name(ga, path, make):
    path.write_bytes(make())
    for name in NULL, "x", "x.npy":
        assert_holds(ga, load(ga, path, name), RAMP)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_the_last_of_equal_names_wins_and_no_name_reaches_the_disk(ga, path):
    path.write_bytes(zipped([("../x.npy", as_saved(RAMP + k)) for k in range(2)]))
    assert_holds(ga, load(ga, path, "../x"), np.load(path)["../x"])
    assert list(path.parent.iterdir()) == [path]
    assert not (path.parent.parent / "x.npy").exists()


def test_a_wrong_name_lists_the_members(ga, path):
    np.savez(path, x=RAMP, y=RAMP)
    with pytest.raises(Failure, match=r'has no member "z"; it has "x", "y"$'):
        load(ga, path, "z")
    with pytest.raises(Failure, match=r'has 2 members, so name one: "x", "y"$'):
        load(ga, path)
    np.savez(path, *[RAMP] * 1000)
    with pytest.raises(Failure, match=r'it has "arr_0", .*" and \d+ more$'):
        load(ga, path, "z")


SMALL, HUGE = as_saved(RAMP), described(shape="(1000, 1000000)")
BOMB = zipped([("x.npy", SMALL + bytes(1 << 24))])
BROKEN = [
    (BOMB, "holds more than the 10 bytes of elements"),
    (zipped([("x.npy", SMALL[:-1])]), "takes 10 bytes, and it has 9"),
    (zipped([("x.npy", HUGE)]), "takes 2000000000 bytes, and it has 6"),
    (claiming(zipped([("x.npy", HUGE)]), len(HUGE) - 6 + 2 * 10**9), "cannot hold its"),
    (zipped([("x.npy", as_saved(np.array([None])))]), "pickled Python objects"),
    (zipped([("notes.txt", b"some words, and no array")]), r':notes.txt" is not a \.npy file'),
    (zipped([]), "has no members"),
    (BOMB[:-30], "or is cut short"),
    (b"1.0, 2.0, 3.0\n" * 9, r"not a \.npz archive"),
    (b"", r"not a \.npz archive"),
    (SMALL, "which ga_load reads"),
]


@pytest.mark.parametrize(("content", "cause"), BROKEN, ids=[cause for _, cause in BROKEN])
def test_a_broken_archive_is_refused_with_its_cause_before_any_allocation(ga, path, content, cause):
    path.write_bytes(content)
    with no_allocation(ga), pytest.raises(Failure, match=f'^ga_load_npz: "{path}.*{cause}'):
        load(ga, path)


def test_what_shows_only_in_the_bytes_is_refused_too(ga, path):
    path.write_bytes(claiming(BOMB, len(SMALL)))
    with pytest.raises(Failure, match="holds more than the 10 bytes of elements"):
        load(ga, path)
    path.write_bytes(zipped([("x.npy", SMALL)], STORED).replace(RAMP.tobytes(), bytes(10)))
    with pytest.raises(Failure, match="CRC error"):
        load(ga, path)
    with pytest.raises(Failure, match="must be a regular file"):
        load(ga, "/dev/null")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["x", "x"], '"x" is given twice'),
        (["arr_0", None], '"arr_0" is given twice'),
        (["x", "y" * 65532], "limit of 65531 bytes"),
        ([], "one array or more"),
    ],
)
def test_bad_names_leave_the_old_file(ga, path, names, cause):
    path.write_bytes(b"old")
    with pytest.raises(Failure, match=cause):
        save(ga, path, names or None, [1] * len(names))
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_fault_on_the_device_leaves_the_old_file_and_a_save_keeps_its_mode(ga, path):
    path.write_bytes(b"old")
    path.chmod(0o640)
    x = ga.upload(RAMP)
    with pytest.raises(Failure, match=r"^ga_save_npz: .*index"):
        save(ga, path, None, [x, ga.take(LAZY, x, ga.upload(np.array([9])), 0)])
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")
    save(ga, path, ["y" * 65531], [x])
    assert path.stat().st_mode & 0o777 == 0o640
    assert_holds(ga, load(ga, path), RAMP)


def test_a_descriptor_that_appends_gets_a_whole_archive(ga, path):
    path.write_bytes(b"log\n")
    with path.open("ab") as log:
        save(ga, f"/dev/fd/{log.fileno()}", ["x"], [ga.upload(RAMP)], True)
    assert path.read_bytes().startswith(b"log\nPK")
    assert np.load(io.BytesIO(path.read_bytes()[4:]))["x"].tolist() == RAMP.tolist()


UNDER_LIMITS = """
import ctypes, re, resource, signal, sys
ga = ctypes.CDLL(sys.argv[1])
class Operand(ctypes.Structure):
    _fields_ = ("kind", ctypes.c_int64), ("array", ctypes.c_void_p), ("rest", ctypes.c_double * 3)
class Args(ctypes.Structure):
    _fields_ = ("v", ctypes.POINTER(Operand)), ("n", ctypes.c_int)
ga.ga_queue_open.restype = ga.ga_load_npz.restype = ctypes.c_void_p
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
queue = ctypes.c_void_p(ga.ga_queue_open(None))
before = peak()
arrays = Args(ctypes.pointer(Operand(0, ga.ga_load_npz(queue, b"large.npz", None))), 1)
print(ga.ga_save_npz(b"large.npz", None, arrays, True), peak() - before)
resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
ga.ga_save_npz(b"large.npz", None, arrays, False)
"""


def test_memory_is_bounded_and_a_full_disk_leaves_the_old_file(build_dir, tmp_path):
    size = 16 * PIECE
    np.savez_compressed(tmp_path / "large.npz", np.ones(size, "u1"))
    done = subprocess.run(
        [sys.executable, "-c", UNDER_LIMITS, build_dir / "libgpuarray/libgpuarray-1.so.1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    status, growth = done.stdout.split()
    assert status == "0"
    assert int(growth) < 1.5 * size  # a CPU device holds the array itself
    assert 'ga_save_npz: cannot write "large.npz": File too large' in done.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "large.npz"]
    assert np.load(tmp_path / "large.npz")["arr_0"].sum() == size
