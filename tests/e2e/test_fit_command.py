"""--fit, --scan and --ensemble in both programs: what they write, how they resume, and what they refuse."""
import filecmp
import itertools
import math
import os
import signal
import statistics
import subprocess
import time

import pytest
from astropy.table import Table

from fits import CPU, STREAMS, given, log_rows, make_stripe, model, numbers, vary
from programs import NBODY, SEPARATION, WORKUNITS, run, tags

ONE = STREAMS[1:2]
EXAMPLE = ["-f", "-a", WORKUNITS / "stripe" / "astronomy_parameters.txt", "-s", WORKUNITS / "stripe" / "stars.txt"]
# A ball whose two parameters show in its histogram at once, so a few steps are enough.
BALL = """
local radius, mass = tonumber((...)), tonumber((select(2, ...)))
assert(radius < 3, "too wide")
function makeContext()
   return NBodyCtx.create{timeEvolve = 0.004, timestep = 0.001, eps2 = 1e-3, theta = 1, useBestLike = true,
                          BestLikeStart = 0.5}
end
function makePotential() return nil end
function makeBodies(ctx)
   return predefinedModels.plummer{nbody = 300, mass = mass, scaleRadius = radius, prng = DSFMT.create(argSeed),
                                   position = lbrToCartesian(ctx, Vector.create(218, 53.5, 20)),
                                   velocity = Vector.create(0, 0, 0)}
end
function makeHistogram()
   local grid = HistogramParams.create()
   grid.lambdaStart, grid.lambdaEnd, grid.lambdaBins = -30, 30, 30
   grid.betaStart, grid.betaEnd, grid.betaBins = -30, 30, 1
   return grid
end
"""
BALL_FIT = ["--vary", "1=0.3:2.5", "--vary", "2=2:30", "--seed", 1, *given([1.8, 7])]


@pytest.fixture(scope="module")
def stripe(tmp_path_factory):
    return make_stripe(tmp_path_factory.mktemp("stripe"), ONE, 3000)


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ball")
    (folder / "ball.lua").write_text(BALL)
    run(NBODY, *CPU, "-f", "ball.lua", "--seed", 1, "-z", "data.hist", *given([1, 12]), cwd=folder)
    return ["-f", folder / "ball.lua", "-h", folder / "data.hist"]


@pytest.fixture(params=["separation", "nbody"])
def long_fit(request, stripe, ball):
    """A command that goes through every stage."""
    if request.param == "nbody":
        return [NBODY, *ball, "--fit", "global", "--fit-evaluations", 20, "--scan", "2=9:15:3", "--ensemble", 3,
                *BALL_FIT]
    return [SEPARATION, *stripe, "--fit", "global", "--seed", 1, *vary(ONE, [3, 4, 5]), "--scan", "2=0.5:0.6:3"]


def test_a_fit_ends_with_its_best_evaluation_and_a_file_that_repeats_it(stripe, tmp_path):
    done = run(SEPARATION, *stripe, *CPU, "--fit", "local", *vary(ONE, [2, 3, 8]), "--fit-output", "best.lua", "-t",
               "--report", "fit.html", cwd=tmp_path)
    log = Table.read(tmp_path / "fit-log.ecsv")
    assert list(log["evaluation"]) == list(range(1, len(log) + 1)) and log["sigma_1"].unit == "kpc"
    search = log[log["stage"] == 0]
    best = search[search["likelihood"].argmax()]
    assert list(best)[4:] == numbers(done, "fit_parameters")
    assert f"{best['likelihood']:.15f}" == tags(done.stderr)["search_likelihood"]
    assert f"{best['likelihood']:.15f}" == (tmp_path / "results.txt").read_text()
    assert [error > 0 for error in numbers(done, "fit_errors")] == [i in (2, 3, 8) for i in range(1, 9)]
    assert "best -" in done.stdout and "warning" not in done.stderr
    assert "Best fit" in (tmp_path / "fit.html").read_text()
    again = run(SEPARATION, *stripe, *CPU, "-a", "best.lua", cwd=tmp_path)
    assert tags(again.stderr).items() <= tags(done.stderr).items()


def test_a_text_file_chooses_what_varies_and_keeps_its_form(tmp_path):
    text = EXAMPLE[2].read_text().replace("1, 1, 1, 1, 1", "0, 0, 0, 0, 0").replace("0, 1, 0, 0", "0, 0, 0, 0")
    (tmp_path / "start.txt").write_text(text.replace("stream_weight_max: 4.0", "stream_weight_max: -1.3", 1))
    done = run(SEPARATION, *EXAMPLE, *CPU, "-a", "start.txt", "--fit", "local", "--fit-output", "best.txt",
               cwd=tmp_path)
    errors = numbers(done, "fit_errors")
    assert [i for i, error in enumerate(errors, 1) if error != 0] == [1, 3, 9, 15]
    assert "the fit starts from -1.3" in done.stderr and "parameter 3 (epsilon_1) is at a bound" in done.stderr
    assert math.isnan(errors[2]) and numbers(done, "fit_parameters")[2] == pytest.approx(-1.3)
    again = run(SEPARATION, *EXAMPLE, *CPU, "-a", "best.txt", cwd=tmp_path)
    assert tags(again.stderr).items() <= tags(done.stderr).items()


