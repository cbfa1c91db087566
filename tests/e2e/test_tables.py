"""Tables as pandas, astropy, R and mwahpy write them are read as they were meant, or refused with the cause."""
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from astropy import units
from astropy.table import QTable, Table
from programs import NBODY, ROOT, SEPARATION, run, tags
from test_forms import BIN_NAMES, SAMPLES

STARS = pd.DataFrame(np.loadtxt(SAMPLES["stars.txt"], skiprows=1)[:12], columns=["l", "b", "r"])
SDSS = STARS.rename(columns={"r": "dist"}).assign(u=20.5, g=19.5, r=19.25, i=19.125, z=19.0)
BODIES = pd.DataFrame([[1, 10.5, 1.25, 2, 30, 40, 50, 0.5], [2, 12, -3.5, 1, -10, 20, 5, 2],
                       [3, 9, 2, -1.5, 15, -25, 35, 0.25], [4, 11, 0.5, 3, 5, 6, 7, 1.5]],
                      columns="id x y z vx vy vz mass".split())
DARK = np.array([False, True, False, True])
QUIET = ["--nthreads=1", "--backend=scalar", "--checkpoint-interval=-1", "--result=result.json"]


@pytest.fixture
def path(tmp_path):
    shutil.copytree(ROOT / "tests" / "conformance" / "nbody-likelihood" / "common", tmp_path, dirs_exist_ok=True)
    return tmp_path / "input"


def separate(path, *flags, status=0):
    return run(SEPARATION, "-a", SAMPLES["model.lua"], "-s", path, *QUIET, "--backend=simd", *flags, cwd=path.parent,
               status=status).stderr


def check_stars(path, *flags):
    assert f"warning: {path}:1" not in separate(path, "-o", "out.ecsv", *flags)
    written = Table.read(path.parent / "out.ecsv").to_pandas()
    assert written[["l", "b", "r"]].values == pytest.approx(STARS.values, 1e-14)


def simulate(path, *flags, status=0):
    return run(NBODY, "-f", "stream.lua", "-o", "out.ecsv", "-e1", *QUIET, *flags, "body_file=input", cwd=path.parent,
               status=status).stderr


def bodies_from(path, *flags):
    assert "warning" not in simulate(path, *flags)
    return Table.read(path.parent / "out.ecsv").to_pandas()


def check_bodies(path, *flags):
    found = bodies_from(path, *flags)
    np.savetxt(path, np.column_stack([np.where(DARK, -1, 1), BODIES]))
    assert list(found["ignore"]) == list(DARK)
    assert found.values == pytest.approx(bodies_from(path).values, 1e-12)


def stars_in_other_units():
    return QTable({"l": (STARS.l.values * units.deg).to("rad"), "b": (STARS.b.values * units.deg).to("rad"),
                   "dist": (STARS.r.values * units.kpc).to("pc")})


def as_r_writes(frame):
    return " ".join(f'"{name}"' for name in frame) + "\n" + "".join(
        f'"{number + 1}" ' + " ".join(map(repr, row)) + "\n" for number, row in enumerate(frame.values.tolist()))


STAR_FILES = {
    "numbered header": lambda to: pd.DataFrame(STARS.values).to_csv(to, index=False),
    "numbered header and index": lambda to: pd.DataFrame(STARS.values).to_csv(to),
    "numbered header between blanks": lambda to: pd.DataFrame(STARS.values).to_csv(to, sep=" "),
    "numbered header between tabs": lambda to: pd.DataFrame(STARS.values).to_csv(to, sep="\t"),
    "unnamed index": lambda to: STARS.set_axis(range(60, 0, -5)).to_csv(to, sep=" "),
    "index without a label": lambda to: STARS.to_csv(to, index_label=False),
    "printed frame": lambda to: to.write_text(STARS.to_string()),
    "R": lambda to: to.write_text(as_r_writes(STARS[["r", "l", "b"]])),
    "R's matrix": lambda to: to.write_text(as_r_writes(STARS.set_axis(["V1", "V2", "V3"], axis=1))),
    "comment": lambda to: np.savetxt(to, STARS[["r", "b", "l"]], header="dist b l"),
    "a list as Python prints it": lambda to: np.savetxt(to, STARS[["r", "b", "l"]], header=str(["r", "b", "l"])),
    "one unit in a row of dashes": lambda to: np.savetxt(to, STARS * [1, 1, 1000], header="l b r\n- - pc"),
    "remarks": lambda to: np.savetxt(to, STARS, header="Stars, stripe17, SDSS\npc -> kpc\nwithin 500 pc of the plane"),
    "unit in a name": lambda to: STARS.assign(r=STARS.r * 1000).rename(columns={"r": "dist_pc"}).to_csv(to),
    "a unit settles rivals": lambda to: SDSS.rename(columns={"dist": "dist [kpc]"}).to_csv(to),
    "ecsv": lambda to: stars_in_other_units().write(to, format="ascii.ecsv"),
    "ecsv without names": lambda to: QTable(list(stars_in_other_units().columns.values())).write(
        to, format="ascii.ecsv"),
    "ipac": lambda to: stars_in_other_units().write(to, format="ascii.ipac"),
    "rdb": lambda to: Table.from_pandas(STARS).write(to, format="ascii.rdb"),
}


