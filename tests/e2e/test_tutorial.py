"""The commands of docs/users/tutorial.md work, and give what it shows."""
import os
import re
import sys
from pathlib import Path

import pytest

from browser import CHROMIUM, Browser
from programs import BUILD, ROOT, run

TUTORIAL = (ROOT / "docs" / "users" / "tutorial.md").read_text()
TRUTHS = [[2e6, 2e7], [0.997, 0.57, -1, 158, 20, 2.1, 1.4, 1.2]]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """The folder that the commands were run in, and what they printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    path = os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    script = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL, re.DOTALL))
    return folder, run("bash", "-euc", script, cwd=folder, env={**os.environ, "PATH": path, "HALOSTREAM": str(ROOT)})


def table(text, index):
    rows = re.findall(r"parameter +value.*\n((?: +\d+ .*\n)+)", text)[index].splitlines()
    return [(float(row.split()[2]), float(row.split()[3])) for row in rows]


@pytest.mark.parametrize("index", [0, 1], ids=["dwarf", "stripe"])
def test_the_fit_is_the_one_shown_and_finds_the_truth(index, session):
    _, done = session
    for (value, error), (shown, shown_error), truth in zip(table(done.stdout, index), table(TUTORIAL, index),
                                                           TRUTHS[index], strict=True):
        assert abs(value - shown) < 0.1 * error and error == pytest.approx(shown_error, rel=0.05)
        assert abs(value - truth) < 4 * error


def test_the_dwarf_has_its_mass_again(session):
    _, done = session
    total, error = map(float, re.search(r"total (\S+) solMass \+- (\S+)", done.stdout).groups())
    assert abs(total - 2.2e7) < 3 * error < total and "warning" not in done.stderr


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_reports_load_with_their_pictures(session, tmp_path):
    folder, _ = session
    browser = Browser(tmp_path)
    try:
        for name, heading in ("fit", "Convergence"), ("scan", "Scan"), ("dwarf", "Samples of the posterior"):
            browser.open(folder / f"{name}.html")
            assert heading in browser.evaluate("document.body.innerText")
            assert browser.evaluate("document.querySelectorAll('canvas').length") > 3 and not browser.complaints()
    finally:
        browser.close()
