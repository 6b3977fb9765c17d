import os
import subprocess

import pytest


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache" / "kernels"


@pytest.fixture
def gpuarray(build_dir, cache):
    def run(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **environment):
        defaults = {"GPUARRAY_CACHE_DIR": str(cache.parent), "GPUARRAY_DEVICE": ""}
        return subprocess.run(
            [build_dir / "tools/gpuarray/gpuarray", *arguments],
            stdout=stdout,
            stderr=stderr,
            text=True,
            env=os.environ | defaults | environment,
        )

    return run
