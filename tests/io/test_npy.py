"""NumPy writes what ga_load reads, and ga_save must write the very bytes that np.save does."""

import io
import os
import stat
import struct
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from ctypes import c_void_p
from pathlib import Path

import numpy as np
import pytest
from differential.library import DTYPES, LAZY, Failure, operand

PIECE = 4 << 20
ALLOCATIONS, BYTES_POOLED = 5, 7  # of ga_counter_id


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données 100%s.npy"


def load(ga, path):
    return ga.load(ga.queue, str(path))


def save(ga, path, handle):
    ga.require(ga.c.ga_save(os.fsencode(path), handle) == 0)


def as_saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text, data=b"", version=1):
    length = struct.pack("<H" if version == 1 else "<I", len(text))
    return b"\x93NUMPY" + bytes([version, 0]) + length + text.encode() + data


def described(descr="'<i2'", order="False", shape="(3,)", data=b"abcdef"):
    return with_header(f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n", data)


def noise(shape, dtype):
    """Any bits at all, NaNs' payloads among them."""
    dtype = np.dtype(dtype)
    size = int(np.prod(shape)) * dtype.itemsize
    data = np.random.default_rng(0).integers(2 if dtype.kind == "b" else 256, size=size, dtype="u1")
    return data.view(dtype).reshape(shape)


def assert_holds(ga, handle, expected):
    """An array in Fortran order is read transposed, which needs no kernel."""
    if not expected.flags.c_contiguous:
        handle, expected = ga.permute(handle, list(range(expected.ndim))[::-1]), expected.T
    actual = ga.download(handle)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_order_and_version_loads_and_saves_as_in_numpy(ga, path, dtype):
    cube = noise((2, 3, 5), dtype)
    for array in cube, np.asfortranarray(cube), noise((), dtype), noise((4, 0, 2), dtype):
        swapped = array.byteswap().view(dtype.newbyteorder())
        for stored, version in (array, 1), (array, 2), (array, 3), (swapped, 1):
            path.write_bytes(as_saved(stored, (version, 0)))
            handle = load(ga, path)
            assert_holds(ga, handle, array)
        save(ga, path, handle)
        assert path.read_bytes() == as_saved(array)


def test_headers_of_every_length_are_padded_as_numpy_pads_them(ga, path):
    for rank in range(1, 33):
        for extent in 1, 10, 100:
            array = np.empty((0, *[1] * rank, extent)[-rank:], "u1")
            save(ga, path, ga.upload(array))
            assert path.read_bytes() == as_saved(array)


@pytest.mark.filterwarnings("ignore:Reading.*required additional header parsing")
@pytest.mark.parametrize(
    "content",
    [
        with_header("{'shape': (3,), 'fortran_order': False, 'descr': '>i2', }\n", b"abcdef"),
        with_header('{"descr":"=i2",\n"shape":( 1 , 3 , ),"fortran_order":True}', b"abcdef"),
        with_header(described()[10:-7].decode().ljust(10000), b"abcdef", version=2),
        described(shape="(3L,)"),
        described(shape="(1L, 3L)"),
        described(descr="'i2'"),
        described(descr="'>u1'"),
        described(data=b"abcdef and then another array"),
    ],
    ids=["reordered", "respaced", "longest", "3L", "1L, 3L", "no order", "needless order", "more"],
)
def test_other_writers_headers_mean_what_they_mean_to_numpy(ga, path, content):
    path.write_bytes(content)
    expected = np.load(path)
    assert_holds(ga, load(ga, path), expected.astype(expected.dtype.newbyteorder("=")))


def test_any_byte_but_zero_is_true(ga, path):
    path.write_bytes(described(descr="'|b1'", data=b"\0\2\xff"))
    assert_holds(ga, load(ga, path), np.array([False, True, True]))


BROKEN = [
    (as_saved(np.zeros(5))[:-1], r"cut short: shape \(5,\) of f64 takes 40 bytes, and it has 39"),
    (as_saved(np.zeros(5))[:40], "ends in its header, after 40 bytes"),
    (b"", "ends in its header, after 0 bytes"),
    (as_saved(np.array([None, 1])), "pickled Python objects"),
    (as_saved(np.zeros(2, [("x", "f4"), ("y", "i2")])), "structured dtype"),
    (as_saved(np.array(["text"])), "dtype '<U4'"),
    (as_saved(np.zeros(2, "M8[s]")), r"dtype '<M8\[s\]'"),
    (described(descr="'<f16'"), "dtype '<f16'"),
    (described(shape="(1000, 1000000)"), "takes 2000000000 bytes, and it has 6"),
    (described(shape=f"({2**32}, {2**32})"), r"limit of 2\^58 elements"),
    (described(shape=f"({2**64 + 3},)"), r"limit of 2\^58 elements"),
    (described(shape=str((1,) * 33)), "limit of 32 axes"),
    (described(shape="(-3,)"), "expected an extent of 0 or more at byte 61"),
    (described(shape="(3)"), "expected a comma"),
    (described(order="0"), "expected True or False"),
    (described(shape="(3,), 'shape': (3,)"), "'shape' is unknown or repeated"),
    (with_header("{'descr': '<i2', 'shape': ()}"), "'fortran_order' is missing"),
    (with_header(" " * 10001, version=2), "header of 10001 bytes, past the limit of 10000"),
    (with_header("{}", version=4), "format version 4.0"),
    (b"PK\3\4" + bytes(40), r"\.npz"),
    (b"1.0, 2.0, 3.0\n", r"not a \.npy file"),
]


@contextmanager
def no_allocation(ga):
    ga.c.ga_queue_trim(ga.queue)
    allocations = ga.c.ga_counter(ga.queue, ALLOCATIONS)
    yield
    assert ga.c.ga_counter(ga.queue, ALLOCATIONS) == allocations


@pytest.mark.parametrize(("content", "cause"), BROKEN, ids=[cause for _, cause in BROKEN])
def test_a_broken_file_is_refused_with_its_cause_before_any_allocation(ga, path, content, cause):
    path.write_bytes(content)
    with no_allocation(ga), pytest.raises(Failure, match=f'^ga_load: "{path}" .*{cause}'):
        load(ga, path)


def test_a_pipe_loads_and_is_not_replaced(ga, path):
    def load_piped(content):
        writer = threading.Thread(target=path.write_bytes, args=[content], daemon=True)
        writer.start()
        try:
            return load(ga, path)
        finally:
            writer.join()

    os.mkfifo(path)
    array = noise(50000, "i4")
    handle = load_piped(as_saved(array))
    assert_holds(ga, handle, array)
    with pytest.raises(Failure, match="takes 200000 bytes, and it has 199999"):
        load_piped(as_saved(array)[:-1])
    with pytest.raises(Failure, match="not a regular file"):
        save(ga, path, handle)
    assert path.is_fifo()


def test_bad_paths_are_named(ga, tmp_path):
    handle = ga.upload(np.zeros(1))
    for attempt, cause in [
        (lambda: load(ga, tmp_path / "none"), 'cannot open ".*/none": No such file'),
        (lambda: load(ga, tmp_path), "cannot read .*: Is a directory"),
        (lambda: ga.load(ga.queue, c_void_p()), "the path is NULL"),
        (lambda: save(ga, tmp_path / "none/a", handle), '".*/none/a": No such file'),
        (lambda: save(ga, tmp_path, handle), "not a regular file"),
        (lambda: save(ga, "", handle), 'cannot write ""'),
        (lambda: save(ga, tmp_path / "a", c_void_p()), "ga_save: a is NULL"),
    ]:
        with pytest.raises(Failure, match=cause):
            attempt()
    assert not list(tmp_path.iterdir())


def test_arrays_views_and_recipes_of_several_pieces(ga, path):
    array = noise((3, 5, PIECE // 16), "u4")
    np.save(path, array.astype(">u4"))
    handle = load(ga, path)
    save(ga, path, handle)
    assert path.read_bytes() == as_saved(array)

    save(ga, path, ga.slice(handle, "::-1, ::-1, 1:"))
    assert path.read_bytes() == as_saved(array[::-1, ::-1, 1:])

    ga.c.ga_queue_trim(ga.queue)
    save(ga, path, ga.add(LAZY, operand(handle), operand(1)))
    assert path.read_bytes() == as_saved(array + 1)
    assert ga.c.ga_counter(ga.queue, BYTES_POOLED) < 2 * PIECE


def test_a_reduction_is_saved(ga, path):
    array = noise((3, 40), "u4")
    save(ga, path, ga.max(LAZY, ga.upload(array), [1]))
    assert path.read_bytes() == as_saved(array.max(1))


def test_a_save_keeps_permissions_and_links(ga, path):
    array, link = np.arange(3.0), path.with_name("link")
    link.symlink_to(path.name)
    with pytest.raises(Failure, match="cannot follow the link"):
        save(ga, link, ga.upload(array))
    path.write_text("old")
    path.chmod(0o640)
    save(ga, link, ga.upload(array))
    assert link.is_symlink()
    assert path.read_bytes() == as_saved(array)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


ACL = "system.posix_acl_access"
OWNER, USER, GROUP_OWNER, GROUP, MASK, OTHER = (1 << bit for bit in range(6))


def acl(*entries):
    """Each entry is a tag, its rights, and for a user or a group its id."""
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *(*e, -1)[:3]) for e in entries)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        pytest.skip(f"this file system takes no {name}: {error}")


def test_a_save_keeps_the_acl_and_the_attributes_and_adds_none(ga, path):
    shared = acl((OWNER, 6), (USER, 6, 1234), (GROUP_OWNER, 0), (MASK, 6), (OTHER, 0))
    plain = path.with_name("plain.npy")
    for file in (path, plain):
        file.write_text("old")
    set_attribute(path, ACL, shared)
    set_attribute(path, "user.origin", b"\0probe")
    set_attribute(path.parent, "system.posix_acl_default", shared)

    def facts(file):
        names, status = os.listxattr(file), file.stat()
        return {name: os.getxattr(file, name) for name in names}, status.st_mode, status.st_uid

    for file in (path, plain):
        before = facts(file)
        save(ga, file, ga.upload(np.arange(3)))
        assert facts(file) == before
        assert file.read_bytes() == as_saved(np.arange(3))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
def test_an_owner_who_cannot_stay_is_named_in_the_acl(ga):
    handle = ga.upload(np.arange(3))
    with tempfile.TemporaryDirectory() as folder:  # pytest's folders admit no other user
        Path(folder).chmod(0o777)
        path = Path(folder, "a.npy")
        path.write_text("old")
        os.chown(path, 1000, 2000)
        set_attribute(
            path, ACL, acl((OWNER, 7), (USER, 7, 1234), (GROUP_OWNER, 5), (MASK, 6), (OTHER, 0))
        )
        os.seteuid(1234)
        try:
            save(ga, path, handle)
        finally:
            os.seteuid(0)
        assert (path.stat().st_uid, path.stat().st_gid) == (1234, os.getegid())
        assert os.getxattr(path, ACL) == acl(
            (OWNER, 7),
            (USER, 7, 1000),
            (USER, 6, 1234),
            (GROUP_OWNER, 0),
            (GROUP, 4, 2000),
            (MASK, 7),
            (OTHER, 0),
        )


def test_a_descriptor_is_written_to_where_it_stands(ga, path):
    array, link = np.arange(3), path.with_name("link")
    path.write_bytes(b"log")
    with path.open("ab") as log, path.open("rb") as reader:
        link.symlink_to(f"/dev/fd/{log.fileno()}")
        for name in (link, link.readlink(), f"/proc/self/fd/{log.fileno()}"):
            save(ga, name, ga.upload(array))
        with pytest.raises(Failure, match="open for reading only"):
            save(ga, f"/dev/fd/{reader.fileno()}", ga.upload(array))
        assert reader.read() == b"log" + 3 * as_saved(array)
    with pytest.raises(Failure, match="Bad file descriptor"):
        save(ga, "/dev/fd/999999", ga.upload(array))
    save(ga, path.with_name("1"), ga.upload(array))
    assert path.with_name("1").read_bytes() == as_saved(array)


# Python's handlers interrupt system calls. The driver's threads start with the signal blocked.
UNDER_A_TIMER = """
import ctypes, os, signal, sys
ga = ctypes.CDLL(sys.argv[1])
ga.ga_queue_open.restype = ga.ga_load.restype = ctypes.c_void_p
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
queue = ctypes.c_void_p(ga.ga_queue_open(None))
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
signal.signal(signal.SIGALRM, lambda *_: None)
os.set_blocking(1, sys.argv[3] == "True")
os.write(1, b"!")
signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
status = ga.ga_save(b"/dev/stdout", ctypes.c_void_p(ga.ga_load(queue, os.fsencode(sys.argv[2]))))
os._exit(status)
"""


@pytest.mark.parametrize("blocking", [True, False])
def test_slow_pipes_carry_an_array_in_and_out_under_a_timer(build_dir, path, blocking):
    content = as_saved(noise(50000, "i4"))
    os.mkfifo(path)
    library = build_dir / "libgpuarray/libgpuarray-1.so.1"
    command = [sys.executable, "-c", UNDER_A_TIMER, library, path, str(blocking)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout.read(1) == b"!"
        time.sleep(0.03)
        with path.open("r+b", buffering=0):  # so that the next cannot wait for a child that died
            pipe = path.open("wb", buffering=0)
        with pipe:
            for part in (content[:5], content[5:40], content[40:999], content[999:]):
                time.sleep(0.03)
                pipe.write(part)
            time.sleep(0.03)
            assert child.stdout.read() == content
    assert child.returncode == 0


# A limit on the size of files stands for a full disk, and then, with its signal, for a kill.
UNDER_LIMITS = """
import ctypes, os, re, resource, signal, sys
ga = ctypes.CDLL(sys.argv[1])
ga.ga_queue_open.restype = ga.ga_load.restype = ctypes.c_void_p
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
queue = ctypes.c_void_p(ga.ga_queue_open(None))
before = peak()
array = ctypes.c_void_p(ga.ga_load(queue, b"large.npy"))
print(ga.ga_save(b"copy.npy", array), peak() - before)
os.remove("copy.npy")

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
ga.ga_save(b"old.npy", array)
print(*sorted(os.listdir()), flush=True)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
ga.ga_save(b"old.npy", array)
"""


def test_memory_is_bounded_and_a_full_disk_or_a_kill_leaves_the_old_file(build_dir, tmp_path):
    size, old = 16 * PIECE, as_saved(np.arange(5))
    np.lib.format.open_memmap(tmp_path / "large.npy", "w+", "u1", (size,))
    (tmp_path / "old.npy").write_bytes(old)
    done = subprocess.run(
        [sys.executable, "-c", UNDER_LIMITS, build_dir / "libgpuarray/libgpuarray-1.so.1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    status, growth, *files = done.stdout.split()
    assert status == "0"
    assert int(growth) < 1.5 * size  # a CPU device holds the array itself
    assert 'ga_save: cannot write "old.npy": File too large' in done.stderr
    assert files == ["large.npy", "old.npy"]
    assert done.returncode < 0
    assert (tmp_path / "old.npy").read_bytes() == old
