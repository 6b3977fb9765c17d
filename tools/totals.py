#!/usr/bin/env python3
"""Add up the test runners' results, print "N passed, N failed", and fail if any test did.

Usage: totals.py FOLDER [CHECK...]

Each runner leaves NAME.status (its exit status), NAME.log and, unless it crashed, NAME.xml.
A CHECK is the name of a command with no report, which counts as one test.
"""

import re
import sys
from pathlib import Path

# Criterion only warns of a test that dies after its body, and counts it as passed.
LATE_DEATH = re.compile(r"`(\S+)::(\S+)` (?:crashed|exited) during its setup or teardown")

# The reports are searched, not parsed: a message in one may hold bytes that XML forbids.
SUITE = re.compile(r'<testsuite name="([^"]*)"(.*?)</testsuite>', re.DOTALL)
TEST = re.compile(r'<testcase\b[^>]*? name="([^"]*)"[^>]*?(?:/>|>(.*?)</testcase>)', re.DOTALL)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def count(status: Path) -> tuple[int, int]:
    """Return how many of a runner's tests passed and failed. A broken or empty run is a failure."""
    died = LATE_DEATH.findall(read(status.with_suffix(".log")))
    failures = [
        "<failure" in body or "<error" in body or (suite, name) in died
        for suite, tests in SUITE.findall(read(status.with_suffix(".xml")))
        for name, body in TEST.findall(tests)
        if "<skipped" not in body
    ]
    passed, failed = failures.count(False), failures.count(True)
    if not failed and (int(read(status)) != 0 or not passed):
        print(f"{status.stem} ended with status {int(read(status))} after {passed} tests")
        failed = 1
    return passed, failed


def count_check(status: Path) -> tuple[int, int]:
    if read(status).strip() == "0":
        return 1, 0
    print(f"the check of {status.stem} failed")
    return 0, 1


def main(folder: str, *checks: str) -> int:
    runners = [path for path in sorted(Path(folder).glob("*.status")) if path.stem not in checks]
    counts = [count(status) for status in runners]
    counts += [count_check(Path(folder, f"{check}.status")) for check in checks]
    passed = sum(suite[0] for suite in counts)
    failed = sum(suite[1] for suite in counts)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
