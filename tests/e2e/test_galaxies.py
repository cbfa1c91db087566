"""Sums of potentials and the named Milky Ways, against galpy and gala; and potentials in Lua that change with time."""
import json

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import QTable

from programs import PUBLIC_DATA, needs_public_data, run_with_packages
from scripts import play, play_everywhere, read_bodies, refusal, shown, vectors

# MilkyWayPotential2022's acceleration in kpc/Gyr^2, by gala 1.9.1.
GALA = {(8.122, 0, 0.0208): (-6776.566003, 0, -154.4586566),
        (0.05, 0.02, -0.03): (-409293.3174, -163717.3269, 248897.4269),
        (1, -2, 0.4): (-6666.817171, 13333.63434, -12062.53638),
        (-4, 3, -0.1): (8423.488074, -6317.616055, 2128.028185),
        (0, 0, 2): (0, 0, -18572.95659),
        (15, 10, 20): (-889.3361266, -592.8907511, -1208.971274),
        (-60, 40, -90): (131.7673281, -87.84488537, 197.8240178),
        (30, 0, 0.3): (-1453.602553, 0, -23.31440969)}
PLACES = [place for place in GALA if place[:2] != (0, 0)]
GALPY = """
import json, math, sys
from galpy.potential import MWPotential2014, evaluateRforces, evaluatezforces
unit = (220 * 1.022712165045695) ** 2 / 8
def pull(x, y, z):
    R = math.hypot(x, y)
    outward = unit * evaluateRforces(MWPotential2014, R / 8, z / 8)
    return outward * x / R, outward * y / R, unit * evaluatezforces(MWPotential2014, R / 8, z / 8)
print(json.dumps([pull(*place) for place in json.loads(sys.argv[1])]))
"""
PARTS = """
bulge = Spherical.hernquist{mass = 1.5e5, scale = 0.7}
disk = Disk.miyamotoNagai{mass = 4.4e5, scaleLength = 6.5, scaleHeight = 0.26}
halo = Halo.logarithmic{vhalo = 74.6, scaleLength = 12, flattenZ = 1}
bodies = predefinedModels.plummer{nbody = 40, mass = 1, scaleRadius = 2, prng = DSFMT.create(1), position = V(5, 1, 2),
                                  velocity = V(0, 150, 20)}
settings.timeEvolve = 0.01
"""
PALOMAR_5 = """
settings = {galactocentric = "astropy", timeEvolve = 3, timestep = 0.5 * Myr, eps2 = (4 * pc)^2, theta = 1}
galaxy = Potential.named("MWPotential2014")
function makeBodies(ctx)
   local today, moving = fromICRS(ctx, {ra = 229.022, dec = -0.112, distance = 20.6, pmra = -2.736, pmdec = -2.646,
                                        rv = -58.6})
   local position, velocity = reverseOrbit(galaxy, today, moving, 3, 0.05 * Myr)
   return predefinedModels.mixeddwarf{
      nbody = 600, nbody_baryon = 600, comp1 = Dwarf.king{mass = 2e4 * Msun, scaleLength = 100 * pc, W0 = 2},
      comp2 = Dwarf.plummer{mass = 0, scaleLength = 1}, position = position, velocity = velocity,
      prng = DSFMT.create(argSeed), quiet = true}
end
"""


def pulls(folder, potential, places):
    calls = "".join(f"show(given:acceleration(V{place}))\n" for place in places)
    return np.reshape(shown(play(folder, f"{PARTS} given = {potential}\n{calls}", "-v"))[:3 * len(places)], (-1, 3))


def worst(found, expected):
    return max(np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1))


def test_galas_milky_way(tmp_path):
    assert worst(pulls(tmp_path, "Potential.named('MilkyWayPotential2022')", GALA), np.array([*GALA.values()])) < 1e-4


def test_galpys_milky_way(tmp_path):
    expected = json.loads(run_with_packages(GALPY, json.dumps(PLACES), cwd=tmp_path).stdout.splitlines()[-1])
    assert worst(pulls(tmp_path, "Potential.named('MWPotential2014')", PLACES), np.array(expected)) < 1e-6


