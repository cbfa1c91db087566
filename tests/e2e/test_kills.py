"""However a program is killed or stopped, and wherever it carries on, it ends with the unbroken run's bits.

HALOSTREAM_KILLS and HALOSTREAM_KILL_SEED set the number of kills and their moments; see scripts/kill-test.
"""
import os
import random
import signal
import time
from collections import Counter

import pytest
from programs import THOROUGH, warnings_of_short_run
from tasks import ENDLESS, nbody_task, separation_task, tag_lines

KILLS = int(os.environ.get("HALOSTREAM_KILLS", 200 if THOROUGH else 20))
SEED = int(os.environ.get("HALOSTREAM_KILL_SEED", 1))
BACKENDS = [["--backend", "scalar"], ["--backend", "opencl"],
            *(["--backend", "simd", "--nthreads", threads] for threads in (1, 2, 5))]
TASKS = {"nbody": nbody_task(), "separation": separation_task(), "reduced": separation_task(quadrature="reduced")}


def stamp(path):
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def wait_until(process, condition):
    while process.poll() is None and not condition():
        time.sleep(0.0003)


def wait_for_checkpoints(process, path, count):
    for _ in range(count):
        before = stamp(path)
        wait_until(process, lambda: stamp(path) not in (before, None))


def half_written(task, folder):
    return list(folder.glob(f"{task.checkpoint}_tmp_*"))


def phases_of(task, folder):
    """Where the checkpoint shows that the run had got to."""
    if not (folder / task.checkpoint).exists():
        return []
    fields = task.fields(folder / task.checkpoint)
    if task.kind == "separation":
        return ["mid-bundle" if fields["sets done"] else "first set"]
    return ["in the window" if fields["has_best"] else "before the window", f"pass {fields['pass'] + 1:.0f}"]


def kill_once(task, folder, chance):
    """Starts the task and kills it. Returns what it was doing, and its stderr if it finished first."""
    path = folder / task.checkpoint
    for leftover in half_written(task, folder):
        leftover.touch()
    before = stamp(path), [stamp(leftover) for leftover in half_written(task, folder)]
    process = task.start(folder, "--checkpoint-every", 1, "--validate", "../whole.json", *chance.choice(BACKENDS))
    moment = chance.choice(["early", "after a write", "after a write", "in a write"])

    if moment == "early":
        time.sleep(chance.uniform(0, 0.02))
    else:
        wait_for_checkpoints(process, path, chance.randint(1, 12 if task.kind == "nbody" else 4))
    if moment == "in a write":
        wait_until(process, lambda: half_written(task, folder))
    elif moment == "after a write":
        time.sleep(chance.uniform(0, 0.002))
    process.kill()
    stderr = process.communicate()[1]

    assert process.returncode in (0, -signal.SIGKILL) and not warnings_of_short_run(stderr), stderr
    if process.returncode == 0:
        return [], stderr
    after = stamp(path), [stamp(leftover) for leftover in half_written(task, folder)]
    if after == before:
        return ["kills", "set-up"], None
    return ["kills", *phases_of(task, folder), *(["during a write"] if after[1] else [])], None


@pytest.mark.parametrize("name", TASKS)
def test_kills_change_nothing(name, tmp_path):
    task, chance, seen = TASKS[name], random.Random(SEED), Counter()
    whole = task.run(task.place(tmp_path), "--result", "whole.json", "--backend", "scalar")
    folder = task.place(tmp_path / "killed")
    wanted = {"set-up", "during a write", *(
        ["before the window", "in the window", "pass 1", "pass 2"] if task.kind == "nbody" else ["mid-bundle"])}

    while seen["kills"] < KILLS or not wanted <= set(seen):
        assert seen["kills"] + seen["finished"] < 10 * KILLS + 100, seen
        phases, stderr = kill_once(task, folder, chance)
        seen.update(phases if stderr is None else ["finished"])
        assert stderr is None or tag_lines(stderr) == tag_lines(whole.stderr)
    last = task.run(folder, "--validate", "../whole.json")
    assert tag_lines(last.stderr) == tag_lines(whole.stderr)
    assert sorted(os.listdir(folder)) == sorted(task.files)
    print(name, dict(seen))


@pytest.mark.parametrize("backend", ["simd", "opencl"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("task", ENDLESS.values(), ids=list(ENDLESS))
def test_a_signal_checkpoints_and_stops(task, number, backend, tmp_path):
    process = task.start(task.place(tmp_path), "--backend", backend, "--checkpoint-every", 2)
    wait_for_checkpoints(process, tmp_path / task.checkpoint, 1)
    process.send_signal(number)
    stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == -number and "Stopped with the checkpoint" in stdout and not tag_lines(stderr)
    assert "Resumed from" in task.run(tmp_path, "--stop-after", 1, status=21).stdout


def test_the_interval_writes_checkpoints_and_sigusr1_prints_the_profile(tmp_path):
    task = ENDLESS["nbody"]
    process = task.start(task.place(tmp_path), "-w", 1, "--backend", "scalar")
    wait_for_checkpoints(process, tmp_path / task.checkpoint, 1)
    process.send_signal(signal.SIGUSR1)
    shown = any("checkpoints" in line for line in process.stderr)
    process.kill()
    process.communicate()
    assert shown and process.returncode == -signal.SIGKILL


@pytest.mark.parametrize("name", TASKS)
def test_a_kill_while_the_checkpoint_has_both_names(name, tmp_path):
    task = TASKS[name]
    task.run(task.place(tmp_path), "--result", "whole.json")
    task.run(tmp_path, "--stop-after", 1, status=21)
    os.link(tmp_path / task.checkpoint, tmp_path / f"{task.checkpoint}.previous")
    assert "Resumed from" in task.run(tmp_path, "--validate", "whole.json", "--checkpoint-every", 1).stdout
    assert sorted(os.listdir(tmp_path)) == sorted([*task.files, "whole.json"])
