import shutil

import pytest
from consumer import ROOT, attempt, run

pytestmark = pytest.mark.slow

ABI = ROOT / "tools/abi"
SKIPPED = 77

FUNCTION = "GA_API size_t ga_dtype_size(ga_dtype dtype);"
LAST_OPTION = "    ga_fft_engine engine;\n"
NEW_OPTION = "    int64_t planted;\n"

# Each is a header, a text in it, and the text's replacement.
ADDITIONS = {
    "function": ("types.h", FUNCTION, FUNCTION + "\nGA_API void ga_planted(void);"),
    "type": ("types.h", FUNCTION, FUNCTION + "\nstruct ga_planted { int a; };"),
    "last option": ("fft.h", LAST_OPTION, LAST_OPTION + NEW_OPTION),
    "last enumerator": ("fft.h", "GA_NORM_FORWARD }", "GA_NORM_FORWARD, GA_PLANTED }"),
}
BREAKS = {
    "removed function": ("types.h", FUNCTION, ""),
    "new parameter": ("types.h", FUNCTION, FUNCTION.replace(")", ", int planted)")),
    "parameter's type": ("operand.h", "ga_operand_real(double x)", "ga_operand_real(float x)"),
    "result's type": ("types.h", FUNCTION, FUNCTION.replace("size_t", "int")),
    "callback's signature": ("error.h", "const char *message, void *user", "void *user"),
    "removed option": ("fft.h", LAST_OPTION, ""),
    "option in the middle": ("fft.h", "    ga_ints n;\n", "    ga_ints n;\n" + NEW_OPTION),
    "option's type, with a new one": ("fft.h", LAST_OPTION, "    float engine;\n" + NEW_OPTION),
    "swapped options": ("kernel.h", "ga_ints global, local;", "ga_ints local, global;"),
    "field's type, of the same size": ("operand.h", "    int64_t i;", "    double i;"),
    "last field of a value": ("types.h", "} ga_ints;", NEW_OPTION + "} ga_ints;"),
    "field in a value's padding": ("types.h", "} ga_ints;", "int planted;\n} ga_ints;"),
    "option in the padding": ("sort.h", "} ga_sort_opts;", "int planted;\n} ga_sort_opts;"),
    "enumerator in the middle": ("fft.h", "GA_NORM_FORWARD }", "GA_PLANTED, GA_NORM_FORWARD }"),
    "removed enumerator": ("fft.h", ", GA_NORM_FORWARD }", " }"),
    "enum that travels as an int": ("operand.h", "GA_OPERAND_BOOL,", "GA_OPERAND_BOOL = 99,"),
}


@pytest.fixture(scope="module")
def todays_baseline(tmp_path_factory):
    path = tmp_path_factory.mktemp("abi") / "today.abi"
    run(ABI, "--write", "--baseline", path)
    return path


def check_planted(changes, baseline, folder):
    include = shutil.copytree(ROOT / "include", folder / "include")
    for name, old, new in changes:
        header = include / "gpuarray" / name
        text = header.read_text(encoding="utf-8")
        assert text.count(old) == 1
        header.write_text(text.replace(old, new), encoding="utf-8")
    return attempt(ABI, "--baseline", baseline, "--include", include)


def test_the_abi_keeps_to_its_baseline():
    result = attempt(ABI)
    if result.returncode == SKIPPED:
        pytest.skip(result.stdout)
    assert result.returncode == 0, result.stdout + result.stderr


def test_additions_pass(todays_baseline, tmp_path):
    result = check_planted(ADDITIONS.values(), todays_baseline, tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("change", BREAKS)
def test_a_break_fails(todays_baseline, tmp_path, change):
    result = check_planted([BREAKS[change]], todays_baseline, tmp_path)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "changes summary" in result.stdout


def test_a_baseline_of_another_architecture_is_skipped(tmp_path):
    (tmp_path / "other.abi").write_text('<abi-corpus architecture="elf-vax"/>')
    result = attempt(ABI, "--baseline", tmp_path / "other.abi")
    assert result.returncode == SKIPPED
    assert "the baseline is for elf-vax" in result.stdout
