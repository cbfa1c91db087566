"""Quiet starts: mirrored bodies from every spherical generator, and less scatter between seeds."""
import numpy as np
import pytest
from pytest import approx

from programs import NBODY, ROOT, run
from scripts import play, read_bodies, refusal, vectors

CENTRE, DRIFT = np.array([10, -20, 30]), np.array([100, 0, -50])
STARS = "comp1 = Dwarf.plummer{mass = 3, scaleLength = 0.2}"
GENERATORS = {
    "plummer": "plummer{%s, mass = 12, scaleRadius = 0.2}",
    "hernq": "hernq{%s, mass = 12, radius = 5, a = 0.3}",
    "nfw": "nfw{%s, mass = 12, rho_0 = 5, scaleRadius = 0.5}",
    "isotropic": "isotropic{%s, mass1 = 3, mass2 = 9, scaleRadius1 = 0.2, scaleRadius2 = 0.8}",
    "mixeddwarf": f"mixeddwarf{{%s, {STARS}, comp2 = Dwarf.nfw{{mass = 9, scaleLength = 0.8}}}}",
    "king": "mixeddwarf{%s, nbody_baryon = count, comp1 = Dwarf.king{mass = 3, scaleLength = 0.2, W0 = 5}, "
            "comp2 = Dwarf.plummer{mass = 0, scaleLength = 1}}",
}


def draw(folder, generator, count, key, *flags):
    keys = f"nbody = count, prng = DSFMT.create(argSeed), position = V(10, -20, 30), velocity = V(100, 0, -50){key}"
    play(folder, f"count = {count}\nsettings.InitialOutput = true\nbodies = predefinedModels.{generator % keys}",
         "--snapshots", 2, "states.ecsv", *flags)
    return read_bodies(min((folder / "states.ecsv").iterdir()))


@pytest.mark.parametrize("count", [200, 207])
@pytest.mark.parametrize("name", GENERATORS)
def test_each_component_is_balanced_and_has_its_mass(name, count, tmp_path):
    quiet, ordinary = (draw(tmp_path, GENERATORS[name], count, key) for key in (", quiet = true", ""))
    assert len(quiet) == count and len(np.unique(vectors(quiet), axis=0)) == count
    for dark in set(ordinary["ignore"]):
        part = quiet[quiet["ignore"] == dark]
        assert part["mass"].sum() == approx(ordinary["mass"][ordinary["ignore"] == dark].sum(), rel=1e-14)
        assert vectors(part).mean(axis=0) == approx(CENTRE, abs=1e-11)
        assert vectors(part, "v_").mean(axis=0) == approx(DRIFT, abs=1e-11)
        assert np.abs(vectors(part)[:90:2] + vectors(part)[1:90:2] - 2 * CENTRE).max() < 1e-11


def test_the_flag_is_the_key(tmp_path):
    def bodies(*arguments):
        return draw(tmp_path, GENERATORS["mixeddwarf"], 50, *arguments).tobytes()
    assert bodies(", quiet = true") == bodies("", "--quiet-start") != bodies("") == bodies(", quiet = false")


def test_the_flag_needs_a_generator(tmp_path):
    assert "--quiet-start needs bodies from a generator" in refusal(tmp_path, "", "--quiet-start")


def test_the_remnant_scatters_far_less(tmp_path):
    def place(seed, *flags):
        run(NBODY, "--backend", "simd", "-n", 1, "-f", ROOT / "bench" / "orphan.lua", "--gravity", "fast", "--stepping",
            "adaptive", "--seed", seed, "-o", "end.ecsv", *flags, 2, 1, 0.2, 0.2, 12, 0.2, 2000, cwd=tmp_path)
        bodies = read_bodies(tmp_path / "end.ecsv")
        return np.median(vectors(bodies[bodies["ignore"] == 0]), axis=0)
    ordinary, quiet = (np.linalg.norm(np.std([place(seed, *flags) for seed in range(1, 7)], axis=0))
                       for flags in ([], ["--quiet-start"]))
    assert quiet < ordinary / 4