def test_twin_streams_are_called_degenerate(tmp_path):
    twins = make_stripe(tmp_path, ONE * 2, 2000)
    done = run(SEPARATION, *twins, *CPU, "--fit", "local", *vary(ONE * 2, [2, 3, 9]), cwd=tmp_path)
    assert "degenerate" in done.stderr and "(q)" not in done.stderr


def test_a_fit_keeps_to_its_evaluations(stripe, tmp_path):
    done = run(SEPARATION, *stripe, *CPU, "--fit", "local", *vary(ONE), "--fit-evaluations", 30, cwd=tmp_path)
    assert len(log_rows(tmp_path / "fit-log.ecsv")) == 30
    assert "has not converged in 30" in done.stderr and "fit_errors" not in tags(done.stderr)


def test_a_scan_scores_each_point_as_a_plain_run_does(stripe, tmp_path):
    done = run(SEPARATION, *stripe, *CPU, "--scan", "4=150:166:3", "--scan", "8=0:2.4:3", cwd=tmp_path)
    rows = log_rows(tmp_path / "fit-log.ecsv")
    assert [(row["mu_1"], row["sigma_1"]) for row in rows] == list(itertools.product([150, 158, 166], [0, 1.2, 2.4]))
    assert [math.isnan(row["likelihood"]) for row in rows] == [True, False, False] * 3
    assert numbers(done, "fit_parameters") == model(ONE)
    plain = run(SEPARATION, *stripe, *CPU, *given(list(rows[-1].values())[4:]), cwd=tmp_path)
    assert tags(plain.stderr)["search_likelihood"] == f"{rows[-1]['likelihood']:.15f}"


@pytest.mark.parametrize("distance", [15, 20])
def test_a_scan_that_beats_the_fit_gets_a_warning(stripe, tmp_path, distance):
    start = model(ONE)
    start[4] = distance
    done = run(SEPARATION, *stripe, *CPU, "--fit", "local", *vary(ONE, [2]), "--scan", "5=20:25:2", "--report",
               "scan.html", *given(start), cwd=tmp_path)
    assert ("the scan found a better point" in done.stderr) == (distance == 15)
    assert f"is lower by {0.5 / math.log(10) / 3000:.2g}" in (tmp_path / "scan.html").read_text()


@pytest.mark.parametrize("method", ["local", "global"])
def test_an_nbody_fit_finds_the_ball(ball, tmp_path, method):
    done = run(NBODY, *ball, *CPU, "--fit", method, "--fit-output", "best.txt", "-o", "fitted.txt", *BALL_FIT,
               cwd=tmp_path)
    assert numbers(done, "fit_parameters") == pytest.approx([1, 12], rel=0.1)
    words = (tmp_path / "best.txt").read_text().split()
    again = run(NBODY, *ball, *CPU, "--seed", 1, "-o", "again.txt", *words, cwd=tmp_path)
    assert tags(again.stderr).items() <= tags(done.stderr).items()
    assert (tmp_path / "again.txt").read_text() == (tmp_path / "fitted.txt").read_text()


def test_an_ensemble_is_the_plain_runs_with_those_seeds(ball, tmp_path):
    point = given([1.2, 10])
    done = run(NBODY, *ball, *CPU, "--seed", 7, "--ensemble", 3, *point, cwd=tmp_path)
    scores = [numbers(run(NBODY, *ball, *CPU, "--seed", seed, *point, cwd=tmp_path), "search_likelihood")[0]
              for seed in (7, 8, 9)]
    assert numbers(done, "search_likelihood") == scores[:1]
    assert numbers(done, "ensemble_mean") == pytest.approx([statistics.mean(scores)])
    assert numbers(done, "ensemble_scatter") == pytest.approx([statistics.stdev(scores)])


def test_points_that_the_workunit_refuses_are_passed_over(ball, tmp_path):
    done = run(NBODY, *ball, *CPU, "--seed", 1, "--scan", "1=1:4:2", *given([2, 12]), cwd=tmp_path)
    assert "too wide" in done.stderr and numbers(done, "fit_parameters") == [1, 12]
    done = run(NBODY, *ball, *CPU, "--seed", 1, "--scan", "1=4:5:2", *given([2, 12]), cwd=tmp_path, status=1)
    assert "undefined at every point" in done.stderr
    run(NBODY, *ball, *CPU, "--scan", "1=1:2:2", *given([4, 12]), cwd=tmp_path, status=13)


