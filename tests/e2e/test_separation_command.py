"""milkyway_separation as people run it: flags, bundles, warnings, labels and mock catalogues."""
import json
import math
import platform
import shutil

import pytest
from programs import PUBLIC_DATA, ROOT, SEPARATION, needs_public_data, run, tags

CASES = ROOT / "tests" / "conformance" / "separation"
MODEL = (CASES / "lua-one-stream" / "model.lua").read_text()
GOOD = [0.9972, 0.61, -1.1, 196.5, 33, 1.3, 0.8, 4.4]
ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 instruction set")


@pytest.fixture
def score(tmp_path):
    """Runs the program on the one-stream model, with `change` appended to its script."""
    shutil.copy(CASES / "stars" / "north-14-few.txt", tmp_path / "stars.txt")

    def run_it(*arguments, change="", status=0):
        (tmp_path / "model.lua").write_text(f"{MODEL}\n{change}\n")
        return run(SEPARATION, "-a", "model.lua", *arguments, cwd=tmp_path, status=status)
    return run_it


def bundle(*sets):
    values = [value for one in sets for value in one]
    return ["-np", len(values), "-p", *values]


def changed(index, value):
    return GOOD[:index] + [value] + GOOD[index + 1:]


def test_the_tags_have_the_stock_layout_and_nothing_is_left_behind(score, tmp_path):
    done = score(*bundle(GOOD, GOOD))
    lines = [line for line in done.stderr.splitlines() if line.startswith("<")]
    assert lines[:2] == ["<number_WUs> 2 </number_WUs>", "<number_params_per_WU> 8 </number_params_per_WU>"]
    assert lines[3] == f"<stream_integral>  {tags(done.stderr)['stream_integral']} </stream_integral>"
    assert [line.replace("1>", ">") for line in lines[7:]] == lines[2:7]
    assert done.stdout == "" and sorted(path.name for path in tmp_path.iterdir()) == ["model.lua", "stars.txt"]


@pytest.mark.parametrize("flags", [
    "-ci -d 0 -l 0 -q 30 -r -m -1 -w 0.5 -k -b 1 --force-no-il-kernel --force-no-opencl --verbose -g -e 7 --output=",
    "--platform-vendor NVIDIA --gpu-wait-factor 99 --gpu-polling-mode 5 --force-no-opencl", "--force-no-intrinsics",
    *(pytest.param(f"--force-{name}", marks=ON_X86) for name in ("x87", "sse2", "sse3", "sse4.1", "avx"))])
def test_volunteers_flags_change_no_score(score, flags):
    assert tags(score(*bundle(GOOD), *flags.split()).stderr) == tags(score(*bundle(GOOD)).stderr)


@ON_X86
def test_no_intrinsics_beats_a_named_instruction_set(score):
    assert "scalar" in score("--force-avx", "--force-no-intrinsics").stderr


def test_no_library_leaves_subnormal_numbers_switched_off(score):
    assert score("--backend", "simd", change="print(1e-300 / tonumber('1e10') > 0)").stdout == "true\n"


def test_auto_leaves_a_device_closed_for_a_small_job(score):
    assert "open the device" not in score("--profile").stderr


def test_a_set_is_scored_alike_whatever_came_before(score, tmp_path):
    def last_of(*sets):
        score("--result", "result.json", *bundle(*sets))
        return list(json.loads((tmp_path / "result.json").read_text())["scores"].values())[-5:]
    others = [changed(index, GOOD[index] * 0.9) for index in range(8)] + [changed(7, 1e-5), GOOD]
    assert all(last_of(other, GOOD) == last_of(GOOD) for other in others)


@pytest.mark.parametrize("index, value, message", [(0, 1.5, "weight of 1.5"), (1, 0, "q = 0"), (7, 0, "sigma = 0")])
def test_a_bad_set_ends_the_run_after_the_good_ones(score, index, value, message):
    done = score(*bundle(GOOD, changed(index, value), GOOD), status=1)
    assert "set 1" in done.stderr and message in done.stderr
    assert [name for name in tags(done.stderr) if name.startswith("search")] == ["search_likelihood"]


