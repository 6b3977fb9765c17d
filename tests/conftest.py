import os
from pathlib import Path

import pytest
from differential.library import Library

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GPUARRAY_BUILD_DIR", ROOT / "build")).resolve()

os.environ.setdefault("GPUARRAY_CACHE_DIR", str(BUILD / "tests" / "kernel-cache"))


@pytest.fixture(scope="session")
def source_dir():
    return ROOT


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def opened(build_dir):
    library = Library(build_dir, os.environ.get("GPUARRAY_KERNEL_STYLE", ""))
    yield library
    library.close()


@pytest.fixture
def ga(opened):
    """The library, inside a scope."""
    with opened.scope():
        yield opened
