"""Python's scores and runs have the programs' bits, whatever form their inputs take."""
from package import BRIEF, ORPHAN, STRIPE, TINY, halostream, program_scores, quiet, reference, tiny_data

import gzip
import math
import pickle
import re
import warnings

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import Galactocentric
from astropy.table import MaskedColumn, QTable, Table

from programs import NBODY, SEPARATION, WORKUNITS, run

pytestmark = quiet

FROM_A_FILE = """
function makeContext() return NBodyCtx.create{ timeEvolve = 0.01, timestep = 0.005, eps2 = 0.01, theta = 1 } end
function makePotential() return nil end
function makeBodies() return predefinedModels.manual_bodies{ body_file = "start.ecsv" } end
"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return halostream.NBody(TINY, tiny_data(tmp_path_factory.mktemp("tiny")))


@pytest.fixture(scope="module")
def stripe():
    return halostream.Stripe(*STRIPE, modfit=True)


@pytest.fixture(scope="module")
def stars():
    return QTable(np.loadtxt(STRIPE[1], skiprows=1), names=["l", "b", "r"], units=["deg", "deg", "kpc"])


def assert_same_columns(table, path):
    written = QTable.read(path)
    if "mass" in written.colnames:
        written["mass"] = written["mass"].value * 222288.47 * u.solMass
    for name in written.colnames:
        assert getattr(table[name], "unit", None) == getattr(written[name], "unit", None)
        assert table[name].dtype == written[name].dtype and np.array_equal(table[name], written[name])


def test_scores_are_the_references(stripe):
    score = halostream.NBody(*ORPHAN).score(BRIEF, seed=1)
    tags = {f"search_likelihood_{name}": value for name, value in score.components.items()}
    assert {"search_likelihood": score.total, **tags} == reference("orphan-brief")
    assert {"search_likelihood": stripe.score().total, **stripe.score().components} == reference("stripe")


def test_a_run_is_the_programs(tmp_path):
    wanted = program_scores(NBODY, "-f", ORPHAN[0], "-h", ORPHAN[1], "--seed=7", "--gravity=fast", "--quiet-start",
                            "-o", "bodies.ecsv", "-z", "model.ecsv", *BRIEF, cwd=tmp_path)
    result = halostream.NBody(*ORPHAN, parameters=BRIEF, gravity="fast", quiet_start=True).run(seed=7)
    assert result.score.total == wanted["search_likelihood"]
    assert_same_columns(result.bodies, tmp_path / "bodies.ecsv")
    assert_same_columns(result.histogram, tmp_path / "model.ecsv")
    assert result.histogram.meta.items() <= Table.read(tmp_path / "model.ecsv").meta.items()


def test_skycoord_is_where_astropy_puts_the_bodies():
    result = halostream.NBody(WORKUNITS / "showcase/showcase.lua", set={"bodies": 100, "age": 20 * u.Myr}).run()
    seen = result.skycoord().transform_to(Galactocentric())
    assert result.score is None
    assert u.allclose(seen.z, result.bodies["z"], atol=0.1 * u.pc)
    assert u.allclose(seen.v_y, result.bodies["v_y"], atol=0.01 * u.km / u.s)


def test_every_form_of_a_point_is_the_same(tiny, tmp_path):
    wanted = program_scores(NBODY, "-f", TINY, "-h", tiny_data(tmp_path), "--seed=4", "--set", "starRadius=250",
                            cwd=tmp_path)["search_likelihood"]
    table = QTable({"starRadius": [0.25] * u.kpc})
    for point in [2e6, 250], np.array([2e6, 250, 0.3]), {"starRadius": 250}, [2e6 * u.solMass, 0.25 * u.kpc], table[0]:
        assert tiny.score(point, seed=4).total == wanted
    for points, names in (table, None), (Table(table), None), ([[250]], ["starRadius"]), ([{"starRadius": 250}], None):
        assert tiny.score_many(points, names=names, seed=4 + 2**32).tolist() == [wanted]
    assert tiny.score(seed=4).total != wanted
    assert tiny.parameters["starMass"] == halostream.Parameter("starMass", "solMass", 2e6, 1e6, 4e6, True)


def test_many_points_have_their_own_seeds_and_may_fail(tiny):
    with pytest.warns(halostream.HalostreamWarning, match="left without a score"):
        scores = tiny.score_many([[2e6, -1], [2e6, 300], [2e6, 300]], seed=[1, 2, 3])
    assert math.isnan(scores[0]) and scores[1:].tolist() == [tiny.score(seed=seed).total for seed in (2, 3)]
    assert tiny.score_many([]).shape == (0,)


def test_points_that_are_all_refused_have_no_score(tiny):
    with pytest.warns(halostream.HalostreamWarning, match="refuses each row"):
        assert np.isnan(tiny.score_many([[2e6, -1], [2e6, -2]])).tolist() == [True, True]
    rows = [[2e6, 300 if row == 1 else -1] for row in range(2001)]  # the programs would try every other row
    assert np.flatnonzero(np.isfinite(tiny.score_many(rows))).tolist() == [1]


def test_a_single_score_keeps_the_programs_marks(tiny, stripe, tmp_path):
    assert stripe.score({"epsilon_1": 1000}).total == -999 and stripe.log_likelihood({"epsilon_1": 1000}) == -math.inf
    for old, new in ("lambdaBins = 8", "lambdaBins = 9"), ("theta = 90", "theta = 0"):
        (tmp_path / "other.lua").write_text(TINY.read_text().replace(old, new))
        model = halostream.NBody(tmp_path / "other.lua", tiny.run().histogram)
        assert model.score().total == -9999999.9 and math.isnan(model.score_many([[2e6]])[0])


def test_the_remedy_for_undeclared_parameters_can_be_pasted():
    with pytest.raises(halostream.InputError) as caught:
        halostream.NBody(*ORPHAN).score({"p5": 10})
    model = eval(f"halostream.NBody(*ORPHAN, {str(caught.value).splitlines()[-1]})")
    assert model.score({"p1": 0.01, "p5": 10}) == model.score([0.01, 1, 0.2, 0.2, 10])


def test_the_log_likelihood_is_natural_and_of_all_the_stars(stripe):
    whole = [parameter.value for parameter in stripe.parameters.values()]
    wanted = stripe.log_likelihood(whole)
    assert wanted == pytest.approx(reference("stripe")["search_likelihood"] * 5000 * math.log(10), rel=1e-15)
    assert stripe.log_likelihood([whole, [7, *whole[1:]]]).tolist() == [wanted, -math.inf]
    assert stripe.log_likelihood([0.57], names=["q"]) == stripe.log_likelihood({"q": 0.57}) == wanted
    assert stripe.log_likelihood(np.empty((0, 1)), names=["q"]).shape == (0,)


@pytest.mark.parametrize("form", [
    lambda stars: stars, Table, dict, lambda stars: stars.to_pandas(), lambda stars: stars.as_array(),
    lambda stars: stars.to_pandas().to_numpy(), lambda stars: stars["r", "b", "l"],
    lambda stars: pd.DataFrame(stars.to_pandas().to_numpy())])
def test_stars_may_be_tables_or_arrays(form, stars):
    assert halostream.Stripe(STRIPE[0], form(stars), modfit=True).score().total == \
        reference("stripe")["search_likelihood"]


@pytest.mark.parametrize("name, options", [
    ("s.fits", {}), ("s.fits.gz", {}), ("s.xml", {"format": "votable"}), ("s.tbl", {"format": "ipac"}), ("s.ecsv", {}),
    ("s.hdf5", {"path": "stars", "serialize_meta": True})])
def test_stars_may_be_in_any_of_astropys_formats(name, options, stars, tmp_path):
    few = stars[:200]
    table = Table({"glon": few["l"], "glat": few["b"], "far": few["r"].to("pc"), "name": ["a b"] * len(few)})
    table.write(tmp_path / name, **options)
    score = halostream.Stripe(STRIPE[0], tmp_path / name, columns={"r": "far"}).score()
    assert score.total == pytest.approx(halostream.Stripe(STRIPE[0], few).score().total, rel=1e-14)


@pytest.mark.parametrize("name, form", [("c.mrt", "mrt"), ("t2.txt", "mrt"), ("c.html", "html"), ("c.tex", "latex")])
def test_a_catalogue_may_be_a_journals_table(name, form, tiny, tmp_path):
    bodies = tiny.run(seed=9).bodies
    table = Table({name: np.round(bodies[name].value, 4) for name in ("ra", "dec")})
    table.write(tmp_path / name, format=f"ascii.{form}")
    assert halostream.NBody(TINY, tmp_path / name, stream_mass=2e6).score() == \
        halostream.NBody(TINY, table, stream_mass=2e6).score()


def test_a_catalogue_in_another_frame_is_refused(tiny, tmp_path):
    stars = tiny.run(seed=9).skycoord()
    other = stars.fk4.to_table()["ra", "dec"]
    other.meta = {"frame": other.meta["frame"]}
    for name in "fk4.ecsv", "fk4.fits":
        other.write(tmp_path / name)
    for data in stars.fk4.to_table(), tmp_path / "fk4.ecsv", tmp_path / "fk4.fits":
        with pytest.raises(halostream.InputError, match='found the frame "fk4", expected ICRS'):
            halostream.NBody(TINY, data, stream_mass=2e6)
    assert halostream.NBody(TINY, stars.icrs.to_table(), stream_mass=2e6).score(seed=9).total > -1


def test_a_catalogue_is_binned_as_the_program_bins_it(tiny, tmp_path):
    bodies = tiny.run(seed=9).bodies
    catalogue = Table({"RAJ2000": bodies["ra"].astype(np.float32), "DEJ2000": bodies["dec"],
                       "spectrum": np.ones((len(bodies), 3)), "dist": bodies["distance"].to("pc"),
                       "rv": MaskedColumn(bodies["radial_velocity"], mask=np.arange(len(bodies)) % 3 == 0)})
    catalogue.write(tmp_path / "members.fits")
    run(NBODY, "-f", TINY, "--bin-stars", "members.fits", "--stream-mass=2e6", "-z", "data.ecsv", cwd=tmp_path)
    wanted = program_scores(NBODY, "-f", TINY, "-h", "data.ecsv", "--seed=1", cwd=tmp_path)["search_likelihood"]
    for data in catalogue, QTable(catalogue), tmp_path / "members.fits":
        assert halostream.NBody(TINY, data, stream_mass=2e6 * u.solMass).score().total == wanted


def test_a_runs_tables_read_back_as_the_programs_files_do(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "again.lua").write_text(FROM_A_FILE)
    run(NBODY, "-f", TINY, "--seed=9", "-o", "start.ecsv", "-z", "model.ecsv", cwd=tmp_path)
    result = tiny.run(seed=9)
    for table, file in (result.histogram, "model.ecsv"), (result.bodies, "start.ecsv"):
        assert halostream.NBody(TINY, table).score() == halostream.NBody(TINY, file).score()
    few, whole = halostream.NBody(TINY, result.bodies["ra", "dec", "mass"]), halostream.NBody(TINY, "start.ecsv")
    assert few.score() == whole.score()
    run(NBODY, "-f", "again.lua", "-o", "end.ecsv", cwd=tmp_path)
    (tmp_path / "start.ecsv").unlink()
    again = halostream.NBody("again.lua", body_files={"start.ecsv": result.bodies})
    assert_same_columns(again.run().bodies, "end.ecsv")


def test_masses_are_solar_and_come_back_with_every_bit(tmp_path):
    (tmp_path / "again.lua").write_text(FROM_A_FILE)

    def run_from(bodies):
        return halostream.NBody(tmp_path / "again.lua", body_files={"start.ecsv": bodies}).run().bodies

    masses = np.tile([mass for mass in np.linspace(1.2, 1.9, 99) if mass * 222288.47 / 222288.47 != mass][:3], 5)
    places = np.random.default_rng(1).normal(size=(6, len(masses)))
    first = run_from(Table([*places, masses], names="x y z vx vy vz mass".split()))
    assert first["mass"].unit == u.solMass and np.array_equal(first["mass"].value, masses * 222288.47)
    exact = Table(first, meta={"simple_output": 0})
    exact["mass"] = masses
    wanted = run_from(exact)
    for name in "saved.fits", "saved.ecsv":
        first.write(tmp_path / name)
    for bodies in first, tmp_path / "saved.fits", tmp_path / "saved.ecsv":
        found = run_from(bodies)
        assert found.meta == wanted.meta and np.array_equal(found.as_array(), wanted.as_array())
    first["mass"] *= 2
    assert u.allclose(run_from(first)["mass"], first["mass"], rtol=1e-15)


def test_a_body_file_that_is_not_read_gets_a_warning(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "again.lua").write_text(FROM_A_FILE)
    bodies = tiny.run().bodies
    bodies.write("start.ecsv")
    with pytest.warns(halostream.HalostreamWarning, match="'strat.ecsv' was given.* asked for 'start.ecsv'"):
        halostream.NBody("again.lua", body_files={"strat.ecsv": bodies})
    with pytest.warns(halostream.HalostreamWarning, match="'start.ecsv' was given.* asked for none"):
        halostream.NBody(TINY, body_files={"start.ecsv": bodies}).run()
    with warnings.catch_warnings():
        warnings.simplefilter("error", halostream.HalostreamWarning)
        halostream.NBody("again.lua", body_files={"start.ecsv": bodies})


def test_a_pickle_needs_none_of_the_files(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "again.lua.gz").write_bytes(gzip.compress(FROM_A_FILE.encode()))
    tiny.run().bodies.write("start.ecsv")
    model = halostream.NBody("again.lua.gz")
    pickled = pickle.dumps(model)
    for path in tmp_path.iterdir():
        path.unlink()
    assert np.array_equal(pickle.loads(pickled).run().bodies["x"], model.run().bodies["x"])
    assert pickle.loads(pickle.dumps(tiny.run())).score == tiny.score()


@pytest.mark.parametrize("call, kind, part", [
    (lambda tiny, _: tiny.score({"mass": 1}), halostream.InputError, "starMass, starRadius, age"),
    (lambda tiny, _: tiny.score([1, 2, 3, 4]), halostream.InputError, "declares 3"),
    (lambda tiny, _: tiny.score([math.nan]), halostream.InputError, "finite number for starMass"),
    (lambda tiny, _: tiny.score([None]), halostream.InputError, "number for starMass"),
    (lambda tiny, _: tiny.score([1 * u.kpc]), halostream.InputError, "it is in solMass"),
    (lambda tiny, _: tiny.score([[2e6]]), halostream.InputError, "expected one number"),
    (lambda tiny, _: tiny.score("2e6"), halostream.InputError, "expected a list"),
    (lambda tiny, _: tiny.score(seed=1.5), halostream.InputError, "whole number"),
    (lambda tiny, _: tiny.score({"age": -1}), halostream.PointError, "timeEvolve"),
    (lambda tiny, _: tiny.score_many([2e6, 3e6]), halostream.InputError, "found one point"),
    (lambda tiny, _: tiny.score_many([[2e6]], seed=[1, 2]), halostream.InputError, "2 seeds for 1 points"),
    (lambda tiny, _: tiny.score_many([mass] for mass in (2e6, 3e6)), halostream.InputError, "iterator"),
    (lambda tiny, _: tiny.score_many(QTable({"age": MaskedColumn([1.0], mask=[True], unit="Gyr")})),
     halostream.InputError, "finite number for age"),
    (lambda tiny, _: tiny.score_many(Table({"age": MaskedColumn([1.0], mask=[True], unit="Gyr")})),
     halostream.InputError, "finite number for age"),
    (lambda _, stripe: stripe.score([0.99, 0.5]), halostream.InputError, "expected all 20"),
    (lambda _, stripe: stripe.log_likelihood([[1, 2]], names=["q"]), halostream.InputError, "one number for each"),
    (lambda *_: halostream.NBody(TINY).score(), halostream.InputError, "needs data"),
    (lambda *_: halostream.NBody(*ORPHAN).score({"age": 4}), halostream.InputError, "parameters=["),
    (lambda *_: halostream.NBody(*ORPHAN).score([4 * u.Gyr]), halostream.InputError, "declares no unit"),
    (lambda *_: halostream.NBody(TINY, gravity="slow"), halostream.InputError, "reference"),
    (lambda *_: halostream.NBody(TINY, gravty="fast"), halostream.InputError, "gravity stepping"),
    (lambda *_: halostream.NBody(TINY, set={"mass": 1}), halostream.InputError, "starMass"),
    (lambda *_: halostream.NBody(TINY, "absent.hist"), FileNotFoundError, "absent.hist"),
    (lambda *_: halostream.NBody(TINY, 7), halostream.InputError, "expected a path, a table or an array"),
    (lambda *_: halostream.NBody(ORPHAN[1]).run(), halostream.Error, "orphan.hist:"),
    (lambda *_: halostream.Stripe(STRIPE[0], {"l": [1.0], "b": [2.0]}), halostream.InputError, "stars"),
    (lambda *_: halostream.Stripe(STRIPE[0], np.ones((3, 99))), halostream.InputError, "transpose"),
    (lambda *_: halostream.Stripe(STRIPE[0], np.ones((9, 3)) * u.pc), halostream.InputError, "units"),
    (lambda *_: halostream.Stripe(STRIPE[0], [[1, 2, math.nan]]), halostream.InputError, "finite"),
])
def test_a_mistake_gets_a_message(call, kind, part, tiny, stripe):
    with pytest.raises(kind, match=re.escape(part)):
        call(tiny, stripe)


def test_a_damaged_table_gets_a_message(stars, tmp_path):
    stars.write(tmp_path / "whole.xml", format="votable")
    (tmp_path / "cut.xml").write_bytes((tmp_path / "whole.xml").read_bytes()[:2000])
    with pytest.raises(halostream.InputError, match="cut.xml: astropy cannot read it"):
        halostream.Stripe(STRIPE[0], tmp_path / "cut.xml")


def test_a_warning_is_the_programs_and_names_the_users_line(stars, tmp_path):
    strays = np.vstack([stars.to_pandas().to_numpy()[:50], [10, -60, 5]])
    np.savetxt(tmp_path / "stars", strays)
    with pytest.warns(halostream.HalostreamWarning) as caught:
        halostream.Stripe(STRIPE[0], strays)
    assert [warning.filename for warning in caught] == [__file__]
    assert f"warning: {caught[0].message}\n" in run(SEPARATION, "-a", STRIPE[0], "-s", "stars", cwd=tmp_path).stderr


def test_results_show_in_a_notebook_and_plot(tiny, stripe):
    result = tiny.run()
    assert "<td>starRadius</td><td>300</td><td>pc</td>" in tiny._repr_html_()
    assert f"{result.score.total:.8g}" in result._repr_html_() and "radial_velocity" in result._repr_html_()
    assert "stream_integral" in stripe.score()._repr_html_()
    sky, _, counts = result.plot().axes
    assert sky.get_xlabel() == "ra [deg]" and np.array_equal(sky.lines[0].get_ydata(), result.bodies["dec"].value)
    assert np.array_equal(counts.lines[0].get_ydata(), result.histogram["fraction"])
