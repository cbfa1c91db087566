"""mwahpy, the stock client's Python companion, reads our files as it reads that client's."""
import json

import pytest
from astropy.table import Table

from dwarfs import simulate
from programs import NBODY, ROOT, run, run_with_packages, tags

AVERAGES = "settings.useVlos, settings.useBetaComp, settings.useDist, settings.usePropMot = true, true, true, true"
BODY_FILES = {"simple.out": ("", []), "full.out": ("settings.SimpleOutput = false", []), "x.out": ("", ["-x"]),
              "b.out": ("settings.OutputLB = true", ["-b"])}
READER = """
import json, sys
from mwahpy.output_handler import read_histogram, read_output
found = {}
for name in sys.argv[1:]:
    read = vars(read_histogram(name) if name.endswith(".hist") else read_output(name))
    found[name] = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in read.items()}
json.dump(found, open("found.json", "w"))
"""
# mwahpy takes the stock client's first proper motion, which is in declination, for that in right ascension.
COLUMNS = {"lamb": "lambda", "beta": "beta", "normalizedCounts": "fraction", "countError": "fraction_error",
           "betaDispersion": "beta_dispersion", "losVelocityDispersion": "vlos_dispersion", "losVelocity": "vlos",
           "losVelocityError": "vlos_error", "betaAverage": "beta_average", "distance": "distance", "pmra": "pm_dec",
           "pmdec": "pm_ra"}
STOCK = ROOT / "bench" / "orphan-stock" / "data.hist"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """What mwahpy finds in each file, and the same run's tables."""
    folder = tmp_path_factory.mktemp("mwahpy")
    simulate(folder, AVERAGES, "-z", "averages.hist")
    simulate(folder, "", "-z", "basic.hist")
    simulate(folder, AVERAGES + " settings.SimpleOutput = false", "-z", "histogram.ecsv", "-o", "bodies.ecsv")
    for name, (change, flags) in BODY_FILES.items():
        simulate(folder, change, "-o", name, *flags)

    run_with_packages(READER, "averages.hist", "basic.hist", STOCK, *BODY_FILES, cwd=folder)
    return {**json.loads((folder / "found.json").read_text()),
            **{name: Table.read(folder / f"{name}.ecsv") for name in ("histogram", "bodies")}}


def test_each_column_of_a_histogram(read):
    for theirs, ours in COLUMNS.items():
        assert read["averages.hist"][theirs] == pytest.approx(list(read["histogram"][ours]), abs=1e-14), theirs


def test_a_histogram_without_averages(read):
    basic = read["basic.hist"]
    assert basic["normalizedCounts"] == read["averages.hist"]["normalizedCounts"]
    assert basic["losVelocity"] == basic["pmra"] == []


def test_the_header_reads_as_the_stock_clients(read):
    ours, stock = read["averages.hist"], read[str(STOCK)]
    for key in ("columnHeaders", "orbitFitting", "hasPM", "spherical", "primaryDisk", "secondaryDisk", "halo",
                "eulerAngles", "betaRange", "criterion", "theta", "quadrupoleMoments", "sunGCDist", "bestLikelihood"):
        assert ours[key] == stock[key], key
    assert [ours[key] for key in ("lambdaRange", "lambdaBinSize", "nbody", "evolveFowardTime", "timestep", "eps")] == \
        [[-12, 0, 12], 6, 200, 0.004, 0.001, 0.01]


@pytest.mark.parametrize("name", BODY_FILES)
def test_bodies(name, read):
    columns = {"typ": "ignore", "id": "id", "x": "x", "z": "z", "vx": "v_x", "vz": "v_z", "mass": "mass"}
    if name in ("full.out", "b.out"):
        columns |= {"l": "l", "r": "r", "vlos": "v_los", "Lambda": "Lambda", "Beta": "Beta"}
    for theirs, ours in columns.items():
        assert read[name][theirs] == pytest.approx(list(read["bodies"][ours]), abs=1e-14), theirs
    assert read[name]["center_of_mass"][0] == pytest.approx(read["bodies"]["x"].mean(), abs=1e-6)


def test_a_histogram_with_the_comments_of_0_1_0_still_reads(tmp_path):
    old = ROOT / "workunits" / "orphan.hist"
    assert "# Columns: use lambda" in old.read_text()
    assert float(tags(run(NBODY, "-h", old, "-A", old, cwd=tmp_path).stderr)["search_likelihood"]) == 0
