"""Work that would take hours is given up when a stop is asked for, and the last checkpoint stays."""
import os
import random
import signal
import subprocess
import time

import pytest
from programs import NBODY, wait_for
from tasks import Task, nbody_task, separation_task

# The first step is quick. Then the bodies are beyond x = 15, where each call costs all but its whole budget.
WORKUNIT = """
function makeContext() return NBodyCtx.create{ timeEvolve = 10, timestep = 1, eps2 = 1, theta = 1 } end
function makePotential()
   return function(x) for i = 1, x > 15 and 9e11 or 0 do end return 0, 0, 0 end
end
function makeBodies()
   local bodies = {}
   for i = 1, 1000 do bodies[i] = Body.create(1e-9, Vector.create(0, i, i % 7), Vector.create(10, 0, 0)) end
   return bodies
end
"""


@pytest.mark.parametrize("threads", [1, 3])
def test_a_slow_potential_is_stopped_within_its_step(tmp_path, threads):
    task = Task(NBODY, {"slow.lua": WORKUNIT}, ("-f", "slow.lua", "-t", "--lua-budget", 1e5), ())
    with task.start(task.place(tmp_path), "--nthreads", threads, "--checkpoint-every", 1) as process:
        try:
            wait_for((tmp_path / task.checkpoint).exists)
            time.sleep(0.2)
            process.terminate()
            assert process.wait(timeout=60) == -signal.SIGTERM
        finally:
            process.kill()
        assert "middle of a long step" in process.stderr.read()
    assert task.fields(tmp_path / task.checkpoint)["step"] == 1


def assert_ends_when_told(process):
    try:
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM
    finally:
        process.kill()


def test_a_transport_problem_that_would_take_many_minutes_is_given_up(tmp_path):
    chance = random.Random(1)
    for name in "data", "model":
        rows = (f"1 {i} {j} {chance.randint(1, 39) / 3.2e6} 5e-6 1 0.1 1 0.1\n" for i in range(400) for j in range(400))
        (tmp_path / name).write_text("n = 3200000\nmassPerParticle = 0.001\ntotalSimulated = 3200000\n"
                                     "lambdaBins = 400\nbetaBins = 400\nEMDRange = {}\n" + "".join(rows))
    with subprocess.Popen([NBODY, "-h", "data", "-s", "model"], cwd=tmp_path) as process:
        time.sleep(1)
        assert_ends_when_told(process)


def test_a_stop_while_an_output_is_written_leaves_no_temporary_file(tmp_path):
    task = separation_task(1, 20)
    with task.start(task.place(tmp_path), "--mock-stars", 90000000, "mock.txt") as process:
        wait_for(lambda: any(tmp_path.glob("mock*")))
        assert_ends_when_told(process)
    assert sorted(os.listdir(tmp_path)) == sorted(task.files)


def test_a_stop_ends_a_wait_for_a_pipe_and_the_checkpoint_has_the_run(tmp_path):
    task = nbody_task(60, 10)
    os.mkfifo(task.place(tmp_path) / "pipe")
    with task.start(tmp_path, "-o", "pipe", "-z", "pipe") as process:
        wait_for((tmp_path / task.checkpoint).exists)
        time.sleep(0.2)
        assert_ends_when_told(process)
    assert "at 100.0%" in task.run(tmp_path).stdout
