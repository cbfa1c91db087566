"""The bodies of tapered, Einasto and King models, and sampling bounds."""
import numpy as np
import pytest
from pytest import approx

from programs import run_with_packages
from scripts import play, play_everywhere, read_bodies, refusal, vectors

HALO = "mass = 48, scaleLength = 0.8"
CORED = HALO + ", r1 = 0.7, rc = 0.6"
RECIPE = """
nbodyMinVersion = "1.97"
settings.Nstep_control, settings.Ntsteps, settings.criterion, settings.theta = true, 0, "TreeCode", 1
recipe = {nbody = 200000, comp1 = Dwarf.plummer{mass = 12, scaleLength = 0.2}, comp2 = Dwarf.plummer{mass = 0,
          scaleLength = 0.8}, position = V(0, 0, 0), velocity = V(0, 0, 0), prng = DSFMT.create(argSeed)}
function makeBodies() return predefinedModels.mixeddwarf(recipe) end
function king(depth)
   recipe.comp1, recipe.nbody_baryon = Dwarf.king{mass = 12, scaleLength = 0.2, W0 = depth}, recipe.nbody
end
"""
# The shares of the mass below each radius and speed, by galpy's distribution function. Its own sampler misses that
# function's speeds by 1 %.
KINGDF = """
import sys, numpy as np
from galpy.df import kingdf
from galpy.potential import KingPotential
model = {"W0": float(sys.argv[1]), "M": 12, "rt": 0.2, "npt": 5001}
r, v = np.geomspace(1e-6, 0.2, 1500), np.linspace(0, 60, 1500)
energy = KingPotential(**model)(r, 0)[:, None] + v**2 / 2
weight = kingdf(**model).fE(energy.ravel()).reshape(energy.shape) * r[:, None]**3 * v**2
np.save("galpy.npy", [(at, (np.cumsum(w) - w / 2) / w.sum()) for at, w in ((r, weight.sum(1)), (v, weight.sum(0)))])
"""


def draw(folder, change):
    play(folder, RECIPE + change, "-o", "out.ecsv")
    bodies = read_bodies(folder / "out.ecsv")
    return bodies[bodies["ignore"] == 0], bodies[bodies["ignore"] == 1]


def radii(bodies):
    """From the middle of the densest part, since centring follows a few far bodies."""
    return np.linalg.norm(vectors(bodies) - np.median(vectors(bodies), axis=0), axis=1)


def speeds(bodies):
    return np.linalg.norm(vectors(bodies, "v_"), axis=1)


def check_same_distribution(a, b):
    """Kolmogorov and Smirnov's test, at a level of 0.001."""
    places = np.concatenate([a, b])
    below = [np.searchsorted(np.sort(sample), places) / len(sample) for sample in (a, b)]
    assert np.abs(below[0] - below[1]).max() < 1.95 * np.sqrt(1 / len(a) + 1 / len(b))


def check_quantiles(values, want, rounding):
    """Each has its share of the values below it, within four standard errors and the figure's rounding."""
    for share, quantile in zip((0.1, 0.5, 0.9), want):
        error = 4 * np.sqrt(share * (1 - share) / len(values))
        assert np.mean(values < quantile - rounding) - error < share < np.mean(values < quantile + rounding) + error


@pytest.mark.parametrize("halo, mass, radius, dark_speed, light_speed", [
    (f"cored{{{CORED}}}", 108.755587, (1.130, 5.735, 17.05), (1.50, 3.01, 5.33), (2.02, 4.05, 6.46)),
    (f"nfw{{{HALO}, rcut = 1.2}}", 28.7801167, (0.361, 1.168, 2.342), (1.88, 4.00, 6.97), (2.20, 4.45, 7.11)),
    (f"cored{{{CORED}, rcut = 1.2}}", 25.8090607, (0.544, 1.275, 2.407), (1.76, 3.72, 6.39), (2.01, 4.05, 6.46)),
    (f"einasto{{{HALO}, n = 6}}", 47.9531611, (0.117, 0.799, 4.522), (1.97, 4.99, 9.62), (3.14, 6.59, 10.88))])
def test_the_halos_have_their_quantiles(halo, mass, radius, dark_speed, light_speed, tmp_path):
    light, dark = draw(tmp_path, f"recipe.comp2 = Dwarf.{halo}")
    assert dark["mass"].sum() == approx(mass, rel=1e-8)
    check_quantiles(radii(dark), radius, 5e-4)
    check_quantiles(speeds(dark), dark_speed, 5e-3)
    check_quantiles(speeds(light), light_speed, 5e-3)


def test_the_king_model_has_its_quantiles(tmp_path):
    light, dark = draw(tmp_path, "king(5)")
    assert light["mass"].sum() == approx(12) and len(dark) == 0
    check_quantiles(radii(light), (0.0143, 0.0373, 0.0865), 5e-5)
    check_quantiles(speeds(light), (4.97, 10.21, 16.59), 5e-3)


