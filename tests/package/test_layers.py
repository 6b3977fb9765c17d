"""The order of the layers is that of the subdir() lines in libgpuarray/meson.build."""

import os
import re
import shutil

import pytest
from consumer import ROOT

pytestmark = pytest.mark.slow

INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)


def upward_includes(library):
    layers = re.findall(r"^subdir\('(\w+)'\)", (library / "meson.build").read_text(), re.MULTILINE)
    assert sorted(layers) == sorted(path.name for path in library.iterdir() if path.is_dir())

    def height(path):
        return layers.index(os.path.relpath(path, library).split("/")[0])

    return [
        f"{source.relative_to(library)} includes {name}"
        for source in library.rglob("*.[ch]")
        for name in INCLUDE.findall(source.read_text(encoding="utf-8"))
        for folder in [source.parent, library, library.parent]
        if (header := (folder / name).resolve()).exists() and header.is_relative_to(library)
        if height(header) > height(source)
    ]


def test_no_layer_includes_a_later_one():
    assert upward_includes(ROOT / "libgpuarray") == []


@pytest.mark.parametrize(
    "name",
    [
        '"engine/plan.h"',
        "<engine/plan.h>",
        '"../engine/plan.h"',
        '"libgpuarray/engine/plan.h"',
    ],
)
def test_an_upward_include_is_found_however_it_is_spelled(tmp_path, name):
    library = shutil.copytree(ROOT / "libgpuarray", tmp_path.resolve() / "libgpuarray")
    (library / "runtime/planted.c").write_text(f"#include {name}\n")
    assert f"runtime/planted.c includes {name[1:-1]}" in upward_includes(library)
