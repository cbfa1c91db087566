"""The commands of docs/users/tutorial.md work, and give what it shows."""
import os
import re
import sys
from pathlib import Path

import pytest

from browser import CHROMIUM, Browser
from programs import BUILD, ROOT, run

TUTORIAL = (ROOT / "docs" / "users" / "tutorial.md").read_text()
TRUTH = [0.997, 0.57, -1, 158, 20, 2.1, 1.4, 1.2]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """The folder that the commands were run in, and what they printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    path = os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    script = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL, re.DOTALL))
    return folder, run("bash", "-euc", script, cwd=folder, env={**os.environ, "PATH": path, "HALOSTREAM": str(ROOT)})


def first_table(text):
    rows = re.search(r"parameter +value.*\n((?: +\d+ .*\n)+)", text)[1].splitlines()
    return [(float(row.split()[2]), float(row.split()[3])) for row in rows]


def test_the_fit_is_the_one_shown_and_finds_the_truth(session):
    _, done = session
    for (value, error), (shown, shown_error), truth in zip(first_table(done.stdout), first_table(TUTORIAL), TRUTH,
                                                           strict=True):
        assert abs(value - shown) < 0.1 * error and error == pytest.approx(shown_error, rel=0.05)
        assert abs(value - truth) < 4 * error


def test_the_dwarf_has_its_mass_again(session):
    folder, _ = session
    assert float((folder / "dwarf.txt").read_text().split()[7]) == pytest.approx(12, rel=0.1)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_reports_load_with_their_pictures(session, tmp_path):
    folder, _ = session
    browser = Browser(tmp_path)
    try:
        for name, heading in ("fit", "Convergence"), ("scan", "Scan"), ("dwarf", "Ensemble"):
            browser.open(folder / f"{name}.html")
            assert heading in browser.evaluate("document.body.innerText")
            assert browser.evaluate("document.querySelectorAll('canvas').length") > 3 and not browser.complaints()
    finally:
        browser.close()
