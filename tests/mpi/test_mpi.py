"""Runs the programs of ranks/ under each MPI, on this machine alone."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

# Shared memory and the loopback interface only, more ranks than cores, and root if need be.
LAUNCHERS = {
    "ompi-c": [
        "mpiexec.openmpi",
        *("--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
        *("--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"),
        *("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mpi_yield_when_idle", "1"),
    ],
    "mpich": ["mpiexec.mpich", "-launcher", "fork", "-iface", "lo", "-genv", "UCX_TLS", "self,sm"],
}
each_mpi = pytest.mark.parametrize("mpi", ["ompi-c", pytest.param("mpich", marks=pytest.mark.slow)])


@pytest.fixture
def mpiexec(build_dir, tmp_path):
    """Runs a program of the build in the test's own folder."""

    def run(mpi, ranks, program, *arguments, check=True, **variables):
        launcher, *options = LAUNCHERS[mpi]
        if not (build_dir / program).exists():
            pytest.skip(f"{program} was not built")
        # hwloc's plugins probe hardware that is of no use here, and leak.
        environment = os.environ | {"HWLOC_PLUGINS_PATH": os.devnull}
        sanitizers = environment.pop("LD_PRELOAD", "")  # for the ranks, and not their launcher
        variables = {
            "LD_PRELOAD": f"{sanitizers} {build_dir}/tests/mpi/libbuilds-in-turn.so",
            "GPUARRAY_TEST_BUILD_LOCK": build_dir / "tests" / "mpi" / "build.lock",
            "POCL_MAX_PTHREAD_COUNT": 1,
            # Open MPI leaks in modules that it unloads, so no suppression can name them.
            **({"GPUARRAY_TEST_LEAKS": 1} if mpi == "ompi-c" else {}),
            **variables,
        }
        command = [
            *("timeout", "--kill-after=10", "900", shutil.which(launcher) or "mpiexec", *options),
            *("-n", str(ranks), "env", *(f"{name}={value}" for name, value in variables.items())),
            *(build_dir / program, *arguments),
        ]
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def run_groups(mpiexec):
    """Runs groups of checks on teams of every size up to `ranks`, or of that size only."""

    def run(mpi, ranks, *groups, every_size=True, **variables):
        program = f"tests/mpi/gpuarray-tests-on-{mpi}"
        flags = [] if every_size else ["--all-ranks"]
        output = mpiexec(mpi, ranks, program, *flags, *groups, **variables).stdout
        assert f"{len(groups) * (ranks if every_size else 1)} passed, 0 failed" in output, output

    return run


@each_mpi
def test_one_to_four_ranks_agree_with_one_device(run_groups, mpi):
    run_groups(mpi, 4, "basics", "moves", "halos", "failures")


def test_transfers_on_queues_of_their_own_are_ordered(run_groups):
    """A CPU's are not on their own queues, but the emulator's are, as a GPU's."""
    run_groups("mpich", 2, "staging", every_size=False, GPUARRAY_DEVICE="emulator")


@pytest.mark.parametrize("device", ["", "opencl:CPU, pthread", "cpu:1"])
def test_the_ranks_of_a_node_take_turns_among_its_devices(run_groups, device):
    if os.environ.get("GPUARRAY_DEVICE", "cpu") not in ("", "cpu"):
        pytest.skip("needs PoCL's to be the only devices")
    two = {"POCL_DEVICES": "pthread pthread", "GPUARRAY_DEVICE": device}
    run_groups("ompi-c", 3, "devices", every_size=False, **two)


@each_mpi
def test_files_pass_to_and_from_numpy(run_groups, tmp_path, mpi):
    random = np.random.default_rng(1)
    cube = (random.random((7, 3, 5)) + 1j * random.random((7, 3, 5))).astype(np.complex64)
    arrays = {
        "cube": cube,
        "fortran": np.asfortranarray(cube[:, 0]),
        "big-endian": cube.astype(">c8"),
        "empty": cube[:, :0],
        "at 12:00": cube[0],
        "long" * 58: cube[0],
        "bools": random.random(999) < 0.5,
    }
    for name, array in arrays.items():
        np.save(tmp_path / f"in-{name}.npy", array)
    np.save(tmp_path / "kept.npy", [1, 2, 3])
    (tmp_path / "short.npy").write_bytes((tmp_path / "in-cube.npy").read_bytes()[:-1])
    (tmp_path / "elsewhere").mkdir()
    before = set(tmp_path.rglob("*"))

    run_groups(mpi, 4, "files")
    copies = {tmp_path / f"out-{n}-{name}.npy": name for name in arrays for n in range(1, 5)}
    for path, name in copies.items():
        native = arrays[name].astype(arrays[name].dtype.newbyteorder("="))
        np.testing.assert_array_equal(np.load(path), native, strict=True)
    assert set(tmp_path.rglob("*")) == before | set(copies)
    assert np.load(tmp_path / "kept.npy").tolist() == [1, 2, 3]


@pytest.mark.slow
def test_poisson_reaches_the_analytic_answer_on_three_ranks(mpiexec):
    output = mpiexec("ompi-c", 3, "examples/poisson_mpi").stdout
    assert float(re.search(r"on 3 ranks .* within (\S+) of the exact", output)[1]) < 1e-5


def test_the_core_does_not_link_mpi(build_dir):
    core = build_dir / "libgpuarray" / "libgpuarray-1.so.1"
    linked = subprocess.run(["ldd", core], capture_output=True, text=True, check=True).stdout
    assert "libOpenCL" in linked
    assert "libmpi" not in linked


@pytest.mark.slow
def test_every_reduction_with_empty_parts(run_groups):
    run_groups("mpich", 4, "reductions", every_size=False)


@pytest.mark.slow
def test_every_transform_with_empty_parts(run_groups):
    run_groups("ompi-c", 4, "transforms", every_size=False)


@pytest.mark.slow
def test_a_rank_holds_at_most_four_times_its_part(run_groups):
    run_groups("ompi-c", 4, "memory", every_size=False)


@pytest.mark.slow
def test_the_benchmark_checks_both_results(mpiexec):
    program = "bench/gpuarray-bench-mpi-fftw"
    output = mpiexec("ompi-c", 2, program, "--side", "5", "--repeats", "1").stdout
    errors = [float(error) for error in re.findall(r"error (\S+)\)", output)]
    assert len(errors) == 4
    assert all(0 < error < 1e-6 for error in errors)
    assert "usage" in mpiexec("ompi-c", 1, program, "--side", "1", check=False).stderr


@pytest.mark.slow
@pytest.mark.large
@each_mpi
def test_a_part_may_have_more_than_2_to_the_31_elements(run_groups, mpi):
    run_groups(mpi, 2, "large", every_size=False)
