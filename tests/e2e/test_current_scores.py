"""Ranges in Lua, angular momentum, the scores of 1.97, and the flags that compare files by them."""
import re

import pytest
from astropy.table import Table
from pytest import approx

from dwarfs import warnings
from programs import NBODY, WORKUNITS, run, tags
from scripts import play, play_everywhere, refusal

STREAM = """
nbodyMinVersion = "1.96"
settings.timeEvolve, settings.timestep, settings.useBetaDisp, settings.useMomentum = 1e-13, 1e-13, false, true
for i = 1, 200 do
   bodies[i] = Body.create{mass = 0.001, position = V(-11 + 3 * sin(i), -14 + 2 * cos(2 * i), 15 + sin(3 * i)),
      velocity = V(-185 + 5 * sin(5 * i), 55 + 4 * cos(7 * i), 147 + 3 * sin(11 * i) + (i % 17 == 0 and 60 or 0))}
end
grid.lambdaStart, grid.lambdaEnd, grid.lambdaBins, grid.betaStart, grid.betaEnd, grid.betaBins = 15, 35, 4, -15, 15, 1
"""
RANGES = "grid.nRange, grid.EMDRange = 4, {15, 25, 25, 35} "
TARGET = "L = {-3000, -1200, -3300}\nLErr = {140, 190, 150}\n"
DATA = """n = 100
massPerParticle = 0.002
lambdaBins = 4
betaBins = 1
%s1 17.5 0 0.1 0.03 -1 -1 -1 -1
1 22.5 0 0.3 0.05 -1 -1 -1 -1
1 27.5 0 0.4 0.05 -1 -1 -1 -1
1 32.5 0 0.2 0.04 -1 -1 -1 -1
"""
WHOLE = {"L": (-2851.720513, -1095.998588, -3164.758968), "LErr": (244.348491, 401.431499, 344.450798),
         "Momentum": 1.117145558, "1.96": (11.433898072, 0.104108106), "1.97": (39.940393790, 0.104108106)}
HALVES = {"L": (-2880.262211, -1143.671651, -3185.790215), "LErr": (246.490017, 391.102379, 329.570944),
          "Momentum": 0.699552952, "1.96": (7.499203955, 0.104108106), "1.97": (170.533110591, 11.955896542)}


def penalties(done):
    return {name.removeprefix("search_likelihood").strip("_"): -float(value)
            for name, value in tags(done.stderr).items() if name.startswith("search_likelihood")}


def score(folder, change, *arguments, keys=TARGET):
    (folder / "data.hist").write_text(DATA % keys)
    return play(folder, STREAM + change, "-h", "data.hist", *arguments)


def listed(path, key):
    return [float(word) for word in re.search(rf"^{key} = {{(.*)}}$", path.read_text(), re.M)[1].split(", ")]


@pytest.mark.parametrize("rules", ["1.96", "1.97"])
@pytest.mark.parametrize("change, keys, want", [
    ("", "", WHOLE), ("", "EMDRange = {}\n", WHOLE), ("", "EMDRange = {15,25,25,35}\n", HALVES), (RANGES, "", HALVES),
    ("grid.nRange, grid.EMDRange = 5.9, {15, 25, 25, 35, 1, 2}", "EMDRange = {20,30}\n", HALVES)])
def test_the_check_values(change, keys, want, rules, tmp_path):
    (tmp_path / "data.hist").write_text(DATA % (TARGET + keys))
    done, _ = play_everywhere(tmp_path, STREAM + change, "-h", "data.hist", "-z", "model.hist", "--rules", rules)
    got = penalties(done)
    assert list(got) == ["", "EMD", "Mass", "Momentum"]
    assert [got["EMD"], got["Mass"], got["Momentum"]] == approx([*want[rules], want["Momentum"]], abs=1e-9)
    assert got[""] == approx(got["EMD"] + got["Mass"] + got["Momentum"])
    for key in "L", "LErr":
        assert listed(tmp_path / "model.hist", key) == approx(want[key], abs=1.1e-6)
    assert ("EMDRange" in (tmp_path / "model.hist").read_text()) == bool(change)
    assert ("order of the 2 ranges" in done.stderr) == (rules == "1.97" and want is HALVES)


