"""Three softening lengths, and the formulas that choose them and the time step."""
import re

import pytest
from pytest import approx

from scripts import play, play_everywhere, refusal, shown, vectors

FIVE = """
settings.eps2, settings.criterion, settings.theta = {0.01, 0.25, 0.04}, p[1], 1
for i, at in ipairs{V(1, 1, 1), V(1.1, 1, 1), V(-1, -1, -1), V(-1, -1.1, -1), V(-1, -1, -1.1)} do
   bodies[i] = Body.create{mass = i, position = at, velocity = V(0, 0, 0), ignore = i == 3 or i == 4}
end
"""
STARS = "stars = Dwarf.plummer{mass = 12, scaleLength = 0.2} "
HALO = "mass = 48, scaleLength = 0.8"
CORED = HALO + ", r1 = 0.7, rc = 0.6"
DWARF = STARS + f"""
settings.criterion, settings.theta = "TreeCode", 1
bodies = predefinedModels.mixeddwarf{{nbody = 6000, comp1 = stars, comp2 = Dwarf.plummer{{{HALO}}},
                                     position = V(3, 4, 5), velocity = V(0, 0, 0), prng = DSFMT.create(argSeed)}}
"""


@pytest.mark.parametrize("criterion, first, third", [
    ("Exact", (0.070174044984, -0.000554874848, -0.000557418010), (0.000139885241, -0.035638962053, -0.003635926054)),
    ("TreeCode", (0.070180506951, -0.000548416965, -0.000550635600),
     (0.000139887083, -0.035638960670, -0.003635924669))])
def test_five_bodies(criterion, first, third, tmp_path):
    _, bodies = play_everywhere(tmp_path, FIVE, criterion)
    assert vectors(bodies, "v_")[[0, 2]].ravel() == approx(first + third, abs=1e-12)


@pytest.mark.parametrize("method", ["reference", "fast"])
def test_three_equal_lengths_are_one(method, tmp_path):
    one, three = (play_everywhere(tmp_path, DWARF + f"settings.eps2 = {eps2}", "--gravity", method)[1]
                  for eps2 in ("1e-4", "{1e-4, 1e-4, 1e-4}"))
    assert one.tobytes() == three.tobytes()


@pytest.mark.parametrize("eps2", ["{2e-5, 2.5e-5, 7e-5}", "{1e-4, 1e-2, 1e-3}", "{0.01, 0.25, 0.04}", "{4, 1e-3, 1}",
                                  "{1e-8, 1e-5, 1e-2}", "{1e-4, 0.42, 1e-4}"])
def test_fast_gravity_heeds_what_a_cell_holds(eps2, tmp_path):
    done = play(tmp_path, DWARF + f"settings.eps2 = {eps2}", "--gravity", "fast", "--force-error")
    median, tail = map(float, re.findall(r"(?:median|percentile) (\S+)", done.stdout))
    assert median < 0.01 and tail < 0.1


def test_lengths_that_rule_out_fast_gravity_are_warned_of(tmp_path):
    script = DWARF + "settings.eps2 = {1, 1e-6, 1}"
    assert "differ too much" in play(tmp_path, script, "--gravity", "fast", "-t").stderr
    assert "of reference gravity" in play(tmp_path, script, "--gravity", "fast", "--force-error").stdout


def test_a_formula_that_ran_before_the_rules_were_raised_is_warned_of(tmp_path):
    script = "settings.eps2, settings.MomentumSigma = calculateEps2(1000, 0.2, 0.8, 12, 48), 2.5"
    assert "calculateEps2 was called before" in play(tmp_path, script, "-v").stderr
    assert "warning" not in play(tmp_path, "nbodyMinVersion = '1.95' " + script, "-v").stderr


