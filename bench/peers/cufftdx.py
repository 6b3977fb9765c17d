"""Compile cufftdx.cu into the library that gpuarray-bench-cufftdx loads. It needs no GPU.

Usage: cufftdx.py LIBRARY [ARCHITECTURE]

ARCHITECTURE is a compute capability, by default 90. CUDA's runtime is linked statically, so the
library can be copied to any machine that has NVIDIA's driver.
"""

import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().with_suffix(".cu")


def find_mathdx() -> Path | None:
    folders = (Path(entry) / "nvidia" / "mathdx" for entry in sys.path)
    return next((each for each in folders if (each / "include" / "cufftdx.hpp").exists()), None)


def main(library: str, architecture: str = "90") -> int | str:
    nvcc, mathdx = shutil.which("nvcc"), find_mathdx()
    if not nvcc or not mathdx:
        needs = {"nvcc": nvcc, "the Python package nvidia-mathdx": mathdx}
        return "it needs " + " and ".join(name for name, found in needs.items() if not found)
    command = [nvcc, "-std=c++17", "-O3", f"-arch=sm_{architecture}", "--cudart=static"]
    command += ["--shared", "-Xcompiler=-fPIC", f"-DARCHITECTURE={architecture}0"]
    command += [f"-I{mathdx}/include", f"-I{mathdx}/external/cutlass/include"]
    return subprocess.run([*command, str(SOURCE), "-o", library]).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
