import json
import re
import shutil

import pytest
from consumer import (
    CALLERS,
    PEAK,
    ROOT,
    SETUP,
    attempt,
    copy_checkout,
    declared,
    dynamic_entries,
    exports,
    listing,
    run,
    write_main_job,
)

pytestmark = pytest.mark.slow


def test_the_main_job_builds_on_a_subproject_with_every_option_off(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    project = tmp_path / "project"
    (project / "subprojects").mkdir(parents=True)
    wrap = re.sub(r"url = .*", f"url = {checkout.as_uri()}", listing("docs/install.md", "ini"))
    (project / "subprojects/gpuarray.wrap").write_text(wrap)
    script = listing("docs/install.md", "meson")
    script += f"executable('clfft', '{CALLERS / 'clfft.c'}', dependencies: gpuarray)\n"
    (project / "meson.build").write_text(script)
    write_main_job(project)

    # Tests, examples and benchmarks are left to their defaults.
    features = re.findall(r"'(\w+)', type: 'feature'", (ROOT / "meson_options.txt").read_text())
    unasked = {"tests", "examples", "bench"}
    off = [f"-Dgpuarray:{name}=disabled" for name in features if name not in unasked]
    run(*SETUP, "--force-fallback-for=gpuarray", *off, "build", cwd=project)
    shutil.rmtree(checkout)
    run("ninja", "-C", "build", cwd=project)
    assert run(project / "build/peak") == PEAK
    assert "without clFFT" in attempt(project / "build/clfft").stderr

    targets = json.loads(run("meson", "introspect", "--targets", "build", cwd=project))
    ours = {target["name"] for target in targets if target["subproject"]}
    assert ours == {"embedded-kernels", "gpuarray", "gpuarray-1"}

    library = project / "build/subprojects/gpuarray/libgpuarray/libgpuarray-1.so.1"
    needed = {name.split(".")[0] for name in dynamic_entries(library, "NEEDED")}
    system = {"libc", "libdl", "libm", "libpthread"}
    assert {name for name in needed - system if name.startswith("lib")} == {"libOpenCL"}
    headers = [path for path in ROOT.glob("include/*/*.h") if path.name != "mpi.h"]
    assert exports(library) == declared(*headers)
