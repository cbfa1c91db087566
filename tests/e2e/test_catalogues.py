"""--bin-stars and --mock-stars: from a catalogue to the data histogram, and from a run to a catalogue."""
import astropy.units as u
import numpy as np
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from dwarfs import CPU, warnings
from programs import NBODY, run, tags

CLOUD = """
settings = {galactocentric = %r, timeEvolve = 0.001, timestep = 0.001, eps2 = 1e-2, theta = 1, gravity = "fast",
            useVelDisp = true, useBetaComp = true, useVlos = true, useDist = true, usePropMot = true}
function makeContext() return NBodyCtx.create(settings) end
function makePotential() return nil end
function makeBodies(ctx)
   local position, velocity = fromICRS(ctx, {ra = 160, dec = 10, distance = 25, pmra = -1, pmdec = 1, rv = 150})
   return predefinedModels.plummer{nbody = 6000, mass = 60, scaleRadius = 1, prng = DSFMT.create(argSeed),
                                   position = position, velocity = velocity}
end
function makeHistogram()
   return HistogramParams.create{frame = Frame.fromPole{ra = 160, dec = -80, ra0 = 160}, lambdaStart = -6,
                                 lambdaEnd = 6, lambdaBins = 6, betaStart = -10, betaEnd = 10, betaBins = 1}
end
"""
MEASURES = ["beta_dispersion", "vlos_dispersion", "vlos", "beta_average", "distance", "pm_dec", "pm_ra"]


def nbody(folder, *arguments, status=0, workunit="cloud.lua"):
    return run(NBODY, *CPU, "-f", workunit, "--seed", 1, *arguments, cwd=folder, status=status)


def make_cloud(folder, convention):
    (folder / "cloud.lua").write_text(CLOUD % convention)
    nbody(folder, "--mock-stars", "all", "exact.ecsv", "--mock-errors", "none", "-z", "model.ecsv", "-o", "bodies.ecsv")
    return folder


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    folder = make_cloud(tmp_path_factory.mktemp("cloud"), "astropy")
    nbody(folder, "--mock-stars", 5000, "noisy.ecsv", "--mock-errors", "rv=6,pm=0.2")
    return folder


def binned(folder, catalogue, *flags):
    done = nbody(folder, "--bin-stars", catalogue, "-z", "data.ecsv", *flags)
    return Table.read(folder / "data.ecsv"), done


def noisy_stars(folder):
    """Without the metadata, which FITS cannot hold."""
    return Table(Table.read(folder / "noisy.ecsv"), meta={"origin": "a test"})


def assert_same(found, expected, names=None):
    for name in names or expected.colnames:
        assert np.allclose(found[name], expected[name], rtol=1e-9, atol=1e-11), name


@pytest.mark.parametrize("convention", ["astropy", "stock"])
@pytest.mark.parametrize("catalogue", ["exact.ecsv", "bodies.ecsv"])
def test_a_runs_own_stars_give_back_its_histogram(catalogue, convention, tmp_path):
    data, _ = binned(make_cloud(tmp_path, convention), catalogue)
    model = Table.read(tmp_path / "model.ecsv")
    assert_same(data, model, [name for name in model.colnames if name != "fraction_error"])
    assert np.allclose(data["fraction_error"], np.sqrt(data["fraction"] / data.meta["n"]))
    assert data.meta["n"] == model.meta["n"] and data.meta["massPerParticle"] == pytest.approx(0.01)
    assert float(tags(nbody(tmp_path, "-h", "data.ecsv").stderr)["search_likelihood"]) > -1e-6


def test_a_mock_has_the_errors_that_it_states(cloud):
    nbody(cloud, "--mock-stars", "all", "all.csv", "--mock-errors", "distance=0.1,rv=6")
    exact, noisy = Table.read(cloud / "exact.ecsv"), Table.read(cloud / "all.csv")
    assert np.array_equal(noisy["ra"], exact["ra"])
    assert set(noisy["rv_error"]) == {6} and set(noisy["pmra_error"]) == {0.1}
    for name in "distance", "pmra", "pmdec", "rv":
        assert np.std((noisy[name] - exact[name]) / noisy[f"{name}_error"]) == pytest.approx(1, abs=0.05)
    assert len(set(Table.read(cloud / "noisy.ecsv")["ra"]) & set(exact["ra"])) == 5000


