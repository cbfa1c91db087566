"""--report: what the pages hold, that making them changes nothing, and that a browser draws them."""
import json
import math
import os
import re
import shutil

import pytest

from browser import CHROMIUM, Browser
from programs import BUILD, NBODY, ROOT, SEPARATION, WORKUNITS, run, tags, warnings_of_short_run

CASES = ROOT / "tests" / "conformance" / "nbody-likelihood"
MARKUP = "<img src=x onerror=console.error(1)><!--<script>&amp;.hist"
ORPHAN = ["-f", WORKUNITS / "orphan.lua", "-h", WORKUNITS / "orphan.hist", "--seed", 1, "--backend", "simd", "-n", 1,
          "-np", 7, "-p", 0.05, 1, 0.2, 0.2, 12, 0.2, 200]
STRIPE = """
wedge = 82
background = {epsilon = 0.99, q = 0.6}
streams = {{epsilon = -1, mu = 380, r = 20, theta = 0.5, phi = 1, sigma = %s}}
local function box(mu_min, mu_max, nu_min)
   return {r_min = 16, r_max = 22.5, r_steps = 140, mu_min = mu_min, mu_max = mu_max, mu_steps = 160,
           nu_min = nu_min, nu_max = 1.25, nu_steps = 16}
end
area = {box(310, 420, -1.25), box(10, 21, -1.25), box(331, 338, 0.1)}
"""
CANVASES = "[...document.querySelectorAll('canvas')]"