@pytest.mark.parametrize("arguments, change, message", [
    (bundle(changed(3, "word")), "", "search parameter 4"),
    (bundle(changed(3, "1e999")), "", "search parameter 4"),
    (bundle(GOOD[:7]), "", "multiple of 8"),
    (["-o", "missing/labels.txt"], "", "missing/labels.txt"),
    (["-o", "stars.txt"], "", "overwrite an input"),
    (["--quadrature", "exact"], "", "direct"),
    (["--mock-stars", 0, "mock.txt"], "", "mock-stars"),
    (["--mock-stars", 50, ""], "", "an empty one"),
    (["--mock-stars", 50, "mock.txt", "--report", "mock.html"], "", "second run"),
    (["--mock-stars", 50, "mock.txt", "-o", "labels.txt"], "", "second run"),
    (["--mock-stars", 50, "mock.txt", "--estimate"], "", "second run"),
    (["--mock-stars", 50, "mock.txt"], "streams[1].r = 1e4", "stream 1"),
    ([], "area[1].nu_steps = 0", "0 steps in nu"),
    ([], "area[1].r_steps = 1e12", "expected 1 to 1000000"),
    ([], "area[1].r_max = 5000", "not a number"),
    (["--quadrature", "direct"], "area[1].r_max = 5000", "not a number"),
    ([], "area = {}", "'area'"),
    ([], "wedge = '14'", "'wedge'"),
    ([], "wedge = 87", "1 to 86"),
    ([], "streams = streams[1]", "array of tables"),
    ([], "streams[1].phi = 0 / 0", "phi"),
    ([], "defaultArgMapping{1, 2, 3}", "3 entries")])
def test_errors_name_their_cause(score, tmp_path, arguments, change, message):
    done = score(*arguments, change=change, status=1)
    assert message in done.stderr and "search_likelihood" not in done.stderr
    assert not (tmp_path / "mock.txt").exists()


@pytest.mark.parametrize("stars, change, cause", [
    ("0\n", "", "no stars"),
    ("2\n200 50 10\n200 50 -1\n", "", "stars.txt:3"),
    (None, "streams[1].sigma = 1e-4", "no wider than"),
    (None, "streams[1].r = 5000", "misses the area"),
    (None, "area[2] = area[1]", "check the areas")])
def test_an_undefined_score_comes_with_its_cause(score, tmp_path, stars, change, cause):
    if stars:
        (tmp_path / "stars.txt").write_text(stars)
    done = score(change=change)
    assert float(tags(done.stderr)["search_likelihood"]) == -999 and cause in done.stderr


@pytest.mark.parametrize("change, warning", [("background.r0 = 20", "r0 = 20"), ("sun_r0 = 8", "sun_r0 = 8")])
def test_ignored_values_get_a_warning(score, change, warning):
    done = score(change=change)
    assert warning in done.stderr and tags(done.stderr) == tags(score().stderr)


def test_another_stripes_stars_get_a_warning(score):
    assert "outside stripe" in score(change="wedge = 20").stderr and "warning" not in score().stderr


def test_many_streams_and_stars_score_as_a_few_do(score, tmp_path):
    """So many that their densities are not all held at once."""
    change = "convolve = 4"
    few = float(tags(score(change=change).stderr)["search_likelihood"])
    rows = (tmp_path / "stars.txt").read_text().splitlines()[1:]
    (tmp_path / "stars.txt").write_text("\n".join(rows * 30))
    change += " streams[1].epsilon = streams[1].epsilon - log(1000) for j = 2, 1000 do streams[j] = streams[1] end"
    assert float(tags(score(change=change).stderr)["search_likelihood"]) == pytest.approx(few, rel=1e-13)


def read_ecsv(path):
    names, *rows = (line.replace(",", " ").split() for line in path.read_text().splitlines() if line[0] != "#")
    return {name: [float(row[index]) for row in rows] for index, name in enumerate(names)}


