"""The order of the layers is that of the subdir() lines in libgpuarray/meson.build. The order of
the runtime's parts is that of the lines in libgpuarray/runtime/meson.build."""

import graphlib
import os
import re
import shutil
import subprocess
from collections import defaultdict

import pytest
from consumer import ROOT

LIBRARY = ROOT / "libgpuarray"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)


def includes(library):
    """Each source file, with each header of the library that it includes."""
    return [
        (source, header)
        for source in library.rglob("*.[ch]")
        for name in INCLUDE.findall(source.read_text(encoding="utf-8"))
        for folder in [source.parent, library, library.parent]
        if (header := (folder / name).resolve()).exists() and header.is_relative_to(library)
    ]


def calls(build_dir, folder):
    """Each C file under the folder, with each other one there whose symbols it uses."""
    sources = {
        "_".join(source.relative_to(LIBRARY).parts) + ".o": source for source in folder.rglob("*.c")
    }
    archive = build_dir / "libgpuarray/libgpuarray-1.a"
    listing = subprocess.check_output(["nm", "-APg", archive], text=True)
    symbols = [
        (sources[member], name, kind)
        for member, name, kind in re.findall(r"([^/\[]+)\]: (\S+) (\w)", listing)
        if member in sources
    ]
    assert {source for source, _, _ in symbols} == set(sources.values())
    owners = {name: source for source, name, kind in symbols if kind != "U"}
    return [(user, owners[name]) for user, name, kind in symbols if kind == "U" and name in owners]


def upward(uses, folder):
    """The uses that go from one subfolder to a later one."""
    layers = re.findall(r"^subdir\('(\w+)'\)", (folder / "meson.build").read_text(), re.MULTILINE)
    assert sorted(layers) == sorted(path.name for path in folder.iterdir() if path.is_dir())

    def height(path):
        return layers.index(os.path.relpath(path, folder).split("/")[0])

    return [
        f"{user.relative_to(folder)} uses {used.relative_to(folder)}"
        for user, used in uses
        if user.is_relative_to(folder) and used.is_relative_to(folder)
        if height(used) > height(user)
    ]


def find_cycle(uses, folder):
    """The modules of one cycle, or none. A module is a C file together with its header."""
    graph = defaultdict(set)
    for user, used in uses:
        if user.is_relative_to(folder) and user.with_suffix("") != used.with_suffix(""):
            graph[user.with_suffix("")].add(used.with_suffix(""))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return {str(module.relative_to(folder)) for module in error.args[1]}
    return set()


@pytest.fixture
def library_copy(tmp_path):
    return shutil.copytree(LIBRARY, tmp_path.resolve() / "libgpuarray")


def test_no_layer_includes_a_later_one():
    assert upward(includes(LIBRARY), LIBRARY) == []


def test_the_runtime_includes_and_calls_only_downwards(build_dir):
    runtime = LIBRARY / "runtime"
    uses = includes(LIBRARY) + calls(build_dir, runtime)
    assert upward(uses, runtime) == []
    assert find_cycle(uses, runtime) == set()


def test_a_private_header_stays_in_its_folder():
    assert [
        f"{source} includes {header}"
        for source, header in includes(LIBRARY)
        if header.name.endswith("_private.h")
        if header.parent != source.parent or source.suffix != ".c"
    ] == []


@pytest.mark.parametrize(
    "name",
    [
        '"engine/plan.h"',
        "<engine/plan.h>",
        '"../engine/plan.h"',
        '"libgpuarray/engine/plan.h"',
    ],
)
def test_an_upward_include_is_found_however_it_is_spelled(library_copy, name):
    (library_copy / "layout/planted.c").write_text(f"#include {name}\n")
    assert upward(includes(library_copy), library_copy) == ["layout/planted.c uses engine/plan.h"]


def test_an_upward_include_within_the_runtime_is_found(library_copy):
    runtime = library_copy / "runtime"
    (runtime / "memory/planted.c").write_text('#include "runtime/queue/queue.h"\n')
    assert upward(includes(library_copy), runtime) == ["memory/planted.c uses queue/queue.h"]


def test_a_cycle_within_one_folder_is_found(library_copy):
    runtime = library_copy / "runtime"
    (runtime / "queue/timeline.c").write_text('#include "runtime/queue/throttle.h"\n')
    assert find_cycle(includes(library_copy), runtime) == {"queue/throttle", "queue/timeline"}
