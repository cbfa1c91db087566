"""A step that would take hours is given up when a stop is asked for, and the last checkpoint stays."""
import signal
import time

import pytest
from programs import NBODY, wait_for
from tasks import Task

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
