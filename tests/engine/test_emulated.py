"""The kernels under Oclgrind, which finds races and bad accesses that a CPU hides."""

import os
import re
import subprocess

import pytest

pytestmark = pytest.mark.unsanitized("the time goes to Oclgrind, and ASan would multiply it")

# Oclgrind cannot run the 128-bit integers that its optimiser makes of sixteen bytes, nor the
# intrinsic that comes of inlining the CPU style's restricted pointers.
BYTES = ("--build-options", "-O1")
CPU = ("--build-options", "-O1 -Drestrict=")
SMALL_DEVICE = ("--max-wgsize", "32", "--local-mem-size", "4096")

FFT = "row roots butterflies unit_root sine logarithm twins"
LENGTHS = "DOUBLE_POINTS !DOUBLE_POINTS R2C C2R"
PIPELINES = "FOLD_AXIS MASKED MOVED PADS"
ROWS = "INDEXED SERIAL_AXIS PARTIAL_STREAM STRETCH"
SWEEPS = "TWIDDLES_IN TWIDDLES_OUT"
MAP = "stage prelude common scalar integer real complex complex_math index"
REDUCE = "reduce reducers names terms scaled COLUMNS !COLUMNS COMPLEX POSITION_STREAM"
SPLITS = "SPLITTING MERGING"
NETWORKS = "sort network INDICES !INDICES SPREADS_NAN LONG_KEYS DESCENDING"
RADIX = "radix COUNTING RELOADS INDICES !INDICES"
BINS = "totals sweep_bins fixed_point philox random COPIES ADDS_TERMS !ADDS_TERMS"
PRODUCTS = "matmul COMPLEX COMPENSATES !COMPENSATES ALONG_DEPTH !ALONG_DEPTH"

FIR = "fir RESAMPLES !RESAMPLES BOTH_COMPLEX COMPENSATES !COMPENSATES"
IIR = "iir SPLITTING TOTALS_STREAM STATE_WRITER COLUMNS !COLUMNS"

# A family, Oclgrind's options, and what the family is there to reach: files of kernels/, defines
# that are set, and after "!" defines that are zero.
GPU_RUNS = [
    ("map", BYTES, f"{MAP} map_gpu access_gpu write_gpu PEELED !PEELED STACKED !STACKED"),
    ("moves", BYTES, "WRITE_AT RAISE_AT FAULT_STREAM"),
    ("wide", BYTES, "WIDE map_gpu tile_gpu reduce_gpu scan_gpu fft_gpu"),
    ("tile", (), "tile tile_gpu STORE_READS FIRST_LOADED !LOADS_ONE_LINE !STORES_ONE_LINE"),
    ("odd-lines", BYTES, "joined_gpu HALO JOINED LOADED_FIRST !LOADED_FIRST"),
    ("reduce", BYTES, f"{REDUCE} {SPLITS} reduce_gpu terms_gpu OVERLAPPED RAGGED"),
    ("scan", (), "scan partials scan_gpu steps_gpu COLUMNS !COLUMNS COMPLEX TOTALS_STREAM"),
    ("fft-lengths", (), f"{FFT} {LENGTHS} fft_gpu twins_gpu passes_gpu shared_gpu STRIDED_IN FLAT"),
    ("fft-pipelines", (), f"{PIPELINES} RAGGED PLANES TRANSPOSES spill_gpu"),
    (
        "rows",
        (),
        f"{ROWS} STACKS_ROWS row_gpu group_gpu layout_gpu phase_gpu exchange_gpu finish_gpu",
    ),
    ("real-pipelines", ("--max-wgsize", "1"), "fft_gpu"),
    ("long-ffts", SMALL_DEVICE, f"{SWEEPS} twiddles_gpu MIRRORS"),
    ("networks", BYTES, f"{NETWORKS} network_gpu COLUMNS !COLUMNS INNER_LENGTH"),
    ("radix-sorts", (*BYTES, "--max-wgsize", "64"), f"{RADIX} radix_gpu"),
    ("bins", BYTES, f"{BINS} !COPIES"),
    ("selections", BYTES, "compact_gpu"),
    ("products", BYTES, f"{PRODUCTS} matmul_gpu operand_gpu RAGGED !RAGGED ADDS_BLOCKS"),
    ("fir", BYTES, f"{FIR} fir_gpu HAS_TILE !HAS_TILE FEW_BLOCKS !FEW_BLOCKS IS_SHORT"),
    ("iir", BYTES, f"{IIR} PEELED"),
    ("stencils", BYTES, "stencil_gpu READS_OTHERS !READS_OTHERS"),
]
WAITING_RUNS = [
    ("long-planes", ("--max-wgsize", "64", "--local-mem-size", "8192"), "chain_gpu signals_gpu"),
    ("long-lines", (), "look_back_gpu"),
]
CPU_RUNS = [
    ("map", CPU, f"{MAP} map_cpu access_cpu write_cpu"),
    ("moves", CPU, "WRITE_AT RAISE_AT FAULT_STREAM"),
    ("tile", CPU, "tile tile_cpu STORE_READS FIRST_LOADED"),
    ("reduce", CPU, f"{REDUCE} reduce_cpu terms_cpu LOAD_ADDS !LOAD_ADDS"),
    ("scan", CPU, "scan scan_cpu COLUMNS !COLUMNS COMPLEX"),
    ("long-lines", CPU, f"{SPLITS} COLUMNS TOTALS_STREAM"),
    ("fft-lengths", CPU, f"{FFT} {LENGTHS} fft_cpu twins_cpu passes_cpu shared_cpu ACROSS"),
    ("fft-pipelines", CPU, f"{PIPELINES} PLANAR_INPUTS PLANAR_OUTPUTS"),
    ("rows", CPU, f"{ROWS} row_cpu layout_cpu phase_cpu exchange_cpu finish_cpu"),
    ("longer-ffts", CPU, f"{SWEEPS} twiddles_cpu"),
    ("networks", CPU, f"{NETWORKS} network_cpu"),
    ("radix-sorts", CPU, f"{RADIX} radix_cpu"),
    ("bins", CPU, BINS),
    ("selections", CPU, "compact_cpu"),
    ("products", CPU, f"{PRODUCTS} matmul_cpu operand_cpu"),
    ("fir", CPU, f"{FIR} fir_cpu"),
    ("iir", CPU, IIR),
]


