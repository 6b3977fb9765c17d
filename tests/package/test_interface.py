import re
import sys

import pytest
from consumer import CALLERS, VERSION, declared, dynamic_entries, exports, run

pytestmark = pytest.mark.slow

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


@pytest.mark.parametrize("name", ["libgpuarray-1.so", "libgpuarray-mpi-1.so"])
def test_each_library_exports_exactly_what_its_headers_declare(prefix, name):
    library = prefix.libraries / name
    headers = [path for path in prefix.headers.iterdir() if (path.stem == "mpi") == ("mpi" in name)]
    assert dynamic_entries(library, "SONAME") == [f"{name}.1"]
    assert exports(library) == declared(*headers)
    assert [name for name in exports(library) if not name.startswith("ga_")] == []


def test_the_static_library_defines_only_names_of_its_own(prefix):
    lines = run("nm", "-AgP", "--defined-only", prefix.libraries / "libgpuarray-1.a").splitlines()
    names = [line.split()[-4] for line in lines]
    assert "ga_fft" in names
    assert [name for name in names if not name.startswith(("ga_", "__"))] == []


@pytest.mark.parametrize(
    ("compiler", "standard"),
    [("gcc", "c11"), ("clang", "c11"), ("g++", "c++17"), ("clang++", "c++17")],
)
def test_each_header_compiles_alone(prefix, tmp_path, compiler, standard):
    suffix = ".c" if standard == "c11" else ".cpp"
    sources = {header: tmp_path / (header.stem + suffix) for header in prefix.headers.iterdir()}
    for header, source in sources.items():
        source.write_text(f"#include <gpuarray/{header.name}>\n")
    # MPI's own headers are not held to these warnings.
    flags = [
        flag if str(prefix.path) in flag else re.sub("^-I", "-isystem", flag)
        for flag in prefix.flags("--cflags", "gpuarray-mpi-1")
    ]
    run(compiler, f"-std={standard}", "-fsyntax-only", *WARNINGS, *flags, *sources.values())


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_nested_calls_expand_in_proportion_and_with_no_warning(prefix, tmp_path, compiler):
    source, flags = tmp_path / "nested.c", prefix.flags("--cflags", "gpuarray-1")

    def expanded_size(depth):
        call = "ga_add(GA_LAZY, " * depth + "a" + ", 1)" * depth
        text = f"#include <gpuarray/gpuarray.h>\nga_array *f(ga_array *a) {{ return {call}; }}\n"
        source.write_text(text)
        run(compiler, "-std=c11", "-fsyntax-only", *WARNINGS, *flags, source)
        return len(run(compiler, "-E", "-P", *flags, source))

    assert expanded_size(12) - expanded_size(0) < 13 * (expanded_size(1) - expanded_size(0))


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_can_use_the_macros(prefix, tmp_path, compiler):
    options = ["-std=c++17", "-Wno-missing-field-initializers"]
    program = prefix.build(compiler, CALLERS / "macros.cpp", tmp_path / "macros", *options)
    assert run(program).splitlines() == [
        f"headers {VERSION}, library {VERSION}",
        "operands: 1 3 5 7 9 11",
        "ranges: 3 5 9 11",
        "options: 9 27",
        "complex: 0 1 0 3 0 5",
        "formula: 1 -1 -3 -5 -7 -9",
        "kernel: 101 113 125 137 149 161",
    ]


def test_python_needs_only_ctypes(prefix):
    library = prefix.libraries / "libgpuarray-1.so.1"
    lines = run(sys.executable, "-I", "-S", CALLERS / "by_ctypes.py", library).splitlines()
    assert lines[0] == "[20.0, 0.0, -4.0, 4.0, -4.0, 0.0, -4.0, -4.0]"
    assert lines[1].startswith("ga_reshape: ")
