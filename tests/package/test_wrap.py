import configparser
import re
import shutil
from pathlib import Path

import pytest
from consumer import (
    CALLERS,
    CORE_ALONE,
    PEAK,
    ROOT,
    SETUP,
    Prefix,
    attempt,
    copy_checkout,
    dynamic_entries,
    exports,
    run,
)

pytestmark = pytest.mark.slow

OFFLINE = "--wrap-mode=nodownload"

# apt keeps to the folder that it is given, and runs none of the system's hooks.
APT_SETTINGS = """
    Dir::Etc::SourceList "/dev/null";
    Dir::Etc::SourceParts "{0}/sources";
    Dir::State::Lists "{0}/lists";
    Dir::Cache "{0}";
    #clear APT::Update;
"""


def fetch_source_package(name, folder):
    """Download it from the archives that apt is set up for, and leave apt as it is."""
    (folder / "sources").mkdir()
    (folder / "lists").mkdir()
    for path in [*Path("/etc/apt").glob("sources.list"), *Path("/etc/apt").glob("*.list.d/*")]:
        text = re.sub(r"(?m)^(Types:.*|deb(?=\s))", as_source, path.read_text(encoding="utf-8"))
        (folder / "sources" / path.name).write_text(text, encoding="utf-8")
    (folder / "apt.conf").write_text(APT_SETTINGS.format(folder))
    apt = ["apt-get", "-qq", "-c", folder / "apt.conf"]
    attempt(*apt, "update")  # fails if any one archive has no sources
    run(*apt, "source", "--download-only", name, cwd=folder)


def as_source(kind):
    return "deb-src" if kind[0] == "deb" else "Types: deb-src"


@pytest.fixture
def archive(build_dir, tmp_path_factory):
    """The archive that the wrap names, which is fetched once. Meson checks its hash."""
    wrap = configparser.ConfigParser()
    wrap.read(ROOT / "subprojects/clfft.wrap")
    kept = build_dir / "tests" / wrap["wrap-file"]["source_filename"]
    if not kept.exists():
        if not shutil.which("apt-get"):
            pytest.skip(f"there is no apt: save {wrap['wrap-file']['source_url']} as {kept}")
        folder = tmp_path_factory.mktemp("apt")
        fetch_source_package("clfft", folder)
        shutil.move(folder / kept.name, kept)
    return kept


@pytest.fixture
def no_clfft(tmp_path):
    """An environment in which Meson finds OpenCL and no other package."""
    folder = tmp_path / "pkgconfig"
    folder.mkdir()
    for name in ["OpenCL", *run("pkg-config", "--print-requires", "OpenCL").split()[:1]]:
        found = run("pkg-config", "--variable=pcfiledir", name).strip()
        shutil.copy(f"{found}/{name}.pc", folder)
    return {"PKG_CONFIG_LIBDIR": folder, "PKG_CONFIG_PATH": "", "CMAKE": "no-cmake"}


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path / "checkout")


def configure(checkout, *options, **environment):
    return run(*SETUP, OFFLINE, *CORE_ALONE, *options, "build", cwd=checkout, **environment)


def test_the_systems_clfft_comes_first(checkout):
    log = configure(checkout, "-Dclfft=enabled")
    assert "dependency clfft found: YES" in log
    assert "subproject" not in log


def test_the_wrap_is_left_alone_unless_clfft_is_asked_for(checkout, no_clfft):
    log = configure(checkout, **no_clfft)
    assert "dependency clfft found: NO" in log
    assert "subproject" not in log


def test_the_wrap_builds_clfft_into_the_library(checkout, no_clfft, archive, tmp_path):
    (checkout / "subprojects/packagecache").mkdir()
    shutil.copy(archive, checkout / "subprojects/packagecache")
    prefix = Prefix(tmp_path / "prefix")
    prefix.install(checkout, OFFLINE, "-Dauto_features=disabled", "-Dclfft=enabled", **no_clfft)
    shutil.rmtree(checkout)

    library = prefix.libraries / "libgpuarray-1.so"
    assert [name for name in dynamic_entries(library, "NEEDED") if "clFFT" in name] == []
    assert [name for name in exports(library) if not name.startswith("ga_")] == []
    assert list(prefix.path.rglob("*clFFT*")) == list(prefix.path.rglob("*mpi*")) == []
    program = prefix.build("cc", CALLERS / "clfft.c", tmp_path / "clfft")
    assert run(program) == "10+0i -2+2i -2+0i -2-2i\n"

    assert "-lclFFT" not in prefix.flags("--static", "--libs", "gpuarray-1")
    assert run(prefix.build_main_job_statically(tmp_path)) == PEAK