def blocks(page, kind):
    data = json.loads(re.search(r'type="application/json">([^<]*)</script>', page.read_text())[1])
    return [block for block in data["blocks"] if block["kind"] == kind]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A folder with one report of each kind."""
    folder = tmp_path_factory.mktemp("reports")
    shutil.copytree(CASES / "common", folder, dirs_exist_ok=True)
    shutil.copy(folder / "model.hist", folder / MARKUP)
    (folder / "stripe.lua").write_text(STRIPE % 3)
    (folder / "thin.lua").write_text(STRIPE % 1e-5)
    (folder / "none.txt").write_text("0\n")
    stream = ["-f", "stream.lua", "--backend", "simd"]
    run(SEPARATION, "-a", "stripe.lua", "-e", 1, "--backend", "simd", "--mock-stars", 30000, "stars.txt", cwd=folder)
    for name, program, arguments in [
        ("orphan", NBODY, ORPHAN),
        ("merger", NBODY, ["-f", WORKUNITS / "merger" / "merger.lua", "--seed", 1, "--backend", "simd", 150, 0.2]),
        ("compare", NBODY, ["-h", "data.hist", "-A", MARKUP]),
        ("grid", NBODY, [*stream, "-h", CASES / "score-2d" / "grid.hist", "lambdaBins=8", "betaBins=3"]),
        ("mismatch", NBODY, [*stream, "-h", "data.hist", "lambdaBins=25"]),
        ("stripe", SEPARATION, ["-a", "stripe.lua", "--backend", "simd"]),
        ("thin", SEPARATION, ["-a", "thin.lua", "--backend", "simd"]),
        ("starless", SEPARATION, ["-a", "stripe.lua", "-s", "none.txt", "--backend", "simd"]),
    ]:
        run(program, "--report", f"{name}.html", *arguments, cwd=folder)
    run(BUILD / "tests" / "common_report_test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    opened = Browser(tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


def test_a_report_changes_no_result(tmp_path):
    plain = run(NBODY, "-o", "plain.txt", *ORPHAN, cwd=tmp_path)
    shown = run(NBODY, "-o", "shown.txt", "--report", "run.html", *ORPHAN, cwd=tmp_path)
    assert tags(plain.stderr) == tags(shown.stderr) != {}
    assert (tmp_path / "plain.txt").read_bytes() == (tmp_path / "shown.txt").read_bytes()


def test_frames_survive_a_checkpoint(pages, tmp_path):
    run(NBODY, "--report", "run.html", "--stop-after", 40, *ORPHAN, cwd=tmp_path, status=21)
    assert not warnings_of_short_run(run(NBODY, "--report", "run.html", *ORPHAN, cwd=tmp_path).stderr)
    for kind in "cloud", "chart":
        assert blocks(tmp_path / "run.html", kind) == blocks(pages / "orphan.html", kind)


def test_a_resumed_run_may_add_or_drop_its_report(pages, tmp_path):
    run(NBODY, "--report", "run.html", "--stop-after", 20, *ORPHAN, cwd=tmp_path, status=21)
    assert "warning" not in run(NBODY, "--stop-after", 20, *ORPHAN, cwd=tmp_path, status=21).stderr
    run(NBODY, "--report", "run.html", *ORPHAN, cwd=tmp_path)
    times, all_times = (blocks(page, "cloud")[0]["times"] for page in (tmp_path / "run.html", pages / "orphan.html"))
    assert 1 < len(times) < len(all_times) and times == all_times[-len(times):]


def test_residuals_add_up_to_the_score(pages):
    cells = blocks(pages / "compare.html", "table")[0]["cells"]
    rows = {cells[i]: cells[i + 1:i + 4] for i in range(0, len(cells), 4)}
    charts = blocks(pages / "compare.html", "chart")[1:]
    assert len(charts) == 7
    for chart in charts:
        likelihood, _, lacking = map(float, rows[chart["title"]])
        residuals = next(series["y"] for series in chart["series"] if series["residual"])
        assert -likelihood == pytest.approx(sum(r * r for r in residuals if r) / 2 + 12.5 * lacking, abs=1e-3)


def test_an_isolated_system_keeps_its_energy(pages):
    chart = next(chart for chart in blocks(pages / "merger.html", "chart") if chart["title"] == "Energy of all bodies")
    kinetic, _, total = (series["y"] for series in chart["series"])
    assert max(total) - min(total) < 0.02 * min(kinetic)


def test_mock_stars_leave_only_noise(pages):
    data, model, residual = (block["values"] for block in blocks(pages / "stripe.html", "map"))
    assert sum(data) == 30000 and sum(model) == pytest.approx(30000, rel=2e-3)
    known = [value for value in residual if value is not None]
    assert len(known) == len(residual) - 3 * 26  # the first cut covers three whole columns
    assert math.sqrt(sum(value * value for value in known) / len(known)) == pytest.approx(1, abs=0.1)
    background, stream = blocks(pages / "stripe.html", "cloud")[0]["groups"]
    assert stream["count"] / background["count"] == pytest.approx(math.exp(-1), rel=0.05)


@pytest.mark.parametrize("name", ["orphan", "merger", "compare", "grid", "mismatch", "stripe", "thin", "starless",
                                  "report_fit"])
def test_a_phone_draws_every_figure(pages, browser, name):
    browser.open(pages / f"{name}.html", width=360)
    inked = browser.evaluate(CANVASES + """.map(canvas =>
        canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(byte => byte > 0))""")
    assert len(inked) >= 4 and all(inked)
    assert browser.evaluate("document.documentElement.scrollWidth") == 360
    assert browser.complaints() == []
    if "HALOSTREAM_SCREENSHOTS" in os.environ:
        browser.screenshot(ROOT / os.environ["HALOSTREAM_SCREENSHOTS"] / f"{name}.png")


def test_the_controls_move_the_picture(pages, browser):
    def picture_after(action):
        return browser.evaluate(f"(async () => {{ {action}; return {CANVASES}[0].toDataURL(); }})()")

    def slide(frame):
        return picture_after(f"""const slider = document.querySelector('[type=range]');
                                 slider.value = {frame}; slider.dispatchEvent(new Event('input'))""")

    browser.open(pages / "orphan.html")
    last, first = picture_after(""), slide(0)
    assert browser.evaluate("document.querySelector('output').textContent") == "0.0000 Gyr"
    assert len({first, slide(30), last}) == 3 and slide(60) == last
    slide(58)
    assert last == picture_after("""const button = document.querySelector('button'); button.click();
        while (button.textContent !== 'Play') await new Promise(resume => setTimeout(resume, 20))""")
    assert last != picture_after("document.querySelectorAll('[type=checkbox]')[1].click()")
    assert browser.complaints() == []


def test_input_text_stays_text(pages, browser):
    for name, text in ("compare", MARKUP), ("report_fit", "</script><img"):
        browser.open(pages / f"{name}.html")
        assert text in browser.evaluate("document.querySelector('main').innerText")
        assert browser.evaluate("[document.images.length, document.scripts.length]") == [0, 2]
        assert browser.complaints() == []
