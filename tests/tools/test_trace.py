import json
import os
import shutil
import subprocess

import pytest

NAMES = [b'a "b" \\ c', b"line\nfeed\ttab\x01", "é€😀".encode(), b"cut \xe2\x82", b"\xed\xa0\x80"]


@pytest.fixture
def profiled(build_dir, tmp_path):
    def run(*names, **environment):
        done = subprocess.run(
            [build_dir / "tests/tools/profiled", tmp_path / "own.json", *names],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | environment,
            timeout=60,
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


def events(path, phase):
    trace = json.loads(path.read_bytes().decode("utf-8"))
    return [event for event in trace["traceEvents"] if event["ph"] == phase]


def test_any_name_stays_text_in_a_trace(profiled, tmp_path):
    profiled(*NAMES)
    spans = events(tmp_path / "own.json", "X")
    assert [span["name"] for span in spans] == [
        *(name.decode() for name in NAMES[:3]),
        "cut \ufffd\ufffd",
        "\ufffd" * 3,
    ]
    assert [(span["ts"], span["dur"]) for span in spans] == [(2 * k, 1.005) for k in range(5)]
    assert events(tmp_path / "own.json", "M")[1]["args"]["name"] == 'queue 1 on a "device"'


@pytest.mark.parametrize("setting", ["", "0"])
def test_a_program_is_not_profiled_unasked(profiled, setting):
    assert profiled(GPUARRAY_PROFILE=setting).stderr == ""


def test_the_variable_profiles_every_queue_and_does_not_wait_at_exit(profiled, tmp_path):
    path = tmp_path / "process.json"
    table = profiled(GPUARRAY_PROFILE=str(path)).stderr.splitlines()
    assert table[1].split()[0] == "2"
    assert table[1].endswith("host to device")
    assert table[3].split()[:2] == ["1", "more"]
    first, second = events(path, "X")
    assert (first["tid"], second["tid"]) == (1, 2)
    assert first["args"] == second["args"] == {"bytes": 4000}


def test_a_process_that_dies_leaves_the_old_trace(profiled, tmp_path):
    (tmp_path / "process.json").write_text("old")
    profiled(GPUARRAY_PROFILE="process.json", PROFILED_DIES="1")
    assert (tmp_path / "process.json").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.json", "process.json"]


@pytest.mark.parametrize("name", ["own.json", "process.json"])
def test_a_trace_leaves_alone_the_file_that_another_process_has_open(profiled, tmp_path, name):
    (tmp_path / name).write_text("old")
    with (tmp_path / name).open() as held:
        profiled("k", GPUARRAY_PROFILE="process.json")
        assert held.read() == "old"
    assert events(tmp_path / name, "X")


def test_a_trace_may_go_to_a_pipe(profiled, tmp_path):
    os.mkfifo(tmp_path / "own.json")
    with os.fdopen(os.open(tmp_path / "own.json", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        profiled("k")
        assert json.load(pipe)["traceEvents"][-1]["name"] == "k"


def test_a_decimal_comma_reaches_neither_table_nor_trace(profiled, tmp_path):
    if not shutil.which("localedef"):
        pytest.skip("localedef is not installed")
    numbers = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    subprocess.run(
        ["localedef", "-c", tmp_path / "comma"], input=numbers.encode(), capture_output=True
    )
    done = profiled("k", GPUARRAY_PROFILE="1", LOCPATH=str(tmp_path), LC_ALL="", LC_NUMERIC="comma")
    if done.stdout != "0,5\n":
        pytest.skip("localedef could not make a locale")
    assert float(done.stderr.splitlines()[1].split()[1]) >= 0
    assert events(tmp_path / "own.json", "X")[0]["dur"] == 1.005
