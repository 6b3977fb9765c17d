import subprocess

import pytest

STEPS = """
    source "$1/tools/common.sh"
    ends() { echo noise; echo "$1 passed, $2 failed"; return "$3"; }
    run_steps "${@:2}"
"""


@pytest.mark.parametrize(
    ("steps", "totals"),
    [
        (["ends 3 0 0", "true", "ends 4 0 0"], "8 passed, 0 failed"),
        (["ends 3 2 1", "false", "ends 4 0 0"], "7 passed, 3 failed"),
        (["ends 3 2 0"], "3 passed, 2 failed"),
        (["ends 3 0 1"], "3 passed, 1 failed"),
        (["ends 0 0 0", "true"], "1 passed, 1 failed"),
        (["no-such-step"], "0 passed, 1 failed"),
    ],
    ids=["passes", "goes-on", "wrong-status", "late-failure", "no-tests", "missing"],
)
def test_steps_are_added_up_and_no_failure_is_lost(source_dir, steps, totals):
    command = ["bash", "-c", STEPS, "steps", source_dir, *steps]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == totals
    assert (done.returncode == 0) == totals.endswith(" 0 failed")
