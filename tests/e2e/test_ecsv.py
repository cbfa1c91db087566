"""Astropy opens every ECSV output, and what it saves reads back."""
import shutil

import numpy as np
import pytest
from astropy import units
from astropy.table import QTable, Table
from programs import NBODY, ROOT, SEPARATION, run, tags

CASES = ROOT / "tests" / "conformance"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(CASES / "nbody-likelihood" / "common", tmp_path, dirs_exist_ok=True)
    return tmp_path


def simulate(folder, *arguments):
    return run(NBODY, "-f", "stream.lua", "-e7", "-n1", "-w-1", "--backend=scalar", *arguments, cwd=folder)


def stock_rows(path):
    return np.array([[float(word) for word in line.replace(",", " ").split()]
                     for line in path.read_text().splitlines() if line.strip()[:1].isdigit()])


def check_same_numbers(table, path):
    """The stock formats have 15 decimals."""
    assert np.array([list(row) for row in table]) == pytest.approx(stock_rows(path), rel=0, abs=1e-15)


@pytest.mark.parametrize("simple", ["true", "false"])
def test_bodies(simple, folder):
    awkward = "body_file=caf\u00e9 {\"a\": 'b'}, #\\.bodies"
    shutil.copy(folder / "few.bodies", folder / awkward.partition("=")[2])
    for name in "out.txt", "out.ecsv":
        simulate(folder, "-o", name, awkward, f"SimpleOutput={simple}")
    table = Table.read(folder / "out.ecsv")
    table.remove_columns(["ra", "dec", "distance", "pm_ra_cosdec", "pm_dec", "radial_velocity"])
    assert table.colnames == (folder / "out.txt").read_text().splitlines()[3].split()[1:]
    check_same_numbers(table, folder / "out.txt")
    assert table["id"].dtype == np.int64 and table["x"].unit == units.kpc and table["v_z"].unit == units.kpc / units.Gyr
    assert table["mass"].quantity[0].to_value(units.solMass) == pytest.approx(0.5 * 222288.47)
    assert table.meta["creator"].startswith("Halostream") and table.meta["time_gyr"] == 0.001953125
    assert table.meta["seed"] == 7 and "caf\u00e9" in table.meta["command_line"]


def test_snapshots(folder):
    simulate(folder, "-o", "out.ecsv", "--snapshots", "2", "frames", "body_file=few.bodies")
    frames = [Table.read(path) for path in sorted((folder / "frames").glob("*.ecsv"))]
    times = [frame.meta["time_gyr"] for frame in frames]
    assert len(times) >= 2 and times == sorted(set(times))
    assert all(len(frame) == 7 for frame in frames)


def test_histogram(folder):
    for name in "out.hist", "out.ecsv":
        simulate(folder, "-z", name, "useVlos=true")
    table = Table.read(folder / "out.ecsv")
    check_same_numbers(table, folder / "out.hist")
    assert table["pm_ra_error"].unit == units.mas / units.yr and table["fraction"].unit is None
    assert (table.meta["n"], table.meta["lambdaBins"], table.meta["massPerParticle"]) == (1282, 20, 0.001)

    def score(data):
        return tags(run(NBODY, "-h", data, "-A", "data.hist", cwd=folder).stderr)["search_likelihood"]

    table[table.colnames[::-1]].write(folder / "again.ecsv", delimiter=",")
    assert score("again.ecsv") == score("out.ecsv")
    (folder / "ranged.hist").write_text("EMDRange = {-30,-10,0,20}\n" + (folder / "out.hist").read_text())
    ranged = float(score("ranged.hist"))
    assert ranged != pytest.approx(float(score("out.ecsv")), rel=1e-3)

    # Astropy folds a long string, and writes a list that it has met before as an alias.
    pairs = [[-30, -10], [0, 20]]
    table.meta = {"selection": {"n": 17, "EMDRange": "{1,2}", "pairs": pairs}, "N": 3, **table.meta}
    folded = "{" + ", ".join(f"{limit:.60f}" for limit in (-30, -10, 0, 20)) + "}"
    tuples = (-30, -10), (np.int64(0), np.float64(20))
    for ranges in "{{-30,-10},{0,20}}", folded, pairs, list(pairs), [-30, -10.0, 0, 20], tuples:
        table.meta["EMDRange"] = ranges
        QTable(table).write(folder / "ranged.ecsv", overwrite=True)
        assert float(score("ranged.ecsv")) == pytest.approx(ranged, rel=1e-9), ranges


@pytest.mark.parametrize("form", ["ecsv", "csv", "tab", "basic", "commented_header", "fixed_width",
                                  "fixed_width_two_line"])
def test_bodies_saved_by_astropy_read_back(form, folder):
    simulate(folder, "-o", "first.ecsv", "body_file=few.bodies", "SimpleOutput=false")
    table = Table.read(folder / "first.ecsv")
    table.add_column("name" if form == "fixed_width_two_line" else "a name", name="name", index=0)
    table.write(folder / "saved", format=f"ascii.{form}")
    for source in "first.ecsv", "saved":
        simulate(folder, "-o", f"from-{source}.txt", f"body_file={source}")
    assert (folder / "from-saved.txt").read_text() == (folder / "from-first.ecsv.txt").read_text()


def test_stars_with_memberships(tmp_path):
    model = CASES / "separation" / "text-three-streams" / "model.txt"
    stars = CASES / "separation" / "stars" / "north-14-few.txt"
    first = run(SEPARATION, "-a", model, "-s", stars, "-o", "stars.ecsv", "--backend=simd", cwd=tmp_path)
    table = Table.read(tmp_path / "stars.ecsv")
    assert (np.array([list(row) for row in table["l", "b", "r"]]) == np.loadtxt(stars, skiprows=1)).all()
    assert table["l"].unit == units.deg and table["r"].unit == units.kpc and "command_line" in table.meta
    shares = [table[name] for name in table.colnames if name.startswith("p_")]
    assert len(shares) == 4 and np.allclose(sum(shares), 1)
    again = run(SEPARATION, "-a", model, "-s", "stars.ecsv", "--backend=simd", cwd=tmp_path)
    assert tags(again.stderr) == tags(first.stderr)


def test_mock_stars_and_the_log_of_a_scan(tmp_path):
    model = ["-a", CASES / "separation" / "lua-one-stream" / "model.lua", "--backend=simd", "--nthreads=1"]
    run(SEPARATION, *model, "-e1", "--mock-stars", "50", "mock.ecsv", cwd=tmp_path)
    stars = Table.read(tmp_path / "mock.ecsv")
    assert len(stars) == 50 and stars["b"].unit == units.deg and set(stars["component"]) <= {0, 1}

    done = run(SEPARATION, *model, "-s", "mock.ecsv", "--scan=2=0.5:0.7:3", "--fit-log=log.ecsv", cwd=tmp_path)
    log = Table.read(tmp_path / "log.ecsv")
    assert list(log["evaluation"]) == list(range(1, len(log) + 1)) and len(log) >= 3
    assert max(log["likelihood"]) == pytest.approx(float(tags(done.stderr)["search_likelihood"]), rel=0, abs=1e-15)
