import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GPUARRAY_BUILD_DIR", ROOT / "build")).resolve()

os.environ.setdefault("GPUARRAY_CACHE_DIR", str(BUILD / "tests" / "kernel-cache"))


@pytest.fixture(scope="session")
def source_dir():
    return ROOT


@pytest.fixture(scope="session")
def build_dir():
    return BUILD