def test_a_fit_that_is_stopped_again_and_again_ends_as_an_unbroken_one(long_fit, tmp_path):
    run(*long_fit[:1], *CPU, "--result", "whole.json", "--fit-log", "whole.ecsv", *long_fit[1:], cwd=tmp_path)
    machines = itertools.cycle([["--nthreads", 3], ["--backend", "scalar"], CPU])
    for stops, pieces in enumerate(itertools.count(1, 7)):
        done = run(*long_fit[:1], "--disable-opencl", *next(machines), "--stop-after", pieces,
                   "--validate", "whole.json", *long_fit[1:], cwd=tmp_path, status=None)
        assert done.returncode in (0, 21) and "NLopt" not in done.stderr and stops < 100, done.stderr
        assert ("Resumed" in done.stdout) == (stops > 0)
        if done.returncode == 0:
            break
    assert stops > 4 and log_rows(tmp_path / "fit-log.ecsv") == log_rows(tmp_path / "whole.ecsv")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_fit_without_a_seed_survives_a_signal(ball, tmp_path, ending):
    fit = [*ball, *CPU, "--fit", "local", "--fit-evaluations", 60, *BALL_FIT[:4], *BALL_FIT[6:]]
    log = tmp_path / "fit-log.ecsv"
    process = subprocess.Popen(list(map(str, [NBODY, "--checkpoint-every", 3, *fit])), cwd=tmp_path,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None and not (log.exists() and "\n3 " in log.read_text()):
        time.sleep(0.002)
    os.kill(process.pid, ending)
    assert process.wait() == -ending
    resumed = run(NBODY, *fit, cwd=tmp_path)
    rows = log_rows(log)
    whole = run(NBODY, "--seed", int(rows[0]["seed"]), *fit, cwd=tmp_path)
    assert "Resumed" in resumed.stdout and tags(resumed.stderr) == tags(whole.stderr) and rows == log_rows(log)


def test_a_resumed_fit_labels_the_stars_with_the_seed_that_it_reports(stripe, tmp_path):
    fit = [SEPARATION, *stripe, *CPU, "--fit", "global", *vary(ONE, [3])]
    run(*fit, "-o", "resumed.txt", "--stop-after", 5, cwd=tmp_path, status=21)
    time.sleep(1)  # the default seed is the clock's second
    assert "Resumed" in run(*fit, "-o", "resumed.txt", cwd=tmp_path).stdout
    run(*fit, "-o", "whole.txt", "--seed", int(log_rows(tmp_path / "fit-log.ecsv")[0]["seed"]), cwd=tmp_path)
    assert filecmp.cmp(tmp_path / "resumed.txt", tmp_path / "whole.txt", shallow=False)


def test_another_fit_does_not_resume_this_one(stripe, tmp_path):
    run(SEPARATION, *stripe, *CPU, "--fit", "local", "--vary", "2=0.3:1", "--stop-after", 20, cwd=tmp_path, status=21)
    done = run(SEPARATION, *stripe, *CPU, "--fit", "local", "--vary", "2=0.3:1.1", cwd=tmp_path)
    assert "Resumed" not in done.stdout and (tmp_path / "separation_checkpoint.aside-1").exists()


@pytest.mark.parametrize("flags, message", [
    ("--fit local", "nothing to fit"),
    ("--fit best", "local"),
    ("--vary 2=0.3:1", "needs --fit"),
    ("--fit local --vary 9=0:1", "from 1 to 8"),
    ("--fit local --vary 2=1:0.3", "MIN the smaller"),
    ("--fit local --vary 2=0:inf", "finite"),
    ("--fit local --vary 2=0.3", "expected I=MIN:MAX"),
    ("--fit local --vary 2=0.3:1 --vary 2=0.4:1", "twice"),
    ("--fit local --vary 1=0.9:1.1", "within 0 to 1"),
    ("--fit local --vary 2=0.3:1 -np 8 -p 0.99 0.5 -1 158 15 2 0.6 1e-6", "undefined at the fit's starting point"),
    ("--fit local --vary 2=0.3:1 -np 16 -p" + " 1" * 16, "one set"),
    ("--scan 2=0.3:1", "I=MIN:MAX:STEPS"),
    ("--scan 2=0.3:1:1", "as STEPS"),
    ("--scan 2=0.3:1:9000 --scan 3=0:1:9000", "at most"),
    ("--scan 2=0.3:1:2 --scan 3=0:1:2 --scan 4=0:1:2", "once or twice"),
    ("--scan 2=0.3:1:2 --estimate", "single evaluation"),
    ("--scan 2=0.3:1:2 --mock-stars 5 new.txt", "second run"),
    ("--scan 2=0.3:1:2 --fit-log missing/log.ecsv", "missing/log.ecsv"),
    ("--scan 2=0.3:1:2 --fit-log same --fit-output same", "would overwrite"),
    ("--ensemble 3", "does not depend on the seed"),
])
def test_mistakes_are_named(stripe, tmp_path, flags, message):
    done = run(SEPARATION, *stripe, *CPU, *flags.split(), cwd=tmp_path, status=1)
    assert message in done.stderr and not tags(done.stderr)


def test_nbody_mistakes_are_named(ball, tmp_path):
    assert "-h DATA" in run(NBODY, *ball[:2], "-t", "--ensemble", 2, 1, 12, cwd=tmp_path, status=1).stderr
    assert "after -p" in run(NBODY, *ball, "--scan", "1=1:2:2", cwd=tmp_path, status=1).stderr
    done = run(NBODY, *ball, "--ensemble", 2, "--fit-log", ball[3], 1, 12, cwd=tmp_path, status=5)
    assert "would overwrite" in done.stderr
