"""No slip on the command line makes a run overwrite a file that it also reads or writes."""
import os
import resource
from dataclasses import replace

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


FROM_FILE = NBODY.with_body_file("extra.txt", BODY)
ORBIT = """PrintReverseOrbit{ potential = potential, position = Vector.create(9, 0, 9),
                              velocity = Vector.create(0, 99, 0), tstop = 0.01, tstopf = 0.01, dt = 0.001 }
           return predefined"""


@pytest.mark.parametrize("task, flags", [
    (FROM_FILE, ["--checkpoint", "extra.txt"]),
    (FROM_FILE, [*SCAN, "--fit-log", "extra.txt"]),
    (NBODY.with_body_file("fit-log.ecsv", BODY), SCAN),
    (NBODY.with_body_file("step-04.txt", BODY), ["--snapshots", 6, "."]),
    (NBODY.with_body_file("step-3.ecsv", BODY), ["--snapshots", 6, "."]),
    (NBODY.with_body_file("5", BODY).edited("LMC = true", "MultiOutput = true, OutputFreq = 2, LMC = true"), []),
    (NBODY.with_body_file("initial.out", BODY).edited("LMC = true", "InitialOutput = true, LMC = true"), []),
    (replace(NBODY.edited("return predefined", ORBIT, **{"reverse_orbit.out": NBODY.files["histogram.txt"]}),
             flags=(*NBODY.flags, "-h", "reverse_orbit.out")), []),
], ids=lambda value: list(value.files)[-1] if hasattr(value, "files") else " ".join(map(str, value)))
def test_files_that_are_named_at_run_time_are_safe_too(task, flags, tmp_path):
    test_a_clash_is_refused_and_changes_nothing(task, flags, tmp_path)


def test_a_body_file_is_read_once_so_a_pipe_serves_a_whole_scan(tmp_path):
    FROM_FILE.run(FROM_FILE.place(tmp_path), *SCAN, "--result", "from-file.json")
    (tmp_path / "extra.txt").unlink()
    os.mkfifo(tmp_path / "extra.txt")
    process = FROM_FILE.start(tmp_path, *SCAN, "--validate", "from-file.json")
    (tmp_path / "extra.txt").write_text(BODY)
    (tmp_path / "extra.txt").unlink()
    assert "match exactly" in process.communicate(timeout=120)[1]


def little_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("call, options, words", [
    ('predefinedModels.manual_bodies{ body_file = "absent.txt" }', {}, "no file"),
    ("pcall(predefinedModels.plummer, { nbody = 5e7, mass = 1, scaleRadius = 1, position = Vector.create(), "
     "velocity = Vector.create(), prng = DSFMT.create(1) })", {"preexec_fn": little_memory}, "not enough memory"),
], ids=["a missing file", "memory"])
def test_a_failure_of_the_host_ends_a_fit_and_keeps_its_checkpoint(call, options, words, tmp_path):
    task = NBODY.edited("function makeContext", f"if tonumber(steps) > 15 then {call} end function makeContext")
    done = task.run(task.place(tmp_path), "--scan", "2=10:20:3", "--backend", "scalar", "--lua-budget", 1000,
                    status=13, **options)
    assert words in done.stderr and "without a score" not in done.stderr
    assert task.fields(tmp_path / task.checkpoint)["evaluations"] == 2