def test_the_workunits_target_outranks_the_datas(tmp_path):
    own = "grid.L, grid.LErr = V(-3000, -1200, -3300), {140, 190, 150} assert(grid.LErr.y == 190)"
    other = "L = {1, 2, 3}\nLErr = {1, 1, 1}\n"
    assert penalties(score(tmp_path, own, keys=other))["Momentum"] == approx(WHOLE["Momentum"])
    assert penalties(score(tmp_path, "grid.L, grid.LErr = {0, 1e-6, 0}, {1, 1, 1}"))["Momentum"] == approx(1.117145558)


def test_other_methods_take_the_momentum_of_the_whole_grid(tmp_path):
    assert penalties(score(tmp_path, "nbodyLikelihoodMethod = 'Poisson'"))["Momentum"] == approx(HALVES["Momentum"])


@pytest.mark.parametrize("change, keys, words", [
    ("", "", "needs an L and an LErr"), ("", "L = {1, 2, 3}\n", "only one of L and LErr"),
    ("settings.MomentumSigma = 0", TARGET, "no light body is left"),
    (RANGES, TARGET + "EMDRange = {15,25,30}\n", "odd number"),
    ("nbodyMinVersion = '1.97' grid.nRange, grid.EMDRange = 2, {20, 25}", TARGET, "two values of lambda")])
def test_a_hopeless_score_is_the_worst_and_says_why(change, keys, words, tmp_path):
    done = score(tmp_path, change, keys=keys)
    assert penalties(done)[""] == approx(9999999.9) and words in done.stderr


@pytest.mark.parametrize("rules, worst", [("1.93", False), ("1.95", True)])
def test_a_hundredth_of_the_bodies_must_be_in_the_bins(rules, worst, tmp_path):
    got = penalties(score(tmp_path, """settings.criterion, settings.theta = "TreeCode", 1
        for i = 201, 19300 do bodies[i] = Body.create(0, V(i, 0, 0), V(0, 0, 0), true) end""", "--rules", rules))
    assert (got[""] > 1e6, got["Momentum"] == 0) == (worst, worst)


@pytest.mark.parametrize("rules, worst", [("1.96", True), ("1.97", False)])
def test_an_undefined_final_score_yields_to_the_best_from_1_97(rules, worst, tmp_path):
    """After one step the stream is in the range; after ten it has left that, but not the grid."""
    (tmp_path / "data.hist").write_text((DATA % "").replace("32.5", "47.5").replace("27.5", "37.5")
                                        .replace("22.5", "27.5"))
    done = play(tmp_path, STREAM + """settings.timeEvolve, settings.timestep, settings.useMomentum = 1, 0.1, false
        settings.useBestLike, settings.BestLikeStart = true, 0
        grid.lambdaStart, grid.lambdaEnd, grid.nRange, grid.EMDRange = 12.5, 52.5, 2, {15, 30}
        for _, body in ipairs(bodies) do
           body.mass, body.velocity = 1e-9, V(-11, -14, 15) - body.position + V(5, 0, -5)
        end""", "-h", "data.hist", "--rules", rules)
    assert (penalties(done)[""] > 1e6) == worst


@pytest.mark.parametrize("change, words", [
    ("grid.nRange, grid.EMDRange = 4, {1, 2}", "holds only 2"), ("grid.L = {1, 2}", "must hold 3"),
    ("grid.LErr = {1, 2, 1 / 0}", "must be finite"), ("grid.nRange, grid.EMDRange = 2, {1, 0 / 0}", "must be finite")])
def test_what_is_out_of_range_is_refused(change, words, tmp_path):
    assert words in refusal(tmp_path, STREAM + change)