def features_of(source):
    generated = re.sub(r'#line 1 "\w+/.*?(?=#line|\Z)', "", source, flags=re.DOTALL)
    defines = re.findall(r"^#define (\w+) (\d+)$", generated, re.MULTILINE)
    return {
        *("!" * (value == "0") + name for name, value in defines),
        *re.findall(r'^#line 1 "\w+/(\w+)\.cl"$', source, re.MULTILINE),
        *re.findall(r" = \((\w+_AT)\(", source),
    }


def features_in(folder):
    return set().union(*(features_of(path.read_text()) for path in folder.glob("*.cl")))


@pytest.fixture
def emulate(build_dir, tmp_path):
    def run(family, *options, style="gpu", groups_wait=False):
        """Give the finished process, and what Oclgrind found. The sources are left in tmp_path."""
        log = tmp_path / "oclgrind.log"
        # Not --uniform-writes: at an edge, a tile's work-items store one value twice by design.
        checks = ["--check-api", "--max-errors", "3"]
        checks += [] if groups_wait else ["--data-races"]  # it knows no order between groups
        program = build_dir / "tests" / "engine" / "gpuarray-emulated"
        settings = {
            "GPUARRAY_DEVICE": "Oclgrind",
            "GPUARRAY_KERNEL_STYLE": style,
            "GPUARRAY_GROUPS_WAIT": str(int(groups_wait)),
            "GPUARRAY_CACHE_DIR": "off",
            "GPUARRAY_DUMP": str(tmp_path),
        }
        done = subprocess.run(
            ["oclgrind", *checks, "--log", log, *options, program, family],
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        assert done.stdout.startswith("Oclgrind"), done.stderr
        return done, log.read_text()

    return run


def run_of(style, family, options, features):
    is_quick = style == "gpu" and family in ("map", "moves", "wide", "odd-lines", "rows")
    marks = () if is_quick else pytest.mark.slow
    return pytest.param(style, family, options, features, id=f"{style}-{family}", marks=marks)


@pytest.mark.parametrize(
    ("style", "family", "options", "features"),
    [run_of("gpu", *run) for run in GPU_RUNS] + [run_of("cpu", *run) for run in CPU_RUNS],
)
def test_kernels_are_right_with_no_race_or_bad_access(
    emulate, tmp_path, style, family, options, features
):
    done, findings = emulate(family, "--compute-units", "4", *options, style=style)
    assert findings == ""
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(features.split()) - features_in(tmp_path) == set()


@pytest.mark.slow
@pytest.mark.parametrize(("family", "options", "features"), WAITING_RUNS, ids=["chains", "scan"])
def test_groups_that_wait_are_right_with_no_bad_access(
    emulate, tmp_path, family, options, features
):
    done, findings = emulate(family, *options, groups_wait=True)
    assert findings == ""
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(features.split()) - features_in(tmp_path) == set()


@pytest.mark.slow
@pytest.mark.parametrize(("style", "options"), [("gpu", BYTES), ("cpu", CPU)], ids=["gpu", "cpu"])
def test_every_setting_that_tuning_may_choose_is_right(emulate, style, options):
    done, findings = emulate("knobs", *options, style=style)
    assert findings == ""
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_kernel_file_is_in_some_run(source_dir):
    named = {feature for run in GPU_RUNS + WAITING_RUNS + CPU_RUNS for feature in run[2].split()}
    files = {path.stem for path in (source_dir / "kernels").rglob("*.cl")}
    assert files
    assert files - named == set()


def test_a_missing_barrier_is_found(emulate):
    assert emulate("one-fft")[1] == ""
    assert "data race" in emulate("one-fft", "--build-options", "-Dbarrier=mem_fence")[1]


@pytest.mark.parametrize(("style", "options"), [("gpu", ()), ("cpu", CPU)], ids=["gpu", "cpu"])
def test_a_read_one_element_too_far_is_found(emulate, style, options):
    assert "Invalid read" in emulate("past-the-end", *options, style=style)[1]
