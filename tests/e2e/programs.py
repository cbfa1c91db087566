"""Where the built programs and the test data are, and how to run them."""
import importlib.machinery
import importlib.util
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HALOSTREAM_BUILD", ROOT / "build"))
NBODY = BUILD / "bin" / "milkyway_nbody"
SEPARATION = BUILD / "bin" / "milkyway_separation"
WORKUNITS = ROOT / "workunits"
# Other people's data, which the repository does not hold. Tests that need it are skipped where it is absent.
PUBLIC_DATA = Path(os.environ.get("HALOSTREAM_PUBLIC_DATA", ROOT.parent / "shared" / "public-data"))
THOROUGH = bool(os.environ.get("HALOSTREAM_THOROUGH"))  # set by scripts/test --thorough

# Their reasons are in tests/allowed-skips.txt.
needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public data is not here")
thorough = pytest.mark.skipif(not THOROUGH, reason="it runs with scripts/test --thorough")


def load_script(path):
    """A Python script without a suffix, as a module."""
    loader = importlib.machinery.SourceFileLoader(path.name, str(path))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(loader.name, loader))
    loader.exec_module(module)
    return module


def run(program, *arguments, cwd, status=0, timeout=300, **options):
    """Runs a program to its end and checks its exit status (None accepts any)."""
    done = subprocess.run([str(program), *map(str, arguments)], cwd=cwd, text=True, errors="replace",
                          capture_output=True, timeout=timeout, **options)
    assert status is None or done.returncode == status, f"status {done.returncode}\n{done.stderr}"
    return done


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


def tags(text):
    """The result tags in a program's output, as {name: text}."""
    return {name: value.strip() for name, value in re.findall(r"<(\w+)>([^<]*)</\1>", text)}


def warnings_of_short_run(stderr):
    """All but the one that a run of a few steps rightly gets, for not reaching every bin of its data."""
    return [line for line in stderr.splitlines() if "warning" in line and "the model leaves" not in line]


def run_with_packages(code, *arguments, cwd):
    """Runs Python code that imports the packages of tests/requirements.txt."""
    run(ROOT / "scripts" / "python-packages", BUILD.resolve(), sys.executable, cwd=cwd, timeout=800)
    (cwd / ".galpyrc").write_text("[version-check]\ndo-check = False\n")  # or importing galpy calls PyPI
    environment = {**os.environ, "HOME": cwd, "MPLBACKEND": "agg", "PYTHONPATH": BUILD.resolve() / "python"}
    return run(sys.executable, "-c", code, *arguments, cwd=cwd, env=environment)
