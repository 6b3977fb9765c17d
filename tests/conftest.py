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


@pytest.fixture(params=["cpu", "gpu"], ids="{}_style".format)
def styled(request, build_dir):
    """The same on a queue of its own, in each style of kernels."""
    library = Library(build_dir, request.param)
    if not library.runs_its_style():
        library.close()
        pytest.skip("the device cannot run the CPU style")
    with library.scope():
        yield library
    library.close()