def test_a_sum_of_the_stock_parts_is_the_stock_potential(tmp_path):
    outcomes = []
    for galaxy in "Potential.create{spherical = bulge, disk = disk, halo = halo}", "Potential.sum{bulge, disk, halo}":
        play(tmp_path, f"{PARTS} galaxy = {galaxy}", "-o", "out.ecsv")
        outcomes.append(read_bodies(tmp_path / "out.ecsv").tobytes())
    assert outcomes[0] == outcomes[1]


def test_a_negative_disk_cancels_a_positive_one(tmp_path):
    hole = "Disk.miyamotoNagai{mass = -4.4e5, scaleLength = 6.5, scaleHeight = 0.26}"
    both = pulls(tmp_path, f"Potential.sum{{Potential.sum{{disk, halo}}, {hole}}}", PLACES)
    assert worst(both, pulls(tmp_path, "Potential.sum{halo}", PLACES)) < 1e-12


def test_the_new_parts_have_the_same_bits_everywhere(tmp_path):
    play_everywhere(tmp_path, PARTS + """galaxy = Potential.sum{
        Potential.named("MWPotential2014"), Potential.named("MilkyWayPotential2022"),
        Halo.nfwFlattened{mass = 1e6, scaleLength = 15, flattenZ = 0.8}}""")


@pytest.mark.parametrize("script, message", [
    ("Potential.sum{}", "at least one part"),
    ("Potential.sum{halo = halo}", "no names"),
    ("Potential.sum{halo, 3}", "item 2 must be a Spherical, Disk, Halo or Potential"),
    ("local many = {} for i = 1, 17 do many[i] = halo end Potential.sum(many)", "item 17"),
    ("Potential.named('MWPotential2015')", "MWPotential2014"),
    ("disk.mass = -1 galaxy = Potential.create{spherical = bulge, disk = disk, halo = halo}", "except in Potential"),
    ("Spherical.powerLawCutoff{mass = 1, scale = 1, alpha = 3}", "alpha must be"),
])
def test_mistakes_are_named(script, message, tmp_path):
    assert message in refusal(tmp_path, PARTS + script)


@pytest.mark.parametrize("stepping", ["fixed", "adaptive"])
def test_a_run_retraces_an_orbit_in_a_potential_that_changes(stepping, tmp_path):
    script = """
    settings.timeEvolve, settings.timestep, settings.eps2 = 1, 1e-3, 1
    function galaxy(x, y, z, t) return -x + 30 * t, -y + 20 * t * t, -z end
    function makeBodies()
       local position, velocity = reverseOrbit(galaxy, V(1, 2, 3), V(4, 5, 6), 1, 1e-5)
       show(position)
       return {Body.create{mass = 1e-9, position = position, velocity = velocity}}
    end"""
    done = play(tmp_path, script, "-o", "out.ecsv", "--stepping", stepping)
    # x'' = -x + 30 t has x = 30 t + cos t - 26 sin t.
    assert shown(done)[0] == pytest.approx(-30 + np.cos(1) + 26 * np.sin(1), abs=1e-3)
    assert vectors(read_bodies(tmp_path / "out.ecsv"))[0] == pytest.approx([1, 2, 3], abs=1e-2)


@needs_public_data
def test_palomar_5_follows_its_track(tmp_path):
    play(tmp_path, PALOMAR_5, "-o", "out.ecsv")
    bodies = QTable.read(tmp_path / "out.ecsv")
    rows = (PUBLIC_DATA / "streams" / "track.st.Pal5.pricewhelan2019.ecsv").read_text().splitlines()
    ra, dec = np.loadtxt([row for row in rows if row[0].isdigit()], delimiter=",", usecols=(0, 1)).T
    track, stars = SkyCoord(ra * u.deg, dec * u.deg), SkyCoord(bodies["ra"], bodies["dec"])
    nearest = np.argmax(stars.cartesian.xyz.T @ track.cartesian.xyz, axis=1)
    distance = stars.separation(track[nearest])
    side = np.sign(stars.dec.deg - dec[nearest])
    parts = np.array_split(np.arange(1, len(ra) - 1), 8)
    offsets = [np.median((side * distance.deg)[here]) for part in parts if (here := np.isin(nearest, part)).sum() >= 10]
    assert len(offsets) >= 6 and max(np.abs(offsets)) < 0.5, offsets
