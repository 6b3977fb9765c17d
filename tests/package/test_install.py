import shutil

import pytest
from consumer import (
    CALLERS,
    PEAK,
    ROOT,
    SETUP,
    VERSION,
    attempt,
    copy_checkout,
    dynamic_entries,
    listing,
    run,
    write_main_job,
)

pytestmark = pytest.mark.slow


def test_the_product_is_installed_and_nothing_else(prefix):
    expected = {
        "bin/gpuarray",
        "lib/cmake/gpuarray/gpuarray-config.cmake",
        "lib/cmake/gpuarray/gpuarray-config-version.cmake",
        "lib/libgpuarray-1.a",
        "lib/pkgconfig/gpuarray-1.pc",
        "lib/pkgconfig/gpuarray-mpi-1.pc",
        *(f"lib/libgpuarray-1.so{suffix}" for suffix in ["", ".1", f".{VERSION}"]),
        *(f"lib/libgpuarray-mpi-1.so{suffix}" for suffix in ["", ".1", f".{VERSION}"]),
        *(f"include/gpuarray-1/gpuarray/{path.name}" for path in ROOT.glob("include/*/*.h")),
    }
    files = [path for path in prefix.path.rglob("*") if not path.is_dir()]
    assert {str(path.relative_to(prefix.path)) for path in files} == expected


def test_no_test_benchmark_or_example_would_be_installed(build_dir):
    plan = run("meson", "introspect", "--installed", build_dir)
    assert "/tools/gpuarray/gpuarray" in plan
    assert [part for part in ["tests", "bench", "examples"] if f"{build_dir / part}/" in plan] == []


def test_the_command_finds_its_library_in_a_moved_prefix(prefix, tmp_path):
    moved = shutil.copytree(prefix.path, tmp_path / "moved here", symlinks=True)
    assert run(moved / "bin/gpuarray", "--version") == f"gpuarray {VERSION}\n"
    assert f"libgpuarray-1.so.1 => {moved}/" in run("ldd", moved / "bin/gpuarray")


def test_the_main_job_builds_through_pkg_config(prefix, tmp_path):
    write_main_job(tmp_path)
    run("sh", "-ec", listing("docs/install.md", "sh", "-rpath"), cwd=tmp_path, **prefix.environment)
    assert "libgpuarray-1.so.1" in dynamic_entries(tmp_path / "a.out", "NEEDED")
    assert run(tmp_path / "a.out") == PEAK
    assert prefix.flags("--modversion", "gpuarray-1") == [VERSION]


def test_the_main_job_links_statically_through_pkg_config(prefix, tmp_path):
    program = prefix.build_main_job_statically(tmp_path)
    assert "libgpuarray-1.so.1" not in dynamic_entries(program, "NEEDED")
    assert run(program) == PEAK


def configure_cmake(folder, prefix_path, script):
    (folder / "CMakeLists.txt").write_text(script)
    return attempt("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix_path}", cwd=folder)


def build_with_cmake(folder, prefix_path, script):
    result = configure_cmake(folder, prefix_path, script)
    assert (result.returncode, result.stderr) == (0, "")
    run("cmake", "--build", "build", cwd=folder)


def test_the_main_job_builds_through_cmake_from_a_moved_prefix(prefix, tmp_path):
    moved = shutil.copytree(prefix.path, tmp_path / "moved here", symlinks=True)
    write_main_job(tmp_path)
    build_with_cmake(tmp_path, moved, listing("docs/install.md", "cmake"))
    assert str(prefix.path) not in (tmp_path / "build/build.ninja").read_text()
    assert run(tmp_path / "build/peak") == PEAK


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_an_mpi_program_builds_through_pkg_config(prefix, tmp_path, compiler):
    source = CALLERS / "one_rank.c"
    program = prefix.build(compiler, source, tmp_path / "a.out", package="gpuarray-mpi-1")
    assert run(program) == "sum 10\n"


def test_an_mpi_program_builds_through_cmake(prefix, tmp_path):
    script = f"""
        cmake_minimum_required(VERSION 3.16)
        project(one_rank C)
        find_package(gpuarray 1.0 REQUIRED COMPONENTS mpi)
        add_executable(one_rank "{CALLERS}/one_rank.c")
        target_link_libraries(one_rank PRIVATE gpuarray::mpi)
    """
    build_with_cmake(tmp_path, prefix.path, script)
    assert run(tmp_path / "build/one_rank") == "sum 10\n"


def test_the_mpi_library_finds_the_core_beside_it(prefix):
    found = run("ldd", prefix.libraries / "libgpuarray-mpi-1.so.1")
    assert f"libgpuarray-1.so.1 => {prefix.libraries}/" in found


@pytest.mark.parametrize(
    ("wanted", "refusal"),
    [
        ("", None),
        ("1", None),
        (f"{VERSION} EXACT", None),
        ("0.5...<2", None),
        (f"0.5...{VERSION}", None),
        ("1 OPTIONAL_COMPONENTS cuda", None),
        ("0.9", "not accepted"),
        ("1.999", "not accepted"),
        ("2", "not accepted"),
        (f"0.5...<{VERSION}", "not accepted"),
        ("1 COMPONENTS cuda", "component cuda is not installed"),
    ],
)
def test_cmake_accepts_only_what_the_package_serves(prefix, tmp_path, wanted, refusal):
    script = f"""
        cmake_minimum_required(VERSION 3.19)
        project(probe NONE)
        find_package(gpuarray {wanted} REQUIRED)
    """
    result = configure_cmake(tmp_path, prefix.path, script)
    assert (result.returncode != 0) == bool(refusal), result.stderr
    assert (refusal or "") in result.stderr


def test_a_version_that_the_header_does_not_say_is_refused(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    project = checkout / "meson.build"
    project.write_text(project.read_text().replace(f"'{VERSION}'", "'1.999.0'"))
    result = attempt(*SETUP, "build", cwd=checkout)
    assert result.returncode != 0
    assert "version.h must say #define GA_VERSION_MINOR 999" in result.stdout
