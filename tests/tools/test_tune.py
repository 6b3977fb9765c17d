import re

import pytest


@pytest.mark.slow
def test_tuning_a_family_stores_its_winners_and_keeps_the_others(gpuarray, cache):
    def tune():
        done = gpuarray(
            "tune", "--size", "0.0625", "map", GPUARRAY_DEVICE="cpu", GPUARRAY_KERNEL_STYLE="cpu"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "stored in " in tune()
    (store,) = (cache.parent / "tuned").iterdir()
    store.write_text("gpuarray tuned 1\ncpu.fft.radix 4\ncpu.map.run 128\nend\n")
    log = tune()

    trials = re.findall(r"^(cpu\.\S+) +(\d+)  (kept|no gain|no: .* more$)", log, re.MULTILINE)
    assert [trial[:2] for trial in trials] == [("cpu.map.run", "128"), ("cpu.map.run", "2048")]
    winner = [f"{name} {value}" for name, value, outcome in trials if outcome == "kept"][-1:]
    assert store.read_text().splitlines() == ["gpuarray tuned 1", *winner, "cpu.fft.radix 4", "end"]
    assert log.endswith(f"stored in {store}\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("everything", 'no family "everything"'),
        ("map fft", 'also got "fft"'),
        ("--size", "needs a value"),
        ("--size nan", "needs a number"),
        ("--size 0.01", "use 65536 to"),
        ("--size 100000", "use 65536 to"),
        ("--quick", 'no option "--quick"'),
    ],
)
def test_a_mistake_is_refused_before_anything_is_stored(gpuarray, cache, line, cause):
    done = gpuarray("tune", *line.split())
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (cache.parent / "tuned").exists()


@pytest.mark.parametrize(
    ("folder", "cause"), [("off", "cache is off"), ("/dev/null/cache", "cannot make the folder")]
)
def test_with_nowhere_to_store_nothing_is_tried(gpuarray, folder, cause):
    done = gpuarray("tune", GPUARRAY_CACHE_DIR=folder)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert len(done.stdout.splitlines()) == 1
