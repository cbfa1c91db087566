"""Each program's threads, and a fit's own, give one thread's bits. scripts/sanitize runs this under TSan."""
import pytest
from programs import NBODY, WORKUNITS, run
from tasks import nbody_task, separation_task

EXAMPLES = sorted(path.parent for path in WORKUNITS.glob("*/command") if path.parent.name != "orphan")


def on_threads(count):
    return ["--backend", "simd", "--nthreads", count]


def assert_threads_change_nothing(task, flags, pieces, folder):
    """The threaded run stops once, so its threads also end early and start from a checkpoint."""
    task.run(task.place(folder), *flags, *on_threads(1), "--result", "one.json")
    task.run(folder, *flags, *on_threads(5), "--checkpoint-every", 2, "--stop-after", pieces, status=21)
    assert "Resumed from" in task.run(folder, *flags, *on_threads(3), "--validate", "one.json").stdout


@pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)
def test_an_example(folder, tmp_path):
    name, *arguments = (folder / "command").read_text().split()
    run(NBODY.with_name(name), *on_threads(5), "--validate", "reference.json", "--checkpoint", tmp_path / "checkpoint",
        *arguments, cwd=folder)


@pytest.mark.parametrize("task, flags", [
    (nbody_task(6000, 3), ["--gravity", "reference"]),
    (nbody_task(6000, 3), ["--gravity", "fast"]),
    (nbody_task(6000, 40), ["--gravity", "fast", "--stepping", "adaptive"]),
    (separation_task(2, 20, "direct"), []),
    (separation_task(2, 20, "reduced"), []),
], ids=["reference", "fast", "adaptive", "direct", "reduced"])
def test_a_resumed_run(task, flags, tmp_path):
    assert_threads_change_nothing(task, flags, 3, tmp_path)


def test_an_nbody_fit(tmp_path):
    task = nbody_task(400, 4)
    fit = ["--fit", "local", "--vary", "1=300:500", "--fit-evaluations", 8]
    assert_threads_change_nothing(task, fit, 30, tmp_path)


@pytest.mark.parametrize("task, search", [(nbody_task(400, 4), ["--ensemble", 8]),
                                          (separation_task(1, 20, "reduced"), ["--scan", "3=-4:2:8"])],
                         ids=["nbody", "separation"])
def test_many_evaluations_at_once(task, search, tmp_path):
    assert_threads_change_nothing(task, [*search, "--jobs", 3], 5, tmp_path)


def test_a_global_separation_fit(tmp_path):
    task = separation_task(1, 20, "reduced")
    fit = ["--fit", "global", "--seed", 1, "--vary", "3=-4:2", "--fit-evaluations", 20]
    assert_threads_change_nothing(task, fit, 10, tmp_path)