@pytest.mark.parametrize("name", STAR_FILES)
def test_stars_are_read(path, name):
    STAR_FILES[name](path)
    check_stars(path)


BAD_STAR_FILES = {
    "rivals": (lambda to: SDSS.to_csv(to), '"dist" and "r"'),
    "magnitudes": (lambda to: SDSS.drop(columns="dist").to_csv(to), "where it is a magnitude"),
    "comment": (lambda to: np.savetxt(to, STARS, header="l b g0"), "a column named r|"),
    "digits": (lambda to: STARS.to_csv(to, header=["RAJ2000", "DEJ2000", "g0"], index=False), "a column named l|"),
    "index and no header": (lambda to: STARS.to_csv(to, header=False), "may be an index"),
    "a band before r": (lambda to: STARS.assign(g0=19.5)[["l", "b", "g0", "r"]].to_csv(to), "it is a magnitude"),
    "a colour": (lambda to: STARS.assign(**{"g-r": 0.3}).to_csv(to), "it is a magnitude"),
    "another name": (lambda to: STARS.assign(**{"dist_helio [kpc]": 9.5}).to_csv(to), "could be the distance"),
    "a name to a line": (lambda to: np.savetxt(to, STARS[["r", "l", "b"]], header="1 r\n2 l\n3 b"), "as column 1"),
    "mrt": (lambda to: stars_in_other_units().write(to, format="ascii.mrt"), "MRT"),
    "votable": (lambda to: stars_in_other_units().write(str(to), format="votable"), "found a VOTable"),
}


@pytest.mark.parametrize("name", BAD_STAR_FILES)
def test_stars_are_refused(path, name):
    write, cause = BAD_STAR_FILES[name]
    write(path)
    assert cause in separate(path, status=1)


def test_a_count_shows_that_0_1_2_is_a_star(path):
    path.write_text("2\n0 1 2\n200.5 30.5 12.5\n")
    separate(path, "-o", "out.ecsv")
    assert list(Table.read(path.parent / "out.ecsv")["r"]) == [2, 12.5]


def test_columns_of_stars_are_chosen(path):
    SDSS.to_csv(path)
    check_stars(path, "--columns", "r=dist")
    np.savetxt(path, STARS[["b", "l", "r"]], header="across along far")
    check_stars(path, "--columns", "l=along,b=across,r=far")
    STARS.to_csv(path, header=False)
    check_stars(path, "--columns", "l=2,b=3,r=4")


@pytest.mark.parametrize("choices, cause", [
    ("mass=dist", 'found the name "mass", expected one of l, b, r'), ("r=far", 'found no column "far"'),
    ("r=10", 'found no column "10"'), ("r", "expected NAME=COLUMN"), ("r=", "which is needed"),
    ("r=dist,distance=g", "one choice for a quantity"), ("l=dist,r=dist", "would be both")])
def test_wrong_choices_are_refused(path, choices, cause):
    SDSS.to_csv(path)
    assert cause in separate(path, "--columns", choices, status=1)


def bodies_in_other_units():
    table = QTable.from_pandas(BODIES.assign(dark=DARK))
    for axis in "xyz":
        table[axis] = (table[axis] * units.kpc).to("pc")
        table["v" + axis] = (table["v" + axis] * units.kpc / units.Gyr).to("km/s")
    table["mass"] = (table["mass"] * 222288.47 * units.Msun).to("1e10 Msun")
    return table


