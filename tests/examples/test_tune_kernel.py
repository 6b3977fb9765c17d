import json
import subprocess

import pytest


@pytest.mark.slow
def test_finds_the_fastest_rejects_the_wrong_one_and_resumes(build_dir, tmp_path):
    store, results = tmp_path / "store", tmp_path / "results.json"
    command = [build_dir / "examples" / "tune_kernel", "70", store, results]
    first = subprocess.run(command, capture_output=True, text=True, check=True)
    study = json.loads(results.read_text())

    right = [trial for trial in study["trials"] if trial["outcome"] == "ok"]
    (wrong,) = [trial for trial in study["trials"] if trial["outcome"] == "wrong"]
    assert wrong["config"]["HASTY"] == 1
    assert len(right) == 12
    assert study["best"] == min(right, key=lambda trial: trial["metrics"]["seconds"])

    title, _, *rows, summary = first.stdout.splitlines()
    assert title.endswith(study["device"])
    assert rows[0].endswith("best")
    assert "wrong: in c" in rows[-1]
    assert "TILE={TILE} and ROWS={ROWS},".format(**study["best"]["config"]) in summary
    assert first.stderr == ""

    stored = store.read_bytes()
    second = subprocess.run(command, capture_output=True, text=True, check=True)
    assert second.stdout == first.stdout
    assert store.read_bytes() == stored