def test_measurement_errors_leave_dispersions_and_enter_errors(cloud):
    data, model = binned(cloud, "noisy.ecsv")[0], Table.read(cloud / "model.ecsv")
    for name in MEASURES:
        assert np.all(abs(data[name] - model[name]) < 4 * data[f"{name}_error"]), name
    assert np.all(data["vlos_error"] > 6 / np.sqrt(data["fraction"] * data.meta["n"]))
    blurred, _ = binned(cloud, "noisy.ecsv", "--columns", "rv_error=")
    assert np.allclose(blurred["vlos_dispersion"], np.hypot(data["vlos_dispersion"], 6 * 1.0227), rtol=1e-4)


@pytest.mark.parametrize("errors", [lambda draws: draws.lognormal(0.7, 0.8, 3000),
                                    lambda draws: np.where(draws.random(3000) < 0.2, 15, 1)], ids=["smooth", "two"])
def test_unequal_errors_bias_neither_a_dispersion_nor_its_error(errors, cloud):
    draws, pulls = np.random.default_rng(1), []
    for _ in range(20):
        error = errors(draws)
        Table({"ra": draws.normal(161, 1e-3, 3000), "dec": draws.normal(10, 1e-3, 3000), "rv_error": error,
               "rv": draws.normal(0, np.hypot(3, error))}).write(cloud / "unequal.csv", overwrite=True)
        data = binned(cloud, "unequal.csv")[0]
        row = data[np.argmax(data["fraction"])]
        pulls.append((row["vlos_dispersion"] - 3 * 1.0227) / row["vlos_dispersion_error"])
    assert abs(np.mean(pulls)) < 0.7 and 0.5 < np.std(pulls) < 1.4


@pytest.mark.parametrize("name, form", [("stars.fits", "fits"), ("stars.fits.gz", "fits"), ("stars.csv", "csv"),
                                        ("stars.tsv", "ascii.tab"),
                                        ("stars.tbl", "ipac"), ("stars.txt", "ascii.commented_header")])
def test_a_survey_catalogue_in_any_form(name, form, cloud):
    stars = Table.read(cloud / "noisy.ecsv")
    stars["rv"] = MaskedColumn(stars["rv"], mask=np.arange(len(stars)) % 3 > 0)
    stars["rv_error"] = MaskedColumn(stars["rv_error"], mask=stars["rv"].mask)
    stars.reverse()
    stars.write(cloud / "masked.ecsv", overwrite=True)
    expected, _ = binned(cloud, "masked.ecsv")
    stars.meta.clear()
    stars.rename_columns(["ra", "rv", "rv_error"], ["RA", "vel_calib", "vel_calib_std"])
    stars.add_columns([np.arange(len(stars)) + 10**18, ["member"] * len(stars)], [0, 3], ["source_id", "remark"])
    stars.write(cloud / name, format=form, overwrite=True)
    found, done = binned(cloud, name, "--stream-mass", 60 * 222288.47)
    assert_same(found, expected)
    assert found.meta["massPerParticle"] == pytest.approx(expected.meta["massPerParticle"])
    assert "rv from vel_calib" in done.stderr
    assert ("assuming ra in deg" in done.stderr) == (name[-3:] in ("csv", "tsv", "txt"))


