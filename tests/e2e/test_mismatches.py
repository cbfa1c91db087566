"""Inputs that do not belong together get one warning that names the cause, and keep their score."""
import pytest

from dwarfs import CPU, simulate, warnings
from fits import STREAMS, log_rows, make_stripe, vary
from programs import NBODY, SEPARATION, run, tags

CENTRES = [(-9, 0), (-3, 0), (3, 0), (9, 0)]
FIXED_SEEDS = ["argSeed = 34086709", "_G.argSeed = 7", "rawset(_G, 'argSeed', 7)",
               "function seed() argSeed = 7 return rawget(getfenv(), 'argSeed') end"]
PULL = "function makePotential() return function(x, y, z) return -x * %s, -y, -z end end"


def histogram(path, centres=CENTRES, fractions=(0.25,) * 4, errors=(0.035,) * 4, dispersions=(-1,) * 4, used=(1,) * 4,
              across=1):
    rows = "".join(f"{use} {centre[0]} {centre[1]} {fraction} {error} 3 {dispersion} 0 -1\n"
                   for use, centre, fraction, error, dispersion in zip(used, centres, fractions, errors, dispersions))
    path.write_text(f"n = 200\nmassPerParticle = 0.06\ntotalSimulated = 250\nlambdaBins = {4 // across}\n"
                    f"betaBins = {across}\nEMDRange = {{}}\n{rows}")


def match(folder, flag="-s"):
    return run(NBODY, "-h", "data.hist", flag, "model.hist", cwd=folder)


def both_ways(folder, **data):
    """The warnings about that data from a simulation, which are those from comparing two files."""
    histogram(folder / "data.hist", **data)
    histogram(folder / "model.hist")
    simulated = warnings(simulate(folder, "", "-h", "data.hist"))
    assert simulated == warnings(match(folder))
    return simulated


@pytest.mark.parametrize("centres, count, row", [
    ([(-10, 0), (-2, 0), (6, 0), (14, 0)], 4, "Row 1 is at lambda = -10, beta = 0, and the model's at -9, 0"),
    ([(-12, 0), (-6, 0), (0, 0), (6, 0)], 4, "Row 1 is at lambda = -12,"),
    ([(-9, 0), (3, 0), (-3, 0), (9, 0)], 2, "Row 2 is at lambda = 3,"),
    ([(-9, 1), (-3, 1), (3, 1), (9, 1)], 4, "beta = 1,"),
])
def test_another_grid(centres, count, row, tmp_path):
    [warning] = both_ways(tmp_path, centres=centres)
    assert f"another grid than the model: {count} of its 4 bins" in warning and row in warning


def test_rounded_centres_and_unused_bins_are_no_other_grid(tmp_path):
    assert not both_ways(tmp_path, centres=[(-9.04, 0), (-2.97, 0.01), (3, 0), (0, 0)], used=[1, 1, 1, 0])


def test_two_dimensions_in_the_wrong_order(tmp_path):
    square = "grid.lambdaBins, grid.betaBins = 2, 2"
    histogram(tmp_path / "data.hist", [(-6, -7.5), (-6, 7.5), (6, -7.5), (6, 7.5)], across=2)
    assert not warnings(simulate(tmp_path, square, "-h", "data.hist"))
    histogram(tmp_path / "data.hist", [(-6, -7.5), (6, -7.5), (-6, 7.5), (6, 7.5)], across=2)
    assert "2 of its 4 bins have other centres" in simulate(tmp_path, square, "-h", "data.hist").stderr


@pytest.mark.parametrize("errors, count, first", [([0.035, -1, 0.035, 0.035], 1, -3), ([0.035, 0.035, 999, 1], 2, 3),
                                                  ([7, 7, 7, 7], 4, -9)])
def test_errors_that_swamp_the_mass_term(errors, count, first, tmp_path):
    [warning] = both_ways(tmp_path, errors=errors)
    assert f"swamps the mass term in {count} of the data's bins, first at lambda = {first}," in warning


@pytest.mark.parametrize("data", [dict(errors=[0.035, 999, 0.035, 0.035], used=[1, 0, 1, 1]), dict(errors=[0.2] * 4),
                                  dict(fractions=[0.97, 0.01, 0.01, 0.01], errors=[0.07, 0.007, 0.007, 0.007])])
def test_errors_that_do_not(data, tmp_path):
    assert not both_ways(tmp_path, **data)


def test_a_missing_value_costs_what_the_warning_says(tmp_path):
    histogram(tmp_path / "data.hist", dispersions=[0.5, 0.5, 0.5, -1])
    histogram(tmp_path / "model.hist", dispersions=[0.5, -1, 0, -1])
    done = match(tmp_path, "-S")
    [warning] = warnings(done)
    assert "leaves 2 of the data's bins empty" in warning and "lambda = -3," in warning and "25 in all" in warning
    assert float(tags(done.stderr)["search_likelihood"]) == -25
    assert not warnings(match(tmp_path, "-s"))


@pytest.mark.parametrize("change, dispersion, words", [
    ("", 0.5, "flat 12.5"), ("", -1, "50 % of its counts"),
    ("nbodyLikelihoodMethod = 'KullbackLeibler'", -1, "KullbackLeibler charges nothing")])
def test_a_simulation_that_leaves_bins_empty(change, dispersion, words, tmp_path):
    histogram(tmp_path / "data.hist", [(-60, 0), (-20, 0), (20, 0), (60, 0)], dispersions=[dispersion] * 4)
    done = simulate(tmp_path, f"grid.lambdaStart, grid.lambdaEnd = -80, 80 {change}", "-h", "data.hist")
    [warning] = warnings(done)
    assert "leaves 2 of the data's bins empty" in warning and words in warning


