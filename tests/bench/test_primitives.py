"""The primitives and the filters: their sizes, their checks, and the peers timed on them."""

import json
import os
import subprocess
import sys

import pytest

# Moves each sample of the output by eight bytes, so that right values come in wrong places.
# It spares the reads before the first kernel, which check the copy that gives the roof.
SHIFTED_READS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
typedef int reader(void *, void *, unsigned, size_t, size_t, char *, unsigned, void *, void *);
typedef void *creator(void *, const char *, int *);
static int has_kernels;
void *clCreateKernel(void *program, const char *name, int *status) {
    has_kernels = 1;
    return ((creator *)dlsym(RTLD_NEXT, "clCreateKernel"))(program, name, status);
}
int clEnqueueReadBuffer(void *queue, void *buffer, unsigned blocking, size_t offset, size_t bytes,
                        char *host, unsigned waits, void *events, void *event) {
    reader *read = (reader *)dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
    const int status = read(queue, buffer, 1, offset, bytes, host, waits, events, event);
    if (has_kernels && bytes > 8)
        memmove(host, host + 8, bytes - 8);
    return status;
}
"""


@pytest.fixture
def bench(build_dir):
    def run(*arguments, **environment):
        command = [build_dir / "bench" / "gpuarray-bench", "--json", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run


@pytest.mark.parametrize(
    ("family", "first", "last", "count"),
    [("--primitives", "sort", "log-mel", 18), ("--filters", "fir-15", "hilbert", 10)],
)
def test_a_family_is_among_the_standard_cases(bench, family, first, last, count):
    ids = bench("--list", family).stdout.split()
    assert (ids[0], ids[-1], len(ids)) == (first, last, count)
    assert set(ids) < set(bench("--list").stdout.split())


@pytest.mark.parametrize("family", ["--primitives", "--filters"])
@pytest.mark.parametrize("other", ["add", "--programs", "--sweep"])
def test_a_family_takes_the_place_of_other_cases(bench, family, other):
    done = bench(family, other)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{family} takes no" in done.stderr


@pytest.mark.parametrize("family", ["--primitives", "--filters"])
def test_compare_passes_the_option_on(source_dir, build_dir, family):
    command = [sys.executable, source_dir / "bench" / "compare", family, "add"]
    command += ["--bench", build_dir / "bench" / "gpuarray-bench"]
    assert f"{family} takes no" in subprocess.run(command, capture_output=True, text=True).stderr


def errors_of(done):
    return [case.get("error") for case in json.loads(done.stdout)["cases"]]


def run_peer(name, source_dir, report):
    """Time it with as few calls as there can be."""
    method = report["method"] | {"batch_seconds": 1e-9, "batches": 1}
    command = [sys.executable, source_dir / "bench" / "peers" / "time_library.py", name]
    text = json.dumps(report | {"method": method})
    return subprocess.run(command, input=text, capture_output=True, text=True)


def shapes_of(report):
    return {c["id"]: [c[key]["shape"] for key in "xyz" if key in c] for c in report["cases"]}


@pytest.fixture
def checked_report(bench, tmp_path):
    """Run a family, and then again with wrong reads. That is one test, so that its second run
    finds the kernels of the first in the driver's cache."""

    def run(family, count):
        small = [family, "--device", "cpu", "--size", "1"]
        done = bench(*small)
        assert errors_of(done) == [None] * count

        driver = tmp_path / "shifts-reads.so"
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", driver, "-ldl"]
        subprocess.run(command, input=SHIFTED_READS.encode(), check=True)
        for error in errors_of(bench(*small, LD_PRELOAD=str(driver))):
            assert "wrong result: element" in error
        return json.loads(done.stdout)

    return run


@pytest.mark.slow
def test_every_primitive_is_right_and_its_check_can_fail(checked_report, source_dir):
    report = checked_report("--primitives", 18)
    assert errors_of(run_peer("scipy", source_dir, report)) == [None] * 18

    shapes = shapes_of(report)
    assert shapes["argsort"] == [[1 << 17], [1 << 17]]
    assert shapes["top-k-rows"] == [[64, 4096], [64, 8]]
    assert shapes["uniform"] == [[1 << 18]]
    assert shapes["matmul"] == [[128, 128]] * 3
    assert shapes["log-mel"] == [[1, 480000], [400 + 201 * 80], [1, 2998, 80]]


@pytest.mark.slow
def test_every_filter_is_right_and_its_check_can_fail(checked_report):
    shapes = shapes_of(checked_report("--filters", 10))
    assert shapes["fir-15"] == [[1 << 17], [15], [1 << 17]]
    assert shapes["blur"] == [[256, 256], [7, 7], [256, 256]]
    assert shapes["box"] == [[63] * 3, [61] * 3]
    assert shapes["upfirdn"] == [[1 << 18], [61], [174783]]
    assert shapes["sosfilt"] == [[256, 256]] * 2
    assert shapes["dct-2d"] == [[16, 128, 128]] * 2


def test_a_peer_skips_a_filter_that_it_has_no_way_to_do(bench, source_dir):
    done = bench("--device", "cpu", "--size", "1", "laplacian-periodic")
    report = json.loads(done.stdout)
    assert errors_of(done) == [None]
    report["cases"].insert(0, report["cases"][0] | {"id": "sosfilt", "primitive": "sosfilt"})
    (timed,) = json.loads(run_peer("numpy", source_dir, report).stdout)["cases"]
    assert (timed["id"], timed["ms"] > 0) == ("laplacian-periodic", True)
