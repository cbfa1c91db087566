"""Stars outside the area or inside a cut are counted in a warning, and --drop-outside-stars leaves them out."""
import pytest
from astropy.table import Table

from dwarfs import warnings
from fits import CPU, STREAMS, make_stripe, vary
from programs import SEPARATION, run, tags

CUT = "area[2] = {r_min = 17, r_max = 22, r_steps = 8, mu_min = 150, mu_max = 170, mu_steps = 8, nu_min = 0, " \
      "nu_max = 1.25, nu_steps = 2}"
CHANGES = {
    "area[1].mu_max = 220": ("{} in mu", lambda s: s["mu"] > 220),
    "area[1].mu_min, area[1].mu_max = -210, -125": ("{} in mu", lambda s: s["mu"] < 150),
    "area[1].nu_min = -0.5": ("{} in nu", lambda s: s["nu"] < -0.5),
    "area[1].r_max = 22": ("{} in magnitude", lambda s: s["g"] > 22),
    CUT: ("inside a cut ({})", lambda s: (abs(s["mu"] - 160) < 10) & (s["nu"] > 0) & (abs(s["g"] - 19.5) < 2.5)),
}


@pytest.fixture(scope="module")
def stripe(tmp_path_factory):
    """The model's script, and its stars but for those within rounding of an edge that a test draws."""
    folder = tmp_path_factory.mktemp("stripe")
    run(SEPARATION, *make_stripe(folder, STREAMS[:1], 600), *CPU, "--seed", 1, "-o", "stars.ecsv", cwd=folder)
    stars = Table.read(folder / "stars.ecsv")
    for column, edges in ("mu", [150, 170, 220]), ("nu", [-0.5, 0]), ("g", [17, 22]):
        for edge in edges:
            stars = stars[abs(stars[column] - edge) > 0.002]
    return (folder / "model.lua").read_text(), stars


def score(folder, script, stars, *flags, decimals=6, status=0):
    (folder / "model.lua").write_text(script)
    rows = "".join(f"{x:.{decimals}f} {y:.{decimals}f} {r:.{decimals}f}\n" for x, y, r in stars["l", "b", "r"])
    (folder / "stars.txt").write_text(rows)
    return run(SEPARATION, "-f", "-a", "model.lua", *CPU, *flags, cwd=folder, status=status)


@pytest.mark.parametrize("change", CHANGES)
def test_strays_are_counted_and_can_be_dropped(change, stripe, tmp_path):
    script, stars = stripe[0] + change, stripe[1]
    cause, is_stray = CHANGES[change]
    count = is_stray(stars).sum()
    kept = score(tmp_path, script, stars)
    [warning] = warnings(kept)
    assert f"{count} of the {len(stars)} stars" in warning and cause.format(count) in warning

    dropped = score(tmp_path, script, stars, "--drop-outside-stars", "--result", "dropped.json")
    without = score(tmp_path, script, stars[~is_stray(stars)], "--validate", "dropped.json")
    assert tags(dropped.stderr) == tags(without.stderr) != tags(kept.stderr)
    assert not warnings(dropped) and not warnings(without)


@pytest.mark.parametrize("mode", [["--estimate"], ["-o", "labels.txt"], ["--scan", "2=0.5:0.6:3"],
                                  ["--fit", "local", *vary(STREAMS[:1], [2])]])
def test_every_mode_warns_once(mode, stripe, tmp_path):
    assert score(tmp_path, stripe[0] + "area[1].mu_max = 220", stripe[1], *mode).stderr.count("stars lie") == 1


def test_a_star_that_is_rounded_across_an_edge_is_no_stray(stripe, tmp_path):
    script, stars = stripe
    edges = f"area[1].mu_max, area[1].nu_min, area[1].r_min = {max(stars['mu'])}, {min(stars['nu'])}, {min(stars['g'])}"
    assert not warnings(score(tmp_path, script + edges, stars, decimals=3))


def test_dropping_every_star_is_an_error(stripe, tmp_path):
    done = score(tmp_path, stripe[0] + "wedge = 30", stripe[1], "--drop-outside-stars", status=1)
    assert "leaves none" in done.stderr
