"""Runs that share a folder, as those of a sweep or a job array do, never harm each other."""
import json
import os
import random
import re
import signal
import subprocess
import time
from dataclasses import replace

import pytest
from programs import WORKUNITS, run, wait_for, warnings_of_short_run
from tasks import BODY, ENDLESS, Task, nbody_task, separation_task

SMALL = nbody_task(60, 10)
ONE_CORE = ("--backend", "simd", "--nthreads", 1)


@pytest.fixture(autouse=True)
def no_run_outlives_its_test(monkeypatch):
    started, start = [], Task.start
    monkeypatch.setattr(Task, "start", lambda *arguments: started.append(start(*arguments)) or started[-1])
    yield
    for process in started:
        process.kill()
        process.wait()


def with_seed(task, seed):
    return replace(task, flags=task.flags[:-2] + (() if seed is None else ("--seed", seed)))


def checkpoints(folder):
    return [path for path in folder.glob("*_checkpoint*") if "_tmp_" not in path.name and "previous" not in path.name]


def resumed_at(stdout):
    found = re.search(r"Resumed from the checkpoint \S+ at ([\d.]+)%", stdout)
    return float(found[1]) if found else None


def stop_together(processes):
    for process in processes:
        process.terminate()
    return [process.communicate(timeout=60) for process in processes]


def sixteen_runs():
    """Runs that differ in a seed, a parameter, a flag, or the program."""
    nbody = nbody_task(100, 60)
    return [*(with_seed(nbody, seed) for seed in range(1, 9)), nbody.altered(),
            *(replace(task, flags=("--gravity", "fast", *task.flags)) for task in (nbody, with_seed(nbody, 2))),
            *(separation_task(sets, quadrature="direct") for sets in range(2, 6)), separation_task(4, 80, "reduced")]


def test_sixteen_runs_are_stopped_and_killed_and_end_as_if_unbroken(tmp_path):
    tasks, chance, folder = sixteen_runs(), random.Random(14), tmp_path / "shared"
    for number, task in enumerate(tasks):
        task.run(task.place(tmp_path), *ONE_CORE, "--result", f"whole-{number}.json")
        task.place(folder)
    inputs, reached, unfinished, resumes = set(os.listdir(folder)), {}, set(range(len(tasks))), 0

    def start(number, *flags):
        return tasks[number].start(folder, *ONE_CORE, "--result", f"result-{number}.json", *flags)

    def check(number, process):
        nonlocal resumes
        stdout, stderr = process.communicate(timeout=300)
        assert process.returncode in (0, -signal.SIGTERM, -signal.SIGKILL), stderr
        assert "damaged" not in stderr and "cannot" not in stderr
        stopped = re.search(r"Stopped with the checkpoint \S+ at ([\d.]+)%", stdout)
        if number in reached and (stopped or process.returncode == 0):
            assert resumed_at(stdout) is not None, stderr
        if resumed_at(stdout) is not None:
            assert resumed_at(stdout) >= reached.get(number, 0)
            reached[number] = resumed_at(stdout)
            resumes += 1
        if stopped:
            reached[number] = float(stopped[1])
        if process.returncode == 0:
            unfinished.remove(number)
        elif (folder / f"result-{number}.json").exists():
            reached.pop(number, None)  # killed on its way out, perhaps after removing its checkpoint

    for _ in range(6):
        processes = {number: start(number, "--checkpoint-every", 1) for number in sorted(unfinished)}
        for process in chance.sample(list(processes.values()), len(processes)):
            time.sleep(chance.uniform(0, 0.04))
            process.send_signal(chance.choice([signal.SIGTERM, signal.SIGKILL]))
        for number, process in processes.items():
            check(number, process)
    for number, process in {number: start(number) for number in sorted(unfinished)}.items():
        check(number, process)

    assert not unfinished and resumes > 0
    for number, task in enumerate(tasks):
        run(task.program, "--compare", f"whole-{number}.json", f"shared/result-{number}.json", cwd=tmp_path)
    assert set(os.listdir(folder)) == inputs | {f"result-{number}.json" for number in range(len(tasks))}