@pytest.mark.parametrize("halo, light, want", [
    (f"plummer{{{HALO}}}", 10000, (2.090867164, 2.472788512, 6.858143177, 513.9813672)),
    (f"general_hernquist{{{HALO}}}", 10000, (1.847711702, 5.170893370, 8.312668250, 490.6476019)),
    (f"nfw{{{HALO}}}", 10000, (2.040242814, 3.070486122, 6.071150341, 506.0502560)),
    (f"cored{{{CORED}}}", 10000, (2.306891038, 3.393456348, 14.90367499, 524.6122339)),
    (f"nfw{{{HALO}, rcut = 1.2}}", 10000, (2.040242814, 3.093879640, 6.117405415, 506.0502560)),
    (f"cored{{{CORED}, rcut = 1.2}}", 10000, (2.306891038, 3.422052920, 15.02926788, 524.6122339)),
    (f"einasto{{{HALO}, n = 6}}", 10000, (1.144057511, 2.018424615, 2.018424615, 405.5660056)),
    (f"einasto{{{HALO}, n = 0.7}}", 10000, (1.991166303, 1.991166303, 4.160748324, 508.3254584)),
    (f"plummer{{{HALO}}}", 40000, (0.3771264778,) * 3 + (513.9813672,)),
    (f"plummer{{{HALO}}}", 0, (6.034023645,) * 3 + (513.9813672,))])
def test_the_formulas_for_two_components(halo, light, want, tmp_path):
    done = play(tmp_path, STARS + f"""halo = Dwarf.{halo}
        show(calculateEps2Dwarf(stars, halo, {light}.9, 40000)) show(calculateTimestepMixedDwarf(stars, halo))""", "-v")
    assert [1e6 * value for value in shown(done)] == approx(want, rel=1e-9)


def test_the_formulas_for_one_component(tmp_path):
    done = play(tmp_path, STARS + """
        show(calculateEps2Dwarf(stars, 20000))
        show(calculateEps2Dwarf(Dwarf.general_hernquist{mass = 12, scaleLength = 0.2}, 20000))
        for depth = 3, 9, 2 do
           local king = Dwarf.king{mass = 12, scaleLength = 0.2, W0 = depth}
           show((calculateEps2Dwarf(king, Dwarf.plummer{mass = 0, scaleLength = 1}, 10000, 10000)))
        end""", "-v")
    values = [1e6 * value for value in shown(done)]
    assert values[:2] == approx([2.900285244, 0.1948798995], rel=1e-9)
    assert values[2:] == approx([0.101634341, 0.0557043031, 0.0339503074, 0.0260508392], rel=1e-6)


@pytest.mark.parametrize("version, old, results", [("1.93", 0, 1), ("1.94", 1, 1), ("1.96", 1, 3)])
def test_the_older_formula_follows_the_rules(version, old, results, tmp_path):
    done = play(tmp_path, f"""nbodyMinVersion = "{version}"
        show(calculateEps2(100, 1, 2, 3, 4, {old})) show(calculateEps2(100, 1, 2, 3, 4))""", "-v")
    assert shown(done) == shown(done)[:1] * (1 + results)


def test_eps2_reads_back_as_it_was_given(tmp_path):
    done = play(tmp_path, """settings.eps2 = {1, 2, 3}
        local ctx = makeContext()
        ctx.eps2[1] = 7
        assert(#ctx.eps2 == 3 and ctx.eps2[1] == 1 and tostring(ctx):find("eps2 = {1, 2, 3}", 1, true))
        ctx.eps2 = 5
        assert(ctx.eps2 == 5)""", "-v")
    assert "eps2 = {1, 2, 3}" in done.stdout and "Rules: 1.96" in done.stdout


@pytest.mark.parametrize("script, words", [
    ("settings.eps2 = {1, 1}", "must hold 3 numbers"), ("settings.eps2 = {1, 1, 1, 1}", "must hold 3 numbers"),
    ("settings.eps2 = {1}", "must hold 3 numbers"), ("settings.eps2 = {1, 0, 1}", "eps2 must be finite"),
    ("settings.eps2 = {1, 1, 0 / 0}", "eps2 must be finite"),
    (f"calculateEps2Dwarf(Dwarf.nfw{{{HALO}}}, 100)", "for plummer and general_hernquist"),
    ("calculateEps2Dwarf(stars, 0.9)", "at least 1"), ("calculateEps2Dwarf(stars, stars, 11, 10)", "from 0 to nbody"),
    ("calculateEps2Dwarf(stars, stars, 0, 0)", "at least 1"), ("calculateEps2Dwarf(stars, stars, 1)", "is missing"),
    ("stars.mass = 0 calculateEps2Dwarf(stars, stars, 1, 2)", "its mass must be"),
    ("stars.mass = 0 calculateTimestepMixedDwarf(stars, stars)", "must have a mass")])
def test_what_is_out_of_range_is_refused(script, words, tmp_path):
    assert words in refusal(tmp_path, STARS + script)