def test_ecsv_and_reports_carry_the_momentum_and_the_ranges(tmp_path):
    score(tmp_path, RANGES, "-z", "model.ecsv", "--report", "report.html")
    meta = Table.read(tmp_path / "model.ecsv").meta
    assert meta["L"] == approx(HALVES["L"]) and meta["LErr"] == approx(HALVES["LErr"])
    assert meta["EMDRange"] == [15, 25, 25, 35]
    assert "-2880.3" in (tmp_path / "report.html").read_text()
    Table.read(tmp_path / "model.ecsv").write(tmp_path / "again.ecsv")
    assert compare(tmp_path, "-s", "again.ecsv", "-L") == approx(sum(HALVES["1.96"]) + HALVES["Momentum"], abs=1e-8)


def compare(folder, *flags, data="data.hist"):
    return penalties(run(NBODY, "-h", data, *flags, cwd=folder))[""]


def test_a_model_files_ranges_count_from_1_95(tmp_path):
    score(tmp_path, RANGES, "-z", "model.hist")
    assert compare(tmp_path, "-s", "model.hist") == approx(sum(WHOLE["1.96"]), abs=1e-8)
    assert compare(tmp_path, "-s", "model.hist", "--rules", "1.95") == approx(sum(HALVES["1.96"]), abs=1e-8)
    assert compare(tmp_path, "-L", "-s", "model.hist", "--rules", "1.97") == approx(
        sum(HALVES["1.97"]) + HALVES["Momentum"], abs=1e-7)


def test_the_switches_add_what_the_older_flags_did(tmp_path):
    every = "settings.useVelDisp, settings.usePropMot = true, true "
    play(tmp_path, STREAM + every, "-z", "a.hist")
    play(tmp_path, STREAM + every + "for i = 1, 30 do table.remove(bodies) end", "-z", "b.hist")

    def value(*flags):
        return compare(tmp_path, *flags, data="a.hist")
    for old, new in ("-S", "-S"), ("-V", "-V"), ("-D", "-SV"), ("-Q", "-BQD"), ("-A", "-SVBQDU"):
        assert value(old, "b.hist") == value(new, "-s", "b.hist") == value("-s", "b.hist", new) > value("-s", "b.hist")
    names = "betadisp", "veldisp", "betaavg", "vlos", "dist", "pm", "momentum"
    for letter, name in zip("SVBQDUL", names):
        assert value("--match-histogram", "b.hist", f"-{letter}") == value("-s", "b.hist", f"--match-{name}")
    assert len({value("-s", "b.hist", f"-{letter}") for letter in "SVBQDUL"}) == 7

    # As released: with a file after it, -S is the older flag, and -s outranks it.
    done = run(NBODY, "-h", "a.hist", "-s", "b.hist", "-S", "a.hist", cwd=tmp_path)
    assert penalties(done)[""] == value("-s", "b.hist") and "is ignored" in done.stderr
    for flags in ["-L"], ["-B", "-S", "b.hist"], ["--match-dist"]:
        assert "need -s" in run(NBODY, "-h", "a.hist", *flags, cwd=tmp_path, status=1).stderr


def test_a_model_without_momentum_is_warned_of(tmp_path):
    score(tmp_path, "settings.useMomentum = false", "-z", "model.hist")
    assert "has no L" in warnings(run(NBODY, "-h", "data.hist", "-s", "model.hist", "-L", cwd=tmp_path))[0]


@pytest.mark.parametrize("method", ["reference", "fast"])
def test_a_stop_in_the_window_changes_no_output(method, tmp_path):
    example = WORKUNITS / "tapered-dwarf"
    command = [NBODY, "--backend", "simd", "--gravity", method, "-f", example / "tapered-dwarf.lua", "-h",
               example / "data.hist", "--seed", 1, "-np", 2, "-p", 400, 0.05]
    whole = run(*command, "-o", "whole.txt", cwd=tmp_path)
    run(*command, "-o", "parts.txt", "--stop-after", 94, cwd=tmp_path, status=21)  # of 96 steps
    assert not (tmp_path / "parts.txt").exists()
    resumed = run(*command, "-o", "parts.txt", cwd=tmp_path)
    assert "Resumed" in resumed.stdout and tags(resumed.stderr) == tags(whole.stderr)
    assert (tmp_path / "parts.txt").read_text() == (tmp_path / "whole.txt").read_text()
