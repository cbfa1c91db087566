"""No slip on the command line makes a run overwrite a file that it also reads or writes."""
import os
import subprocess

import pytest
from tasks import BODY, nbody_task, separation_task

NBODY, SEPARATION = nbody_task(60, 10), separation_task(1, 20)
SCAN = ("--scan", "2=10:20:2")


@pytest.mark.parametrize("task, flags", [
    *[(task, [flag, f"./{name}"]) for task in (NBODY, SEPARATION) for name in task.files
      for flag in ("--result", "--report", "--checkpoint", "-o")],
    *[(task, [first, "new", second, "./new"]) for task in (NBODY, SEPARATION)
      for first, second in (("--result", "-o"), ("--result", "--report"), ("-o", "--checkpoint"))],
    (NBODY, ["-s", "histogram.txt", "--result", "histogram.txt"]),
    (NBODY, [*SCAN, "--fit-log", "histogram.txt"]),
    (NBODY, [*SCAN, "--fit-output", "fit-log.ecsv"]),
    (NBODY.with_body_file("extra.txt", BODY), ["-o", "extra.txt"]),
    (SEPARATION, ["--mock-stars", 10, "astronomy_parameters.txt"]),
], ids=lambda value: getattr(value, "kind", None) or " ".join(map(str, value)))
def test_a_clash_is_refused_and_changes_nothing(task, flags, tmp_path):
    done = task.run(task.place(tmp_path), *flags, status=None)
    assert done.returncode > 0 and "would overwrite an input" in done.stderr
    assert {name: (tmp_path / name).read_text() for name in os.listdir(tmp_path)} == task.files


@pytest.mark.parametrize("task", [NBODY, SEPARATION], ids=lambda task: task.kind)
def test_a_reference_is_an_input(task, tmp_path):
    task.run(task.place(tmp_path), "--result", "reference.json")
    for flag in ("-o", "--result"):
        done = task.run(tmp_path, "--validate", "reference.json", flag, "./reference.json", status=None)
        assert done.returncode > 0 and "overwrite" in done.stderr
    task.run(tmp_path, "--validate", "reference.json")
    assert "no result" in task.run(tmp_path, "--validate", "reference.json", "--estimate", status=1).stderr


@pytest.mark.parametrize("name, keys", [("initial.out", "InitialOutput = true"),
                                        ("3", "MultiOutput = true, OutputFreq = 1")])
def test_a_link_cannot_lead_a_workunits_output_astray(name, keys, tmp_path):
    task, private = NBODY.edited("LMC = true", f"{keys}, LMC = true"), tmp_path / "private.txt"
    private.write_text(BODY)
    (task.place(tmp_path / "work") / name).symlink_to(private)
    assert "leads out of the working folder" in task.run(tmp_path / "work", status=5).stderr
    assert private.read_text() == BODY
    task.run(tmp_path / "work", "--lua-debug-libraries")
    assert private.read_text() != BODY


def test_an_answer_that_stdout_cannot_take_is_a_failure(tmp_path):
    with open("/dev/full", "w") as full:
        done = subprocess.run([NBODY.program, *NBODY.arguments("--estimate")], cwd=NBODY.place(tmp_path), stdout=full)
    assert done.returncode == 5