@pytest.mark.parametrize("depth", [1, 6, 12])
def test_the_king_model_agrees_with_galpy(depth, tmp_path):
    ours, _ = draw(tmp_path, f"recipe.nbody = 50000 king({depth})")
    run_with_packages(KINGDF, depth, cwd=tmp_path)
    for mine, (places, below) in zip((radii(ours), speeds(ours)), np.load(tmp_path / "galpy.npy")):
        miss = np.abs(np.searchsorted(np.sort(mine), places) / len(mine) - below).max()
        assert miss < 1.95 / np.sqrt(len(mine))  # Kolmogorov's test, at a level of 0.001


def test_a_king_model_may_be_the_dark_component_and_the_other_is_left_out(tmp_path):
    light, _ = draw(tmp_path, "recipe.nbody = 100 king(4)")
    _, dark = draw(tmp_path, f"""recipe.nbody = 100 king(4)
        recipe.comp2, recipe.comp1, recipe.nbody_baryon = recipe.comp1, Dwarf.nfw{{{HALO}}}, 0""")
    assert len(dark) == 100 and (vectors(light, "v_") == vectors(dark, "v_")).all()


def test_sampling_bounds_cut_the_mass_and_keep_the_speeds(tmp_path):
    halo = f"recipe.comp2 = Dwarf.general_hernquist{{{HALO}}} "
    whole = draw(tmp_path, halo)
    cut = draw(tmp_path, halo + "recipe.samplingBounds = {0.2, 0.8}")
    for before, after, bound, mass in zip(whole, cut, (0.2, 0.8), (12 / 2**1.5, 48 / 4)):
        assert after["mass"].sum() == approx(mass) and radii(after).max() == approx(bound, rel=0.02)
        check_same_distribution(speeds(before)[radii(before) < bound], speeds(after))


@pytest.mark.parametrize("change", [
    "king(1e-6)", "king(100)", "king(5) recipe.samplingBounds = {1e-7, 0}", "king(5) recipe.samplingBounds = {9, 0}",
    *(f"recipe.comp2 = Dwarf.einasto{{{HALO}, n = {n}}}" for n in (0.01, 0.3, 1, 100)),
    *(f"recipe.comp2 = Dwarf.nfw{{{HALO}, rcut = {rcut}}}" for rcut in (1e-3, 1e4)),
    f"recipe.comp2, recipe.samplingBounds = Dwarf.cored{{{CORED}, rcut = 0.7}}, {{1e-3, 1e6}}"])
def test_the_ends_of_each_range_give_the_same_finite_bodies_everywhere(change, tmp_path):
    _, bodies = play_everywhere(tmp_path, RECIPE + "recipe.nbody = 200 " + change)
    assert np.isfinite(vectors(bodies)).all() and (speeds(bodies) > 0).all() and (bodies["mass"] > 0).all()


@pytest.mark.parametrize("change, words", [
    ("king(5) recipe.nbody_baryon = nil", "stands alone"), ("king(5) recipe.nbody_baryon = 0", "stands alone"),
    ("king(0)", "W0 must be"), ("king(101)", "W0 must be from"), (f"Dwarf.nfw{{{HALO}, rcut = -1}}", "rcut must be"),
    (f"Dwarf.cored{{{CORED}, rcut = 0.5}}", "at least r1"), (f"Dwarf.plummer{{{HALO}, rcut = 1}}", "unknown key"),
    (f"Dwarf.einasto{{{HALO}, n = 0}}", "n must be"),
    (f"recipe.comp2 = Dwarf.einasto{{{HALO}, n = 200}}", "n must be from"),
    ("Dwarf.plummer{mass = -1, scaleLength = 1}", "mass must be"), ("recipe.samplingBounds = {1}", "must hold 2"),
    ("recipe.samplingBounds = {-1, 0}", "samplingBounds must be"),
    ("settings.samplingBounds = {1, 2, 3}", "must hold 2")])
def test_what_is_out_of_range_is_refused(change, words, tmp_path):
    assert words in refusal(tmp_path, RECIPE + change)


def test_constructors_check_nothing_before_1_96(tmp_path):
    play(tmp_path, "nbodyMinVersion = '1.95' Dwarf.plummer{mass = -1, scaleLength = 0}", "-v")


@pytest.mark.parametrize("version, text, dark, warns", [
    ("1.95", "1 -1 0", [0, 1, 0], False), ("1.96", "1 -1 0", [1, 1, 0], False), ("1.96", "1 -1 2", [1, 1, 1], True)])
def test_a_body_files_first_column_follows_the_rules(version, text, dark, warns, tmp_path):
    (tmp_path / "in.txt").write_text("".join(f"{kind} {i} {i} 0 0 0 0 0 1\n" for i, kind in enumerate(text.split())))
    done = play(tmp_path, f"nbodyMinVersion = '{version}' bodies = generatemanualbodies{{body_file = 'in.txt'}}",
                "-o", "out.ecsv")
    assert list(read_bodies(tmp_path / "out.ecsv")["ignore"]) == dark
    assert ("every body is dark" in done.stderr) == warns