@pytest.mark.parametrize("seeds", [[1, 2, 3, 4], [1] * 4, [None] * 4], ids=["a sweep", "twins", "without seeds"])
def test_each_run_that_stops_with_a_checkpoint_resumes_its_own(seeds, tmp_path):
    tasks = [with_seed(ENDLESS["nbody"], seed) for seed in seeds]
    tasks[0].place(tmp_path)
    processes = [task.start(tmp_path, *ONE_CORE, "--checkpoint-every", 1) for task in tasks]
    wait_for(lambda: len(checkpoints(tmp_path)) == len(tasks))
    names = [re.search(r"Stopped with the checkpoint (\S+)", stdout)[1] for stdout, _ in stop_together(processes)]
    assert sorted(names) == sorted(path.name for path in checkpoints(tmp_path))
    stored = [tasks[0].fields(tmp_path / name)["seed"] for name in names]
    assert len(set(stored)) == 4 if None in seeds else stored == seeds

    processes = [task.start(tmp_path, *ONE_CORE) for task in tasks]
    resumed = [re.match(r"Resumed from the checkpoint (\S+)", process.stdout.readline()) for process in processes]
    assert all("warning" not in stderr for _, stderr in stop_together(processes))
    assert sorted(found[1] for found in resumed) == sorted(names)


def test_a_run_that_finishes_leaves_a_living_ones_files_alone(tmp_path):
    endless = ENDLESS["nbody"]
    process = endless.start(endless.place(tmp_path), *ONE_CORE, "--checkpoint-every", 1)
    wait_for((tmp_path / "nbody_checkpoint.previous").exists)
    assert not warnings_of_short_run(SMALL.run(tmp_path, "--checkpoint-every", 1).stderr)
    assert "Stopped with the checkpoint nbody_checkpoint at" in stop_together([process])[0][0]
    assert sorted(path.name for path in tmp_path.glob("nbody_c*")) == ["nbody_checkpoint", "nbody_checkpoint.previous"]


@pytest.mark.parametrize("names", [[".previous"], [".aside-70"], [".previous.aside-1"],
                                   [".aside-1", ".previous.aside-1"]], ids=" ".join)
def test_a_checkpoint_is_found_wherever_the_first_release_left_it(names, tmp_path):
    SMALL.run(SMALL.place(tmp_path), "--stop-after", 5, status=21)
    stopped = (tmp_path / SMALL.checkpoint).read_bytes()
    (tmp_path / SMALL.checkpoint).unlink()
    other = with_seed(SMALL, 2)
    other.run(tmp_path, "--stop-after", 5, status=21)
    for name in names:
        (tmp_path / (SMALL.checkpoint + name)).write_bytes(stopped)
    assert "Resumed from" in other.run(tmp_path).stdout
    assert "Resumed from" in SMALL.run(tmp_path).stdout
    assert sorted(os.listdir(tmp_path)) == sorted(SMALL.files)


def test_gravity_and_body_files_are_in_the_identity(tmp_path):
    task = SMALL.with_body_file("extra.txt", BODY)
    moved = replace(task, files={**task.files, "extra.txt": BODY.replace("9 9 9", "9 9 8")})
    identities = set()
    for number, (each, flags) in enumerate([(task, ()), (task, ("--gravity", "fast")), (moved, ())]):
        each.run(each.place(tmp_path), *flags, "-c", number, "--stop-after", 1, status=21)
        identities.add(run(task.program, "--describe-checkpoint", number, cwd=tmp_path).stdout.split("\n")[0][-16:])
    assert len(identities) == 3


def test_runs_without_a_seed_differ(tmp_path):
    task = with_seed(SMALL, None)
    task.place(tmp_path)
    processes = [task.start(tmp_path, "--result", f"{number}.json") for number in range(4)]
    assert [process.communicate() and process.returncode for process in processes] == [0] * 4
    assert len({json.loads((tmp_path / f"{number}.json").read_text())["seed"] for number in range(4)}) == 4


def seeds_in_log(path):
    return {row.split()[3] for row in path.read_text().splitlines() if row[0].isdigit()}