def test_a_search_warns_about_its_data_once_and_first(tmp_path):
    histogram(tmp_path / "data.hist", [(-10, 0), (-2, 0), (6, 0), (14, 0)])
    search = ["mass = p[1]", "-h", "data.hist", "--scan", "1=10:14:3", "--ensemble", 2]
    assert simulate(tmp_path, *search, 12).stderr.count("another grid") == 1
    assert "another grid" in simulate(tmp_path, *search, "--stop-after", 1, 12, status=None).stderr


@pytest.fixture
def data(tmp_path):
    histogram(tmp_path / "data.hist")
    return ["-h", "data.hist"]


@pytest.mark.parametrize("change", FIXED_SEEDS)
def test_a_fixed_seed_is_an_error_that_can_be_overridden(change, data, tmp_path):
    assert "--override-seed" in simulate(tmp_path, change, *data, "--ensemble", 3, status=1).stderr
    assert not (tmp_path / "fit-log.ecsv").exists()
    overridden = simulate(tmp_path, change, *data, "--ensemble", 3, "--override-seed")
    assert tags(overridden.stderr) == tags(simulate(tmp_path, "", *data, "--ensemble", 3).stderr)
    assert float(tags(overridden.stderr)["ensemble_scatter"]) > 0 and not warnings(overridden)


@pytest.mark.parametrize("change, words", [("function seed() return 5 end", "the global argSeed"),
                                           ("setmetatable(_G, {})", "metatable of _G")])
def test_what_override_seed_cannot_do_is_an_error(change, words, data, tmp_path):
    done = simulate(tmp_path, change, *data, "--ensemble", 3, "--override-seed", status=None)
    assert done.returncode != 0 and words in done.stderr


@pytest.mark.parametrize("change", ["galaxy.halo = Halo.nfw{vhalo = 70 + argSeed, scaleLength = 12}", PULL % "argSeed",
                                    "settings.eps2 = argSeed"])
def test_a_seed_may_act_on_other_things_than_the_bodies(change, data, tmp_path):
    simulate(tmp_path, f"function seed() return 5 end {change}", *data, "--ensemble", 2)
    assert len(log_rows(tmp_path / "fit-log.ecsv")) == 2


def test_a_scatter_of_zero_is_never_silent(data, tmp_path):
    change = "function seed() return 5 end settings.DistSigma = argSeed"
    assert "every seed gave the same likelihood" in simulate(tmp_path, change, *data, "--ensemble", 2).stderr


def test_an_overridden_seed_makes_another_run(data, tmp_path):
    fixed = FIXED_SEEDS[0]
    unbroken = simulate(tmp_path, fixed, *data, "--override-seed")
    simulate(tmp_path, fixed, *data, "--stop-after", 2, status=None)
    assert (tmp_path / "nbody_checkpoint").exists()
    done = simulate(tmp_path, fixed, *data, "--override-seed")
    assert "Resumed" not in done.stdout and tags(done.stderr) == tags(unbroken.stderr)


def idle(done):
    return [int(line.split()[2]) for line in warnings(done) if "changes nothing" in line]


@pytest.mark.parametrize("search", [["--scan", "1=10:14:2", "--scan", "2=1:3:2"],
                                    ["--fit", "local", "--vary", "1=10:14", "--vary", "2=1:3", "--fit-evaluations", 4]])
@pytest.mark.parametrize("change, named", [("", [2]), ("settings.LMCmass = p[2]", [2]), (PULL % 1, [2]),
                                           ("grid.psi = 88 + p[2] mass = 12", [1])])
def test_an_idle_parameter_of_a_workunit_is_named(change, named, search, data, tmp_path):
    assert idle(simulate(tmp_path, f"mass = p[1] {change}", *data, *search, 12, 2)) == named


def test_a_parameter_of_a_lua_potential_is_not_idle(data, tmp_path):
    search = ["--fit", "local", "--vary", "1=1:3", "--fit-evaluations", 2]
    assert not idle(simulate(tmp_path, PULL % "p[1]", *data, *search, 2))


def test_a_scan_over_body_files_needs_none_between_its_points(data, tmp_path):
    for number in 1, 2:
        simulate(tmp_path, f"mass = {number}", "-o", f"{number}.out")
    change = "function makeBodies() return predefinedModels.manual_bodies{body_file = p[1] .. '.out'} end"
    assert not warnings(simulate(tmp_path, change, *data, "--scan", "1=1:2:2", 1))


def test_a_scan_names_a_parameter_that_only_the_scores_show_to_be_idle(data, tmp_path):
    assert idle(simulate(tmp_path, "settings.DistSigma = p[1]", *data, "--scan", "1=1:3:3", 2)) == [1]


@pytest.mark.parametrize("search", [["--scan", "1=0.9:1:3", "--scan", "3=-2:0:2"],
                                    ["--scan", "3=-2:0:2", "--scan", "1=0.9:1:3"],
                                    ["--fit", "local", *vary(STREAMS[:1], [1, 3])]])
def test_the_halo_weight_is_idle_under_a_broken_power_law(search, tmp_path):
    stripe = make_stripe(tmp_path, STREAMS[:1], 300)
    assert idle(run(SEPARATION, *stripe, *CPU, "-y", *search, cwd=tmp_path)) == [1]
    assert not idle(run(SEPARATION, *stripe, *CPU, *search, cwd=tmp_path))
