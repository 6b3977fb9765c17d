import contextlib
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest


def output_of(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_version_is_the_projects(gpuarray, source_dir):
    version = re.search(r" version: '(.*)'", (source_dir / "meson.build").read_text()).group(1)
    assert output_of(gpuarray("--version")) == f"gpuarray {version}\n"


@pytest.mark.parametrize("name", ["info", "selftest", "cache", "prebuild", "tune"])
def test_help_covers_each_command(gpuarray, name):
    assert f"\n  {name} " in output_of(gpuarray("--help"))
    assert output_of(gpuarray(name, "-h")).startswith(f"usage: gpuarray {name}")


@pytest.mark.parametrize(
    "line",
    [
        "",
        "dance",
        "--fast",
        "info all",
        "selftest cpu gpu",
        "selftest --only",
        "selftest --only everything",
        "selftest --fast",
        "cache purge",
        "cache size clear",
        "prebuild everything",
        "prebuild --dtype f31",
        "prebuild --dtype",
        "prebuild --record",
        "prebuild --record one --record two",
    ],
)
def test_a_mistake_in_the_arguments_exits_with_2(gpuarray, line):
    done = gpuarray(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert "--help" in done.stderr


def test_output_that_is_lost_is_a_failure(gpuarray):
    with Path("/dev/full").open("w") as full:
        assert gpuarray("--version", stdout=full).returncode == 1


def test_info_says_which_device_is_chosen_and_why(gpuarray):
    two = {"POCL_DEVICES": "pthread pthread"}
    output = output_of(gpuarray("info", **two))
    filters = re.findall(r"^(opencl:\w+:\d+)  ", output, re.MULTILINE)
    assert {"opencl:cpu:0", "opencl:cpu:1"} <= set(filters)
    assert f"chosen:   {filters[0]} (" in output
    assert re.search(r"reason: .*GPU", output)

    output = output_of(gpuarray("info", GPUARRAY_DEVICE="cpu:1", **two))
    assert re.search(r"chosen: +opencl:cpu:1 .*\nreason: +GPUARRAY_DEVICE", output)


def test_info_fails_if_a_program_would_get_no_device(gpuarray):
    done = gpuarray("info", GPUARRAY_DEVICE="abacus", GPUARRAY_OCLGRIND="absent.so")
    assert done.returncode == 1
    assert 'no device matches GPUARRAY_DEVICE "abacus"' in done.stderr
    assert "compute units" in done.stdout
    assert "emulator: none" in done.stdout


def test_info_tells_of_an_unregistered_nvidia_driver(gpuarray, build_dir, tmp_path):
    if "NVIDIA" in gpuarray("info").stdout:
        pytest.skip("NVIDIA's own driver is installed")
    stand_in = {"LD_LIBRARY_PATH": str(build_dir / "tests/tools"), "CUDA_VISIBLE_DEVICES": "0"}
    output = output_of(gpuarray("info", **stand_in))
    assert "not registered" in output
    assert "/etc/OpenCL/vendors/nvidia.icd" in output

    alone = gpuarray("info", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="", **stand_in)
    assert alone.returncode == 1
    assert "not registered" in alone.stdout

    output = output_of(gpuarray("info", **stand_in | {"CUDA_VISIBLE_DEVICES": ""}))
    assert "finds no GPU" in output
    assert "not registered" not in output


def test_cache_measures_and_clears_only_its_own_files(gpuarray, cache):
    assert output_of(gpuarray("cache", "where")) == f"{cache}\n"
    assert output_of(gpuarray("cache", "size")) == "0\n"
    assert not cache.exists()

    cache.mkdir(mode=0o700, parents=True)
    for name in ("0123456789abcdef.kernel", "fedcba9876543210.kernel", "notes.txt"):
        (cache / name).write_bytes(bytes(768))
    assert output_of(gpuarray("cache", "size")) == "1536\n"
    assert "kernels: 2\nsize:    1.5 KiB of" in output_of(gpuarray("cache"))
    assert "deleted: 2" in output_of(gpuarray("cache", "clear"))
    assert [file.name for file in cache.iterdir()] == ["notes.txt"]


def test_a_cache_that_is_not_used_is_said_to_be_so(gpuarray, cache):
    assert "is off" in output_of(gpuarray("cache", GPUARRAY_CACHE_DIR="off"))
    for arguments in (["cache", "where"], ["prebuild"]):
        done = gpuarray(*arguments, GPUARRAY_CACHE_DIR="off")
        assert (done.returncode, "is off" in done.stderr) == (1, True)

    cache.mkdir(parents=True)
    cache.chmod(0o777)
    assert "not used" in output_of(gpuarray("cache"))
    assert gpuarray("prebuild").returncode == 1


def test_prebuild_needs_a_folder_of_records(gpuarray, tmp_path):
    for folder, message in ((tmp_path / "absent", "cannot read"), (tmp_path, "holds no records")):
        done = gpuarray("prebuild", "--record", folder)
        assert (done.returncode, message in done.stderr) == (1, True)


def test_prebuild_leaves_nothing_to_build(gpuarray, cache, tmp_path):
    records = tmp_path / "records"
    done = gpuarray("prebuild", "copy", GPUARRAY_DEVICE="cpu", GPUARRAY_RECORD=str(records))
    assert output_of(done).endswith(": 3 built, 0 in the cache already\n")
    assert done.stderr.splitlines() == ["0/3 fill", "1/3 copy", "2/3 transpose", "3/3 done"]
    assert len(list(cache.iterdir())) == 3

    screen, terminal = pty.openpty()
    done = gpuarray("prebuild", "copy", stderr=terminal, GPUARRAY_DEVICE="cpu")
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
        while piece := stream.read(4096):
            shown += piece
    assert output_of(done).endswith(": 0 built, 3 in the cache already\n")
    assert b"[" + b"#" * 10 + b" " * 20 + b"] 1/3" in shown

    next(cache.iterdir()).unlink()
    done = gpuarray(
        "prebuild", "--record", records, GPUARRAY_DEVICE="cpu", GPUARRAY_CACHE_STRICT="1"
    )
    assert output_of(done).endswith(": 1 built, 2 in the cache already\n")
    assert len(list(cache.iterdir())) == 3

    (records / "a.record").write_bytes(b"gpuarray record 2\0")
    done = gpuarray("prebuild", "--record", records, GPUARRAY_DEVICE="cpu")
    assert done.returncode == 1
    assert 'does not begin with "gpuarray record 1"' in done.stderr
    assert "1 of 4 records were not built" in done.stderr


@pytest.mark.parametrize(
    ("lack", "words"),
    [("language", "OpenCL C 1.2"), ("integers", "64-bit integers"), ("order", "byte order")],
)
def test_a_device_with_a_lack_is_passed_over_or_refused(build_dir, lack, words):
    def info(**environment):
        environment |= {"QUIRK_LACK": lack, "POCL_DEVICES": "basic pthread"}
        command = [build_dir / "tests/faults/gpuarray-with-quirks", "info"]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)

    assert "basic" not in output_of(info(GPUARRAY_DEVICE=""))
    assert re.search(r"chosen: .*\(pthread", output_of(info(GPUARRAY_DEVICE="basic,cpu")))
    assert re.search(f"basic.* lacks .*{words}", info(GPUARRAY_DEVICE="basic").stderr)
