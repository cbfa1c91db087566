"""Named parameters and --fit posterior, on a ball of stars whose radius and mass show in its histogram at once."""
import itertools
import re

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Table

from browser import CHROMIUM, Browser
from dwarfs import CPU, warnings
from fits import numbers
from programs import NBODY, run, tags

BALL = """
p = declareParameters{
   {name = "radius", unit = "pc", default = 1000, min = 400, max = 2000, log = true},
   {name = "mass", unit = "solMass", default = 3e6, min = 1e6, max = 5e6},
   {name = "rv", unit = "km/s", default = 100},
   {name = "bodies", default = 400},
}
quiet = true
function makeContext()
   return NBodyCtx.create{timeEvolve = 0.002, timestep = 0.001, eps2 = 1e-3, theta = 1, useVlos = true}
end
function makePotential() return nil end
function makeBodies(ctx)
   local position, velocity = fromICRS(ctx, {160, 10, 20, 0, 0, p.rv})
   return predefinedModels.plummer{nbody = p.bodies, mass = p.mass * Msun, scaleRadius = p.radius * pc, quiet = quiet,
                                   prng = DSFMT.create(argSeed), position = position, velocity = velocity}
end
function makeHistogram()
   return HistogramParams.create{frame = Frame.fromPole{160, -80, 160}, lambdaStart = -5, lambdaEnd = 5, lambdaBins = 8,
                                 betaStart = -20, betaEnd = 20, betaBins = 1}
end
"""
FIT = ["-h", "data.ecsv", "--fit", "posterior"]


def nbody(folder, *arguments, change="", backend=CPU, status=0):
    (folder / "ball.lua").write_text(BALL + change)
    return run(NBODY, *backend, "-f", "ball.lua", "--seed", 1, *arguments, cwd=folder, status=status)


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ball")
    nbody(folder, "--set", "bodies=4000", "--seed", 1000, "--mock-stars", 600, "stars.ecsv")
    nbody(folder, "--bin-stars", "stars.ecsv", "-z", "data.ecsv")
    return folder


@pytest.fixture(scope="module")
def fitted(ball):
    return nbody(ball, *FIT, "--fit-samples", "samples.ecsv", "--fit-log", "log.ecsv", "--report", "fit.html")


def test_values_come_by_default_in_order_or_by_name(ball):
    def score(*arguments):
        return tags(nbody(ball, "-h", "data.ecsv", *arguments).stderr)

    assert score() == score(1000, 3e6) != score(900, 2e6)
    assert score(900, 2e6) == score("--set", "mass=2e6", "--set", "1=900") == score("--set", "mass=2e6", 900, 5)


def test_a_scan_by_name_has_names_and_units(ball):
    done = nbody(ball, "-h", "data.ecsv", "--scan", "radius=500:2000:3:log", "--fit-log", "scan.ecsv")
    log = Table.read(ball / "scan.ecsv")
    assert list(log["radius"]) == pytest.approx([500, 1000, 2000]) and "radius" in done.stdout
    assert (log["radius"].unit, log["mass"].unit, log["rv"].unit) == (u.pc, u.solMass, u.km / u.s)


@pytest.mark.parametrize("arguments, message", [
    (["--set", "raduis=1"], "radius"),
    (["--set", "radius=wide"], "wide"),
    ([1, 2, 3, 4, 5], "declares 4"),
    (["--fit", "local", "--vary", "rv"], "range"),
    (["--fit", "local", "--vary", "radius=-1:5:log"], "log"),
    (["--fit", "local", "--vary", "all", "--fit-samples", "x.ecsv"], "posterior"),
    (["--fit", "posterior", "--fit-evaluations", 20], "at least 90"),
])
def test_mistaken_flags(arguments, message, ball):
    assert message in nbody(ball, "-h", "data.ecsv", *arguments, status=1).stderr


@pytest.mark.parametrize("old, new, message", [
    ('name = "rv"', 'name = "Radius"', "could not tell it from 'radius'"),
    ('name = "rv"', 'name = "seed"', "other than"),
    ("min = 400", "min = 0", "min must be greater than 0"),
    ("max = 2000, ", "", "both min and max"),
    ("p.rv}", "p.vr}", "no parameter is declared with the name 'vr'"),
])
def test_mistaken_declarations(old, new, message, tmp_path):
    (tmp_path / "bad.lua").write_text(BALL.replace(old, new))
    assert message in run(NBODY, "-v", "-f", "bad.lua", cwd=tmp_path, status=13).stderr