@pytest.mark.parametrize("name", ["other.fits", "other.ecsv"])
def test_other_names_and_units(name, cloud):
    expected, _ = binned(cloud, "noisy.ecsv")
    stars = noisy_stars(cloud)
    for column, unit in ("dec", u.rad), ("distance", u.pc), ("rv", u.m / u.s), ("pmra", u.arcsec / u.yr):
        stars[column] = stars[column].to(unit)
    stars.rename_columns(["dec", "rv", "rv_error"], ["delta", "speed", "e_speed"])
    stars["radial_velocity_error"] = 30 * u.km / u.s
    stars.write(cloud / name, overwrite=True)
    assert_same(binned(cloud, name, "--columns", "dec=delta,rv=speed")[0], expected)


def test_gaias_units_in_a_later_table_of_a_fits_file(cloud):
    expected, _ = binned(cloud, "noisy.ecsv")
    stars = fits.table_to_hdu(noisy_stars(cloud))
    for column, unit in ("ra", "Angle[deg]"), ("pmra", "Angular Velocity[mas/year]"), ("pmdec", "mas/a"):
        stars.columns[column].unit = unit
    fits.HDUList([fits.PrimaryHDU(), fits.table_to_hdu(Table({"x": [1]})), stars]).writeto(cloud / "several.fits")
    assert_same(binned(cloud, "several.fits")[0], expected)


@pytest.mark.parametrize("placeholder", [-999, -9999.9, -9999.99, 999.99, 999999, 1e20])
def test_placeholders_are_missing_values(placeholder, cloud):
    stars = noisy_stars(cloud)
    stars["rv"] = np.where(np.arange(len(stars)) % 2, stars["rv"], placeholder).astype(np.float32)
    stars.write(cloud / "holes.fits", overwrite=True)
    data, done = binned(cloud, "holes.fits")
    assert "2500 values such as -999" in done.stderr
    assert np.all(abs(data["vlos"] - Table.read(cloud / "model.ecsv")["vlos"]) < 4 * data["vlos_error"])


@pytest.mark.parametrize("name", ["seen.ecsv", "seen.hist"])
@pytest.mark.parametrize("old, new", [("'astropy'", "'stock'"), ("ra0 = 160", "ra0 = 160.1"),
                                      ("theta = 1", "theta = 1, VelSigma = 3")])
def test_data_binned_for_another_view_get_a_warning(old, new, name, cloud):
    nbody(cloud, "--bin-stars", "noisy.ecsv", "-z", name)
    (cloud / "other.lua").write_text((CLOUD % "astropy").replace(old, new))
    assert not warnings(nbody(cloud, "-h", name))
    assert "run --bin-stars again" in nbody(cloud, "-h", name, workunit="other.lua").stderr


def test_a_two_dimensional_grid_is_scored_whole(cloud):
    (cloud / "two.lua").write_text((CLOUD % "astropy").replace("betaBins = 1", "betaBins = 2"))
    nbody(cloud, "--bin-stars", "exact.ecsv", "-z", "two.hist", workunit="two.lua")
    assert not warnings(nbody(cloud, "-h", "two.hist", workunit="two.lua"))


def test_places_alone_give_counts_and_widths(cloud):
    Table.read(cloud / "exact.ecsv")["ra", "dec"].write(cloud / "places.csv", overwrite=True)
    data, done = binned(cloud, "places.csv")
    assert_same(data, Table.read(cloud / "model.ecsv"), ["fraction", "beta_dispersion", "beta_average"])
    assert np.all(data["vlos_error"] <= 0) and "found no column for distance, pmra, pmdec, rv" in done.stderr
    assert any("--stream-mass" in line for line in warnings(done))


def test_weights_count_as_stars_would(cloud):
    stars = Table.read(cloud / "exact.ecsv")
    stars["weight"] = np.where(stars["ra"] > 160, 2, 1) * (np.arange(len(stars)) % 10 > 0)
    stars.write(cloud / "weighted.ecsv", overwrite=True)
    stars[np.repeat(np.arange(len(stars)), stars["weight"])].write(cloud / "repeated.ecsv", overwrite=True)
    weighted, repeated = binned(cloud, "weighted.ecsv")[0], binned(cloud, "repeated.ecsv", "--columns", "weight=")[0]
    assert_same(weighted, repeated, ["fraction"])
    assert np.allclose(weighted["vlos"], repeated["vlos"], atol=0.02)


