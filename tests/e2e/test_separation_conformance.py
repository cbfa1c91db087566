"""Every separation conformance case, with each quadrature on each back end, and the same bits from all back ends."""
import json
import shutil

import pytest
from programs import PUBLIC_DATA, ROOT, SEPARATION, load_script, needs_public_data, run

conformance = load_script(ROOT / "tests" / "conformance" / "run")
CASES = sorted(path.parent for path in (ROOT / "tests" / "conformance" / "separation").glob("*/case.json"))
FULL_SIZE = sorted((ROOT / "bench" / "separation-full").iterdir())
BACKENDS = {"scalar": [], "simd": ["--nthreads", 3], "opencl": []}


def run_case(case, inputs, flags, folder):
    """Checks the case, and returns what must not depend on the back end."""
    spec = json.loads((case / "case.json").read_text())
    folder.mkdir()
    for path in [*case.iterdir(), *map(inputs, spec.get("uses", []))]:
        shutil.copy(path, folder)
    done = run(SEPARATION, *flags, "--result", "result.json", *spec["args"], cwd=folder, status=int("fails" in spec))
    files = {path.name: path.read_text(errors="replace") for path in folder.iterdir()}
    for check in spec["checks"]:
        conformance.apply_check(check, {"stdout": done.stdout, "stderr": done.stderr, **files}[check["in"]], case)
    result = json.loads(files.pop("result.json", "{}"))
    assert "fails" in spec or result["backend"].startswith(flags[1])
    return result.get("scores"), result.get("state_digest"), done.stdout, files


@pytest.mark.parametrize("quadrature", ["reduced", "direct"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, quadrature, tmp_path):
    scalar, simd, opencl = (
        run_case(case, case.joinpath, ["--backend", name, "--quadrature", quadrature, *flags], tmp_path / name)
        for name, flags in BACKENDS.items())
    assert simd == scalar and opencl == scalar


@needs_public_data
@pytest.mark.parametrize("case", FULL_SIZE, ids=lambda case: case.name)
def test_production_size_case(case, tmp_path):
    run_case(case, lambda name: PUBLIC_DATA / name.split("public-data/")[1], ["--backend", "simd"], tmp_path / "run")


def test_the_cases_are_found():
    assert len(CASES) >= 34 and len(FULL_SIZE) >= 13
