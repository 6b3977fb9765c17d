"""The manual's C is compiled and run, and prints what the pages say. manual.py has the scheme."""

import os
import re
import subprocess

import numpy as np
import pytest
from manual import HERE, PROGRAMS, ROOT, Block, join, read, translations

# The emulator builds kernels fastest, and plans alike on every host. These pages need more,
# but for FFTW's, whose many transforms take twice as long there.
ON_THE_REAL_DEVICE = {"README", "tutorial", "devices", "fftw"}

# Open MPI then starts no launcher, and uses no network.
ONE_RANK_ALONE = {
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
}

NUMPY_PAGE = ROOT / "docs/numpy.md"
ROWS = list(translations(NUMPY_PAGE))


def table_program():
    """Saves each row's result as LINE.npy. `a` is made anew for each, as some write to it."""
    rows = [
        Block(
            row.page,
            row.line,
            "c",
            f'a = ga_load(q, "a.npy"); ga_save("{row.line}.npy", AS_ARRAY({row.text}));',
        )
        for _, row in ROWS
    ]
    return join("numpy-table", NUMPY_PAGE, rows)


def compile_program(program, folder, *options):
    source = folder / "program.c"
    source.write_text(program.source + '#include "at_exit.h"\n', encoding="utf-8")
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", f"-I{HERE}"]
    if program.page.stem == "mpi":
        query = ["pkg-config", "--cflags", "--libs", "ompi-c"]
        flags += subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()
    subprocess.run(["cc", source, *flags, *options], cwd=folder, check=True)


def run(program, folder, build_dir):
    library = build_dir / "libgpuarray"
    libraries = [f"-L{library}", f"-Wl,-rpath,{library}", "-lgpuarray-1", "-lOpenCL", "-lm"]
    environment = dict(os.environ)
    if program.page.stem == "mpi":
        libraries += [f"-L{library}/mpi", f"-Wl,-rpath,{library}/mpi", "-lgpuarray-mpi-1"]
        environment |= ONE_RANK_ALONE
    if program.page.stem == "fftw":
        libraries.append("-lfftw3")
    compile_program(program, folder, *libraries)

    if program.page.stem not in ON_THE_REAL_DEVICE:
        environment |= {"GPUARRAY_DEVICE": "emulator", "GPUARRAY_KERNEL_STYLE": ""}
    result = subprocess.run(
        [folder / "a.out"], cwd=folder, env=environment, stdout=subprocess.PIPE, timeout=600
    )
    assert result.returncode == 0

    outputs = result.stdout.decode().split("\f")
    assert len(outputs) >= len(program.blocks), "the program ended before its last block"
    for block, output in zip(program.blocks, outputs, strict=False):
        if block.output is not None:
            assert output == block.output, f"{block.page}:{block.line}"


@pytest.mark.parametrize("program", [*PROGRAMS, table_program()], ids=lambda program: program.name)
def test_the_code_compiles(program, tmp_path):
    compile_program(program, tmp_path, "-fsyntax-only")


@pytest.mark.slow
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_code_runs_with_no_failure_and_prints_what_is_shown(program, tmp_path, build_dir, ga):
    if program.page.stem == "fftw":
        ga.need_fp64()
    run(program, tmp_path, build_dir)


@pytest.mark.slow
def test_the_readmes_command_builds_its_program(tmp_path, build_dir):
    (tmp_path / "peak.c").write_text(PROGRAMS[0].source, encoding="utf-8")
    (tmp_path / "include").symlink_to(ROOT / "include")
    (tmp_path / "build").symlink_to(build_dir)
    command = re.search(r"^cc peak\.c .*", read(ROOT / "README.md"), re.MULTILINE)[0]
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True)
    assert "not found" not in subprocess.check_output(["ldd", tmp_path / "a.out"], text=True)


def numpy_inputs():
    random = np.random.default_rng(0)
    a, b, real, imaginary = random.uniform(1, 9, (4, 3, 4)).astype(np.float32)
    return {
        "a": a,
        "b": b,
        "v": a.ravel().copy(),
        "z": real + 1j * imaginary,
        "i": np.array([2, 0]),
    }


def in_numpy(code):
    """An expression's value. A statement, or a call that returns nothing, gives `a`."""
    names = {}
    exec("from numpy import *; from numpy.lib.stride_tricks import *", names)
    names |= numpy_inputs()
    try:
        value = eval(code, names)
    except SyntaxError:
        value = exec(code, names)
    return np.asarray(names["a"] if value is None else value)


@pytest.mark.slow
def test_both_columns_of_the_numpy_table_give_the_same(tmp_path, build_dir, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, array in numpy_inputs().items():
        np.save(f"{name}.npy", array)
    run(table_program(), tmp_path, build_dir)

    assert ROWS
    for code, row in ROWS:
        got, expected = np.load(f"{row.line}.npy"), in_numpy(code)
        np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-5, err_msg=code, strict=True)
