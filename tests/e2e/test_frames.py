"""ICRS, astropy's Galactocentric frame and streams' frames, against astropy itself."""
import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import Galactocentric, SkyCoord, galactocentric_frame_defaults
from astropy.table import QTable

from scripts import play, refusal, shown

SKY = ["ra", "dec", "distance", "pm_ra_cosdec", "pm_dec", "radial_velocity"]
UNITS = [u.deg, u.deg, u.kpc, u.mas / u.yr, u.mas / u.yr, u.km / u.s]
STARS = np.array([[229.022, -0.112, 20.9, -2.736, -2.646, -58.6], [0.001, 89.9, 3, 10, -20, 300],
                  [359.9, -75, 150, 0.1, 0.05, 0], [100, 5, 0.2, -300, 41, -12], [266.4, -28.9, 8, 1, 1, 1]])
SEEN = SkyCoord(**{name: column * unit for name, column, unit in zip(SKY, STARS.T, UNITS)})
# They hardly move in so short a run.
PLACED = """
settings.timeEvolve, settings.timestep = 1e-13, 1e-13
function makeBodies(ctx)
   local bodies = {}
   for i, star in ipairs{%s} do
      local position, velocity = fromICRS(ctx, star)
      show(position, velocity)
      bodies[i] = Body.create{mass = 1e-9, position = position, velocity = velocity}
   end
   return bodies
end
""" % ", ".join("{%s}" % ", ".join(map(str, star)) for star in STARS)
ASTROPY = 'settings.galactocentric = "astropy"\n'
# Koposov's frame for GD-1, as papers give it.
GD1 = np.array([[-0.4776303088, -0.1738432154, 0.8611897727], [0.510844589, -0.8524449229, 0.111245042],
                [0.7147776536, 0.4930681392, 0.4959603976]])


def galactocentric(**changes):
    with galactocentric_frame_defaults.set("v4.0"):
        return SEEN.transform_to(Galactocentric(**changes))


def assert_placed(done, expected):
    found = np.reshape(shown(done)[:STARS.size], (-1, 2, 3))
    for ours, theirs in (found[:, 0], expected.cartesian.xyz.to_value(u.kpc)), \
                        (found[:, 1], expected.velocity.d_xyz.to_value(u.kpc / u.Gyr)):
        assert np.all(np.linalg.norm(ours - theirs.T, axis=1) < 1e-9 * np.linalg.norm(theirs, axis=0))


def bodies_in(folder, frame, convention=ASTROPY):
    grid = "lambdaStart = -180, lambdaEnd = 180, lambdaBins = 4, betaStart = -90, betaEnd = 90, betaBins = 1"
    script = f"settings.SimpleOutput = false grid = HistogramParams.create{{{frame}, {grid}}}"
    play(folder, convention + script + PLACED, "-o", "out.ecsv")
    return QTable.read(folder / "out.ecsv")


def lua_rows(matrix):
    return ", ".join("{%s}" % ", ".join(map(str, row)) for row in matrix)


def test_from_icrs_gives_astropys_galactocentric_coordinates(tmp_path):
    assert_placed(play(tmp_path, ASTROPY + PLACED, "-v"), galactocentric())


def test_the_workunits_own_sun_outranks_astropys(tmp_path):
    own = "settings.sunGCDist, settings.sunVely = 8.275, 250 * kms"
    expected = galactocentric(galcen_distance=8.275 * u.kpc, galcen_v_sun=[12.9, 250, 7.78] * u.km / u.s)
    assert_placed(play(tmp_path, ASTROPY + own + PLACED, "-v"), expected)


def test_the_stock_convention_has_galactic_axes(tmp_path):
    found = np.reshape(shown(play(tmp_path, PLACED, "-v"))[:STARS.size], (-1, 2, 3))
    assert found[:, 0] == pytest.approx(SEEN.galactic.cartesian.xyz.to_value(u.kpc).T - [8, 0, 0], abs=1e-9)
    speeds = SEEN.galactic.velocity.d_xyz.to_value(u.kpc / u.Gyr).T
    assert found[:, 1] == pytest.approx(speeds + [10.3, 229.2, 6.9], abs=1e-8)


