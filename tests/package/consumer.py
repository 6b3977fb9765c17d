"""What a user of the installed library does."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CALLERS = ROOT / "tests/package/callers"
VERSION = re.search(r" version: '(.*)'", (ROOT / "meson.build").read_text())[1]
PEAK = "peak at 3000 Hz\n"

# Unoptimised builds are several times cheaper. Meson warns of whatever is newer than meson_version.
SETUP = ["meson", "setup", "--buildtype=plain", "--fatal-meson-warnings"]
CORE_ALONE = ["-Dtests=disabled", "-Dexamples=disabled", "-Dbench=disabled"]

# Git gets none of the user's settings, and ccache none of these builds, whose paths never recur.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "CCACHE_DISABLE": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def attempt(*command, cwd=None, **environment):
    environment = ENVIRONMENT | {name: str(value) for name, value in environment.items()}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_checkout(copy):
    """Make a repository of the working tree as it is now, committed or not."""
    run("git", "init", copy)
    run("git", "--git-dir", copy / ".git", "--work-tree", ROOT, "add", "--all", cwd=ROOT)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "commit", "--message", "Copy the checkout", cwd=copy)
    run("git", "reset", "--hard", cwd=copy)
    return copy


def listing(page, language, containing=""):
    """The first such block of code in a page of the manual."""
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    return next(block for block in blocks if containing in block)


def write_main_job(folder):
    (folder / "peak.c").write_text(listing("README.md", "c"))


def dynamic_entries(binary, tag):
    return re.findall(rf"^ +{tag} +(\S+)$", run("objdump", "-p", binary), re.MULTILINE)


def exports(library):
    return {line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()}


def declared(*headers):
    text = "".join(header.read_text(encoding="utf-8") for header in headers)
    return set(re.findall(r"^GA_API\b[^(;]*?(\w+)\(", text, re.MULTILINE))


class Prefix:
    def __init__(self, path):
        self.path = path
        self.libraries = path / "lib"
        self.headers = path / "include/gpuarray-1/gpuarray"
        search = [str(self.libraries / "pkgconfig"), os.environ.get("PKG_CONFIG_PATH", "")]
        self.environment = {"PKG_CONFIG_PATH": os.pathsep.join(search)}

    def install(self, source, *options, **environment):
        where = ["--prefix", self.path, "--libdir=lib"]
        run(*SETUP, *where, *CORE_ALONE, *options, "build", cwd=source, **environment)
        run("meson", "install", "-C", "build", cwd=source, **environment)

    def flags(self, *query):
        return run("pkg-config", *query, **self.environment).split()

    def build(self, compiler, source, program, *options, package="gpuarray-1"):
        flags = [*self.flags("--cflags", "--libs", package), f"-Wl,-rpath,{self.libraries}"]
        run(compiler, "-Wall", "-Wextra", "-Werror", *options, source, *flags, "-o", program)
        return program

    def build_main_job_statically(self, folder):
        write_main_job(folder)
        command = listing("docs/install.md", "sh", "--static")
        run("sh", "-ec", command, cwd=folder, **self.environment)
        return folder / "a.out"