BODY_FILES = {
    "booleans": lambda to: BODIES.assign(dark=DARK).to_csv(to, index=False),
    "stars marked": lambda to: BODIES.assign(is_star=~DARK).to_csv(to, sep=" "),
    "mwahpy's csv": lambda to: to.write_text(BODIES.assign(typ=DARK * 1).to_csv(index=False).replace("\n", ",\n")),
    "mwahpy's input": lambda to: np.savetxt(to, np.column_stack([DARK, BODIES]), delimiter="\t", comments="#",
                                            header="ignore id x y z vx vy vz m".replace(" ", "\t")),
    "numbered header": lambda to: pd.DataFrame(np.column_stack([np.where(DARK, -1, 1), BODIES])).to_csv(
        to, index=False),
    "scaled unit": lambda to: BODIES.assign(dark=DARK, mass=BODIES.mass * 2.2228847e-5).rename(
        columns={"mass": "mass [1e10 Msun]"}).to_csv(to),
    "ecsv": lambda to: bodies_in_other_units().write(to, format="ascii.ecsv"),
    "ipac": lambda to: bodies_in_other_units().write(to, format="ascii.ipac"),
}


@pytest.mark.parametrize("name", BODY_FILES)
def test_bodies_are_read(path, name):
    BODY_FILES[name](path)
    check_bodies(path)


@pytest.mark.parametrize("comment", [
    "units: pc\nunits: km/s\nunits: Msun", "units: x=pc, v=km/s, mass=Msun", "Units: length = pc, velocity = km/s",
    "x,y,z [pc]; vx,vy,vz [km/s]; mass [Msun]", "velocities: km/s", "masses are in 1e10 Msun"])
def test_a_unit_outside_the_header_is_not_ignored(path, comment):
    np.savetxt(path, np.column_stack([np.where(DARK, -1, 1), BODIES]), header=comment + "\ntype id x y z vx vy vz mass")
    assert "in a comment" in simulate(path, status=13)


@pytest.mark.parametrize("flags", [("Dark Matter", "Baryons"), ("halo", "disk"), (2, 1)])
def test_an_unread_column_of_two_flags_is_warned_of(path, flags):
    BODIES.assign(part=np.where(DARK, *flags)).to_csv(path)
    assert "every body is light" in simulate(path)


def test_an_index_without_a_header_is_warned_of(path):
    BODIES.assign(type=np.where(DARK, -1, 1))[["type", *BODIES]].set_axis([3, 7, 8, 12]).to_csv(path, header=False)
    assert "if the first is an index" in simulate(path)
    STARS.set_axis([2, 3, 5], axis=1).to_csv(path, index=False)
    assert "numbers the columns" in separate(path)


def test_columns_of_bodies_are_chosen_and_enter_the_digest(path):
    BODIES.assign(halo=DARK).to_csv(path)
    assert 'if the column "halo" marks dark ones' in simulate(path)
    digests = set()
    for choice in ("dark=halo", "light=halo", "type="):
        bodies_from(path, "--columns", choice)
        digests.add(json.loads((path.parent / "result.json").read_text())["input_digest"])
    assert len(digests) == 3
    check_bodies(path, "--columns", "dark=halo")


def score(path, *flags):
    return float(tags(run(NBODY, "-h", path, "-A", "model.hist", *flags, cwd=path.parent).stderr)["search_likelihood"])


def test_histograms_follow_the_same_rules(path):
    lines = [line for line in (path.parent / "data.hist").read_text().splitlines() if line[:1] not in ("#", "")]
    keys = "".join(line + "\n" for line in lines if len(line.split()) < len(BIN_NAMES))
    bins = pd.DataFrame([line.split() for line in lines if len(line.split()) == len(BIN_NAMES)], columns=BIN_NAMES)
    bins = bins.astype(float).astype({"use": bool})
    wanted = pytest.approx(score(path.parent / "data.hist"), 1e-10)

    speeds = [name for name in BIN_NAMES if name.startswith("vlos")]
    in_km_s = bins.assign(**{name: bins[name] * (units.kpc / units.Gyr).to("km/s") for name in speeds})
    path.write_text(keys + in_km_s.rename(columns={name: name + " (km/s)" for name in speeds}).to_csv())
    assert score(path) == wanted

    path.write_text(keys + "# " + bins.rename(columns={"fraction": "share"}).to_csv(index=False, sep=" "))
    assert "a column named fraction" in run(NBODY, "-h", path, "-A", "model.hist", cwd=path.parent, status=1).stderr
    assert score(path, "--columns", "fraction=share") == wanted


@pytest.mark.parametrize("command", [(SEPARATION, "-a"), (SEPARATION, "-a", SAMPLES["model.lua"], "-s"),
                                     (NBODY, "-v", "-f"), (NBODY, "-s", "model.hist", "-h")])
def test_a_boinc_link_is_named(path, command):
    path.write_text("<soft_link>../../projects/grid/input-17.txt</soft_link>\n")
    done = run(*command, path, cwd=path.parent, status=None)
    assert done.returncode > 0 and 'found a BOINC link to "../../projects/grid/input-17.txt"' in done.stderr