def test_each_fit_has_a_log_of_its_own(tmp_path):
    scan, usual = ("--scan", "2=10:20:3", *ONE_CORE), tmp_path / "fit-log.ecsv"
    first = SMALL.start(SMALL.place(tmp_path), "--ensemble", 100000, *ONE_CORE)
    wait_for(lambda: usual.exists() and seeds_in_log(usual))
    second = with_seed(SMALL, 900000)
    second.run(tmp_path, *scan, "--stop-after", 40, status=21)
    assert "another run is writing it" in second.run(tmp_path, *scan, "-c", "x", "--fit-log", usual, status=5).stderr
    stop_together([first])

    own = re.search(r"this one's log is (\S+)", second.run(tmp_path, *scan).stderr)[1]
    assert sorted(path.name for path in tmp_path.glob("fit-log*")) == sorted([own, usual.name])
    assert seeds_in_log(tmp_path / own) == {"900000"} and "900000" not in seeds_in_log(usual)


def test_a_resumed_fit_keeps_off_a_later_fits_log(tmp_path):
    scan = ("--scan", "2=10:20:3")
    SMALL.run(SMALL.place(tmp_path), *scan, "--stop-after", 40, status=21)
    with_seed(SMALL, 2).run(tmp_path, *scan)
    SMALL.run(tmp_path, *scan)
    assert sorted(map(sorted, map(seeds_in_log, tmp_path.glob("fit-log*")))) == [["1"], ["2"]]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_new_series_of_snapshots_replaces_the_old_one(tmp_path):
    nbody_task(60, 100).run(SMALL.place(tmp_path), "--snapshots", 11, "frames")
    (tmp_path / "frames" / "step-notes.txt").write_text("mine")
    assert "replace an earlier run's" in SMALL.run(tmp_path, "--snapshots", 3, "frames").stderr
    SMALL.run(tmp_path, "--snapshots", 3, "alone")
    assert contents(tmp_path / "frames") == {**contents(tmp_path / "alone"), "step-notes.txt": b"mine"}


MULTI = SMALL.edited("LMC = true", "MultiOutput = true, OutputFreq = 2, LMC = true")


@pytest.mark.parametrize("task, flags", [(SMALL, ("--snapshots", 6, ".")), (MULTI, ())], ids=["flag", "MultiOutput"])
def test_a_resumed_run_does_not_join_anothers_series(task, flags, tmp_path):
    task.run(task.place(tmp_path), *flags, "--stop-after", 17, status=21)
    with_seed(task, 2).run(tmp_path, *flags)
    theirs = {name: data for name, data in contents(tmp_path).items() if "checkpoint" not in name}
    assert "would mix two runs" in task.run(tmp_path, *flags, status=5).stderr
    assert theirs.items() <= contents(tmp_path).items()

    for name in theirs.keys() - task.files.keys():
        (tmp_path / name).unlink()
    done = task.run(tmp_path, *flags)
    assert "Resumed from" in done.stdout and "are missing" in done.stderr


def test_a_run_that_resumes_with_new_snapshots_does_not_join_anothers_series(tmp_path):
    SMALL.run(SMALL.place(tmp_path), "--stop-after", 17, status=21)
    with_seed(SMALL, 2).run(tmp_path, "--snapshots", 6, "frames")
    assert "would mix two runs" in SMALL.run(tmp_path, "--snapshots", 6, "frames", status=5).stderr


def test_an_output_may_replace_neither_the_score_nor_the_previous_checkpoint(tmp_path):
    with open(tmp_path / "log", "w") as log:
        done = subprocess.run([SMALL.program, "-f", WORKUNITS / "merger" / "merger.lua", "-o", "log"], stderr=log,
                              cwd=tmp_path, timeout=60)
    assert done.returncode == 5 and "stderr goes to" in (tmp_path / "log").read_text()
    assert "would overwrite" in SMALL.run(SMALL.place(tmp_path), "-c", "c", "-o", "c.previous", status=5).stderr


def test_two_living_runs_cannot_share_a_snapshot_folder(tmp_path):
    endless = ENDLESS["nbody"].edited("calibrationRuns = 1", "calibrationRuns = 0")
    process = endless.start(endless.place(tmp_path), *ONE_CORE, "--snapshots", 2, "frames")
    wait_for((tmp_path / "frames" / "step-0000.txt").exists)
    assert "another run is writing" in SMALL.run(tmp_path, "--snapshots", 2, "frames", status=5).stderr
    stop_together([process])
    assert os.listdir(tmp_path / "frames") == ["step-0000.txt"]
