"""The row programs, and the peer that loads kernels fused by hand."""

import json
import os
import subprocess
import sys

import pytest

# A peak-bin on the host, as two geometries. The slow one is wrong, so choosing it fails the check.
HOST_KERNELS = """
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "fused.h"
static int fast(const void *x, const void *y, void *z, int64_t rows) {
    const float complex *pair = x;
    for (int64_t row = 0; row < rows; row++, pair += 2)
        ((int64_t *)z)[row] = (crealf(pair[0] * conjf(pair[1])) < 0) + ERROR;
    return 0;
}
static int slow(const void *x, const void *y, void *z, int64_t rows) { return usleep(30000); }
static int allocate(void **memory, size_t bytes) { return !(*memory = malloc(bytes)); }
static int release(void *memory) { free(memory); return 0; }
static int copy(void *to, const void *from, size_t bytes) { return !memcpy(to, from, bytes); }
static int fill(void *memory, int byte, size_t bytes) { return !memset(memory, byte, bytes); }
static int finish(void) { return 0; }
static const fused_kernel kernels[] = {{"peak-bin", 2, slow}, {"peak-bin", 2, fast}, {0}};
const fused_library fused_cufftdx = {kernels, allocate, release, copy, fill, finish};
"""


@pytest.fixture
def bench(build_dir):
    def run(*arguments, peer="", **environment):
        program = build_dir / "bench" / f"gpuarray-bench{peer}"
        command = [program, "--json", "--size", "1", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run


def cases_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return {case["id"]: case for case in json.loads(done.stdout)["cases"]}


def test_a_program_takes_any_length_and_either_precision(bench):
    softmax, channelizer = cases_of(bench("softmax-double-7", "channelizer-6")).values()
    assert softmax["program"] == "softmax"
    assert softmax["x"] == softmax["z"] == {"dtype": "f64", "shape": [18724, 7]}
    assert channelizer["y"] == {"dtype": "f32", "shape": [8, 6]}
    assert channelizer["z"] == {"dtype": "c64", "shape": [21845 - 7, 6]}
    assert channelizer["bytes"] == (21845 + 21838) * 6 * 8 + 8 * 6 * 4


def test_two_inputs_share_the_size(bench):
    (case,) = cases_of(bench("cross-spectrum-4")).values()
    assert case["x"] == case["y"] == {"dtype": "c64", "shape": [16384, 4]}
    assert case["bytes"] == (1 << 20) + 4 * 8


def test_the_programs_end_the_standard_cases(bench):
    programs = bench("--list", "--programs").stdout.split()
    assert {"softmax", "statistics", "plane-128"} <= set(programs)
    assert bench("--list").stdout.split()[-len(programs) :] == programs


@pytest.mark.parametrize(
    "arguments",
    [["softmax-"], ["softmax-0"], ["softmax-doubled"], ["plane-65536"], ["--programs", "add"]],
)
def test_a_bad_request_is_refused(bench, arguments):
    done = bench(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert arguments[0] in done.stderr


@pytest.mark.slow
def test_every_program_is_right_and_numpy_does_the_same_work(source_dir, build_dir):
    command = [sys.executable, source_dir / "bench" / "compare", "--json", "--programs"]
    command += ["--bench", build_dir / "bench" / "gpuarray-bench", "--device", "cpu", "--size", "1"]
    done = subprocess.run([*command, "--peers", "numpy,scipy"], capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert report["problems"] == []
    assert all(set(row["peers_ms"]) == {"numpy", "scipy"} for row in report["cases"])


@pytest.fixture
def host_kernels(source_dir, tmp_path):
    def build(error):
        library = tmp_path / "kernels.so"
        command = ["cc", "-shared", "-fPIC", "-O2", f"-I{source_dir}/bench/peers"]
        command += [f"-DERROR={error}", "-x", "c", "-", "-o", library]
        subprocess.run(command, input=HOST_KERNELS.encode(), check=True)
        return str(library)

    return build


def test_the_fused_peer_keeps_its_fastest_geometry(bench, host_kernels):
    ids = ["peak-bin-2", "peak-bin-4", "peak-bin-double-2", "waterfall-2"]
    assert list(cases_of(bench(*ids, peer="-cufftdx", CUFFTDX_KERNELS=host_kernels(0)))) == ids[:1]


def test_a_wrong_row_gets_no_time(bench, host_kernels):
    done = bench("peak-bin-2", peer="-cufftdx", CUFFTDX_KERNELS=host_kernels(1))
    assert done.returncode == 1
    assert "wrong result: element 0" in done.stdout


def test_missing_kernels_are_named(bench, tmp_path):
    done = bench("peak-bin", peer="-cufftdx", CUFFTDX_KERNELS=str(tmp_path / "absent.so"))
    assert done.returncode == 1
    assert "absent.so" in done.stdout
