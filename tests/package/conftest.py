import fcntl
import os
import shutil

import pytest
from consumer import CORE_ALONE, SETUP, VERSION, Prefix, copy_checkout, run


def install_from_archive(prefix, work):
    checkout = copy_checkout(work / "checkout")
    run(*SETUP, *CORE_ALONE, "build", cwd=checkout)
    run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=checkout)
    run("tar", "xf", checkout / f"build/meson-dist/gpuarray-{VERSION}.tar.gz", cwd=work)
    shutil.rmtree(checkout)
    prefix.install(work / f"gpuarray-{VERSION}", "-Dmpi=enabled")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The library as installed from its archive, with the sources and the build gone."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    prefix = Prefix(shared / "prefix")

    # The first worker installs for all. If it fails, the work folder stays, and stops the others.
    work = shared / "installing"
    with (shared / "prefix.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert not work.exists(), "another test could not install the library"
        if not prefix.path.exists():
            work.mkdir()
            install_from_archive(prefix, work)
            shutil.rmtree(work)
    return prefix
