"""The primitives: their sizes, their checks, and the peers that are timed on them."""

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


def test_the_primitives_are_among_the_standard_cases(bench):
    primitives = bench("--list", "--primitives").stdout.split()
    assert (primitives[0], primitives[-1], len(primitives)) == ("sort", "log-mel", 18)
    assert set(primitives) < set(bench("--list").stdout.split())


@pytest.mark.parametrize("other", ["add", "--programs", "--sweep"])
def test_the_primitives_take_the_place_of_other_cases(bench, other):
    done = bench("--primitives", other)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--primitives takes no" in done.stderr


def test_compare_passes_the_option_on(source_dir, build_dir):
    command = [sys.executable, source_dir / "bench" / "compare", "--primitives", "add"]
    command += ["--bench", build_dir / "bench" / "gpuarray-bench"]
    assert "--primitives takes no" in subprocess.run(command, capture_output=True, text=True).stderr


def errors_of(done):
    return [case.get("error") for case in json.loads(done.stdout)["cases"]]


def run_scipy(source_dir, report):
    """Time it with as few calls as there can be."""
    method = report["method"] | {"batch_seconds": 1e-9, "batches": 1}
    command = [sys.executable, source_dir / "bench" / "peers" / "time_library.py", "scipy"]
    text = json.dumps(report | {"method": method})
    return subprocess.run(command, input=text, capture_output=True, text=True)


# One test, so that its second run finds the kernels of the first in the driver's cache.
@pytest.mark.slow
def test_every_primitive_is_right_and_its_check_can_fail(bench, source_dir, tmp_path):
    small = ["--primitives", "--device", "cpu", "--size", "1"]
    done = bench(*small)
    assert errors_of(done) == [None] * 18
    report = json.loads(done.stdout)
    assert errors_of(run_scipy(source_dir, report)) == [None] * 18

    shapes = {c["id"]: [c[key]["shape"] for key in "xyz" if key in c] for c in report["cases"]}
    assert shapes["argsort"] == [[1 << 17], [1 << 17]]
    assert shapes["top-k-rows"] == [[64, 4096], [64, 8]]
    assert shapes["uniform"] == [[1 << 18]]
    assert shapes["matmul"] == [[128, 128]] * 3
    assert shapes["log-mel"] == [[1, 480000], [400 + 201 * 80], [1, 2998, 80]]

    driver = tmp_path / "shifts-reads.so"
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", driver, "-ldl"]
    subprocess.run(command, input=SHIFTED_READS.encode(), check=True)
    for error in errors_of(bench(*small, LD_PRELOAD=str(driver))):
        assert "wrong result: element" in error
