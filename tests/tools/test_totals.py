import subprocess
import sys

import pytest

PASS = '<testcase classname="c" name="good" time="0" />'
SKIP = '<testcase name="skipped" status="SKIPPED">\n<skipped/>\n</testcase>'
FAIL = '<testcase name="bad" status="FAILED">\n<failure>\x01</failure>\n</testcase>'
CRASH = '<testcase name="crash" status="ERRORED">\n<error type="crash" /></testcase>'
LATE = "[----] Warning! The test `s::good` crashed during its setup or teardown."


@pytest.mark.parametrize(
    ("tests", "log", "status", "totals"),
    [
        (PASS + SKIP + PASS, "", 0, "2 passed, 0 failed"),
        (PASS + FAIL + CRASH, "", 1, "1 passed, 2 failed"),
        (PASS, LATE, 0, "0 passed, 1 failed"),
        (PASS, "", 139, "1 passed, 1 failed"),
        ("", "", 0, "0 passed, 1 failed"),
    ],
    ids=["passes", "failures", "death-in-teardown", "runner-crash", "no-tests"],
)
def test_every_way_to_fail_is_counted(source_dir, tmp_path, tests, log, status, totals):
    (tmp_path / "runner.xml").write_text(f'<testsuite name="s">{tests}</testsuite>')
    (tmp_path / "runner.log").write_text(log)
    (tmp_path / "runner.status").write_text(f"{status}\n")
    command = [sys.executable, source_dir / "tools" / "totals.py", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == totals
    assert (done.returncode == 0) == totals.endswith(" 0 failed")


def test_a_check_counts_once_and_fails_if_it_did_not_run(source_dir, tmp_path):
    (tmp_path / "good.status").write_text("0\n")
    (tmp_path / "bad.status").write_text("2\n")
    command = [sys.executable, source_dir / "tools" / "totals.py", tmp_path, "good", "bad", "lost"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 passed, 2 failed")