@pytest.mark.parametrize("switch, gone", [("useEMD", "EMD"), ("useMass", "Mass")])
def test_counts_can_be_left_out_of_the_score(switch, gone, cloud):
    binned(cloud, "noisy.ecsv")
    (cloud / "less.lua").write_text(CLOUD % "astropy" + f"settings.{switch} = false")
    whole, less = (tags(nbody(cloud, "-h", "data.ecsv", workunit=name).stderr) for name in ("cloud.lua", "less.lua"))
    lost = float(whole.pop(f"search_likelihood_{gone}"))
    assert float(less.pop("search_likelihood")) == pytest.approx(float(whole.pop("search_likelihood")) - lost)
    assert less == whole


@pytest.mark.parametrize("name", ["noisy.ecsv", "given.fits"])
def test_a_catalogue_given_as_data_is_pointed_to_bin_stars(name, cloud):
    noisy_stars(cloud).write(cloud / "given.fits", overwrite=True)
    assert "--bin-stars" in nbody(cloud, "-h", name, status=15).stderr


@pytest.mark.parametrize("text, message", [
    ("a,b\n1,2\n", "--columns ra=COLUMN,dec=COLUMN"),
    ("ra,dec\n", "found no stars"),
    ("ra,dec\n160,95\n", "bad.csv:2"),
    ("ra,dec\n10,10\n", "none of the 1 stars lies on the workunit's grid"),
    ("ra,dec,rv,rv_error\n160,10,3,-1\n", "expected 0 or more"),
    ("ra,dec,radial_velocity [km/s],vel_calib\n160,10,3,4\n", "choose one with --columns rv=COLUMN"),
    ("ra,dec,rv [kpc]\n160,10,3\n", "kpc"),
    ("ra,dec\n10:40:00,+10:00:00\n", "10:40:00"),
])
def test_bad_catalogues_are_refused_and_nothing_is_lost(text, message, cloud):
    (cloud / "bad.csv").write_text(text)
    (cloud / "kept.hist").write_text("kept")
    assert message in nbody(cloud, "--bin-stars", "bad.csv", "-z", "kept.hist", status=15).stderr
    assert (cloud / "kept.hist").read_text() == "kept"


def test_a_table_without_a_header_is_read_by_number(cloud):
    np.savetxt(cloud / "bare.txt", Table.read(cloud / "noisy.ecsv")["rv", "dec", "ra", "rv_error"].as_array())
    found, _ = binned(cloud, "bare.txt", "--columns", "ra=3,dec=2,rv=1,rv_error=4")
    assert_same(found, binned(cloud, "noisy.ecsv")[0], ["fraction", "vlos", "vlos_dispersion"])


def test_a_cut_fits_file_is_refused(cloud):
    noisy_stars(cloud).write(cloud / "cut.fits", overwrite=True)
    (cloud / "cut.fits").write_bytes((cloud / "cut.fits").read_bytes()[:100000])
    assert "cut.fits" in nbody(cloud, "--bin-stars", "cut.fits", "-z", "cut.hist", status=15).stderr


@pytest.mark.parametrize("flags, message", [
    (["--bin-stars", "noisy.ecsv"], "-z FILE"),
    (["--bin-stars", "noisy.ecsv", "-z", "noisy.ecsv"], "noisy.ecsv"),
    (["--stream-mass", 1e6, "-z", "x.hist"], "needs --bin-stars"),
    (["--mock-stars", 6001, "x.ecsv"], "only 6000"),
    (["--mock-stars", 10, "x.ecsv", "--mock-errors", "parallax=1"], "--mock-errors"),
])
def test_mistaken_flags(flags, message, cloud):
    before = (cloud / "noisy.ecsv").read_bytes()
    done = nbody(cloud, *flags, status=None)
    assert done.returncode != 0 and message in done.stderr and (cloud / "noisy.ecsv").read_bytes() == before