def test_memberships_match_the_stock_labels(score, tmp_path):
    stock = score("-e", 5, "-o", "labels.txt")
    assert score("-e", 5, "-o", "labels.ecsv").stdout == stock.stdout
    table = read_ecsv(tmp_path / "labels.ecsv")
    assert table["label"] == [int(line[0]) for line in (tmp_path / "labels.txt").read_text().splitlines()]
    assert all(a + b == pytest.approx(1) for a, b in zip(table["p_background"], table["p_stream_1"]))
    assert f"{sum(table['p_stream_1']):f} in stream[0]" in stock.stdout
    assert all(140 <= mu <= 232 and abs(nu) <= 1.25 for mu, nu in zip(table["mu"], table["nu"]))


@pytest.mark.parametrize("flags, change", [
    (["-f"], "streams[1].sigma = 0.05"),
    (["-y"], "background.innerPower, background.outerPower = 2.5, 3.5"),
    ([], "background.epsilon, background.a, background.c = 0.95, 1e-9, 1e-7")])
def test_mock_stars_follow_the_model(score, tmp_path, flags, change):
    """In each part of the area, each component's share of stars is the share of its integral."""
    count, grid = 30000, "for _, a in ipairs(area) do a.r_steps, a.mu_steps, a.nu_steps = 300, 3000, 100 end"
    cut = "{r_min = 16, r_max = 22.5, mu_min = 150 - 360, mu_max = 160 - 360, nu_min = 0, nu_max = 1.25}"
    whole = f"{change} area[2] = {cut} {grid}"

    def integrals(areas):
        score(*flags, "--result", "result.json", change=areas)
        scores = json.loads((tmp_path / "result.json").read_text())["scores"]
        return scores["background_integral"], scores["stream_integral"][0]
    totals = integrals(whole)
    parts = {(key, end): integrals(f"{change} area[1].{key}_max = {end} {grid}" if key == "mu" and end <= 150 else
                                   f"{whole} for _, a in ipairs(area) do a.{key}_max = a.{key}_max > {end} and {end} "
                                   f"or a.{key}_max end")
             for key, end in [("r", 19), ("r", 21), ("r", 22), ("mu", 150), ("mu", 196), ("mu", 215), ("nu", 0.6)]}

    score(*flags, "-e", 3, "--mock-stars", count, "mock.ecsv", change=whole)
    score(*flags, "-s", "mock.ecsv", "-o", "placed.ecsv", change=whole)
    components, placed = read_ecsv(tmp_path / "mock.ecsv")["component"], read_ecsv(tmp_path / "placed.ecsv")
    weight = 1 / (1 + math.exp(1.1))
    for (key, end), part in parts.items():
        for component, share in enumerate((1 - weight, weight)):
            expected = count * share * part[component] / totals[component]
            found = sum(c == component and x < end for c, x in zip(components, placed["g" if key == "r" else key]))
            assert abs(found - expected) <= 4 * math.sqrt(expected), (key, end, component)


def test_mock_stars_depend_on_the_seed_alone(score, tmp_path):
    for name, seed, backend in (("a", 1, "scalar"), ("b", 1, "simd"), ("c", 2, "simd")):
        score("-e", seed, "--backend", backend, "--mock-stars", 100, name)
    a, b, c = ((tmp_path / name).read_text() for name in "abc")
    assert a == b != c and a.startswith("100\n") and len(a.splitlines()) == 101


def test_the_estimate_follows_the_quadrature(score):
    change = "area[1].r_steps, area[1].mu_steps, area[1].nu_steps = 700, 800, 320"
    reduced, direct = (dict(line.split() for line in score("--estimate", "--quadrature", name, *bundle(GOOD, GOOD),
                                                           change=change).stdout.splitlines()[:4])
                       for name in ("reduced", "direct"))
    assert reduced["steps"] == "2" and float(direct["operations"]) > 1000 * float(reduced["operations"]) > 0


@needs_public_data
def test_every_public_parameter_file_is_read(score, tmp_path):
    paths = sorted((PUBLIC_DATA / "separation").glob("*parameters-*.txt"))
    assert len(paths) >= 21
    for path in paths:
        assert "steps 1" in score("-a", path, "--estimate").stdout