def test_it_finds_the_truth_and_its_outputs_agree(fitted, ball):
    values, errors = np.array(numbers(fitted, "fit_parameters")), np.array(numbers(fitted, "fit_errors"))
    assert np.all(abs(values[:2] - [1000, 3e6]) < 3 * errors[:2]) and np.all(errors[:2] < 0.15 * values[:2])
    assert list(values[2:]) == [100, 400] and not errors[2:].any() and not warnings(fitted)
    samples = Table.read(ball / "samples.ecsv")
    assert samples.colnames == ["radius", "mass"] and samples["mass"].unit == u.solMass
    drawn = np.array([samples["radius"], samples["mass"]])
    assert drawn.mean(axis=1) == pytest.approx(values[:2])
    assert np.cov(drawn).ravel() == pytest.approx(numbers(fitted, "fit_covariance"), rel=1e-3)
    assert numbers(fitted, "fit_chi_squared")[0] < 2 * numbers(fitted, "fit_degrees_of_freedom")[0]
    log = Table.read(ball / "log.ecsv")
    assert len(set(log["seed"])) == len(log)


@pytest.mark.parametrize("backend", [["--backend", "scalar", "-n", 2, "--jobs", 3], ["--backend", "opencl"]])
def test_any_jobs_and_back_end_give_the_same_bits(backend, ball):
    brief = [*FIT, "--fit-evaluations", 90, "--set", "bodies=100"]
    assert tags(nbody(ball, *brief, backend=backend).stderr) == tags(nbody(ball, *brief).stderr)


def test_the_window_changes_no_posterior(fitted, ball):
    window = "make = makeContext function makeContext() local c = make() c.useBestLike, c.BestLikeStart = true, 0.1 "
    done = nbody(ball, *FIT, change=window + "return c end")
    assert numbers(done, "fit_parameters") == numbers(fitted, "fit_parameters") and "final state" in done.stderr


def test_it_resumes_to_the_same_samples(fitted, ball):
    for stops in itertools.count():
        done = nbody(ball, *FIT, "--fit-samples", "again.ecsv", "--stop-after", 170, status=None)
        if done.returncode != 21:
            break
    assert stops >= 2 and tags(done.stderr) == tags(fitted.stderr)
    assert all(Table.read(ball / "again.ecsv") == Table.read(ball / "samples.ecsv"))


@pytest.mark.parametrize("arguments, change, warning", [
    (["--set", "rv=104"], "", "this is a poor fit"),
    (["--vary", "radius=400:900", "--vary", "mass"], "", "(radius) is near a bound"),
    (["--vary", "all", "--vary", "rv=99.99:100.01"], "", "(rv) is not constrained"),
    (["--fit-evaluations", 90], "", "raise --fit-evaluations"),
    (["--fit-evaluations", 90], "quiet = false", "add --quiet-start"),
    (["--fit-evaluations", 90], "argSeed = 5", "leave out the scatter between seeds"),
    (["--vary", "mass", "--vary", "rv=-110:110"], "p.rv = 100 + (fabs(p.rv) - 60) / 10", "several peaks"),
])
def test_it_warns(arguments, change, warning, ball):
    assert any(warning in line for line in warnings(nbody(ball, *FIT, *arguments, change=change)))


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_report_leads_with_the_verdict_on_a_phone(ball, tmp_path):
    nbody(ball, *FIT, "--set", "rv=104", "--fit-evaluations", 120, "--report", "poor.html")
    browser = Browser(tmp_path)
    try:
        browser.open(ball / "poor.html", width=380)
        text = browser.evaluate("document.body.innerText")
        assert re.search(r"(?s)Verdict.*this is a poor fit.*radius.*±.*pc.*χ².*Samples of the posterior", text)
        assert "km/s" in text
        assert browser.evaluate("document.documentElement.scrollWidth") <= 380 and not browser.complaints()
        assert browser.evaluate("document.querySelectorAll('a[download]').length") >= 4
    finally:
        browser.close()