@pytest.mark.parametrize("convention", [ASTROPY, ""])
def test_bodies_come_out_as_skycoord_takes_them(convention, tmp_path):
    table = bodies_in(tmp_path, "phi = 0, theta = 0, psi = 0", convention)
    again = SkyCoord(**{name: table[name] for name in SKY})
    assert np.all(again.separation(SEEN) < 1e-7 * u.deg)
    for name in SKY[2:]:
        assert u.allclose(getattr(again, name), getattr(SEEN, name), rtol=1e-7, atol=1e-7 * table[name].unit)
    assert u.allclose(table["l"], SEEN.galactic.l, atol=1e-7 * u.deg)
    assert u.allclose(table["b"], SEEN.galactic.b, atol=1e-7 * u.deg)
    assert u.allclose(table["pmdec"], SEEN.pm_dec, atol=1e-6 * u.mas / u.yr, rtol=0) == bool(convention)


@pytest.mark.parametrize("convention", [ASTROPY, ""])
@pytest.mark.parametrize("matrix", [GD1, GD1 * [[1], [-1], [1]]], ids=["right-handed", "left-handed"])
def test_a_matrix_gives_the_papers_angles(matrix, convention, tmp_path):
    table = bodies_in(tmp_path, f"frame = Frame.fromMatrix{{{lua_rows(matrix)}}}", convention)
    x, y, z = matrix @ (SEEN.cartesian.xyz / SEEN.distance).value
    assert table["Lambda"].value == pytest.approx(np.degrees(np.arctan2(y, x)), abs=1e-6)
    assert table["Beta"].value == pytest.approx(np.degrees(np.arcsin(z)), abs=1e-6)


@pytest.mark.parametrize("dec", [-14, 40])
def test_a_pole_has_its_origin_at_ra0(dec, tmp_path):
    frame = f"Frame.fromPole{{ra = 72, dec = {dec}, ra0 = 191.1}}"
    origin = SkyCoord(*shown(play(tmp_path, f"show({frame}.x)", "-v"))[:3], representation_type="cartesian")
    assert origin.spherical.lon.deg == pytest.approx(191.1, abs=1e-9)
    table = bodies_in(tmp_path, f"frame = {frame}")
    pole = SkyCoord(72 * u.deg, dec * u.deg)
    assert table["Beta"].value == pytest.approx(90 - pole.separation(SEEN).deg, abs=1e-7)
    turn = (pole.position_angle(origin) - pole.position_angle(SEEN)).wrap_at(180 * u.deg)
    assert table["Lambda"].value == pytest.approx(turn.deg, abs=1e-7)


def test_the_units(tmp_path):
    expected = [(u.km / u.s).to(u.kpc / u.Gyr), 1 / 222288.47, 1e-3, 1e-3]
    assert shown(play(tmp_path, "show(kms, Msun, pc, Myr)", "-v"))[:4] == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("script, message", [
    ("fromICRS(makeContext(), {ra = 1, dec = 2, distance = 3})", "'pmra' is missing"),
    ("fromICRS(makeContext(), {1, 91, 3, 0, 0, 0})", "dec must be from -90 to 90"),
    ("fromICRS{1, 2, 3, 0, 0, 0}", "takes the context and a table"),
    ("settings.galactocentric = 'astopy'", "did you mean 'astropy'"),
    ("Frame.fromPole{ra = 1, dec = 0, ra0 = 3}", "use Frame.fromMatrix"),
    ("Frame.fromMatrix{1, 0, 0, 0, 1, 0, 0, 0.1, 1}", "this is no rotation"),
    ("HistogramParams.create{frame = Frame.fromPole{1, 2, 3}, phi = 1, lambdaStart = 0, lambdaEnd = 1, lambdaBins = 1,"
     " betaStart = 0, betaEnd = 1, betaBins = 1}", "a frame or the angles"),
])
def test_mistakes_are_named(script, message, tmp_path):
    assert message in refusal(tmp_path, script)
