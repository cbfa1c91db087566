"""Every N-body conformance case, on each back end, with the same bits from all of them."""
import json
import shutil

import pytest
from programs import NBODY, ROOT, load_script, run

conformance = load_script(ROOT / "tests" / "conformance" / "run")
CASES = sorted(path.parent for path in (ROOT / "tests" / "conformance").glob("nbody-*/*/case.json"))
BACKENDS = {
    "scalar": ["--backend", "scalar"],
    "simd": ["--backend", "simd", "--nthreads", "3"],
    "opencl": ["--backend", "opencl"],
}
LUA_POTENTIALS = {"potential-lua", "invalid-lua-potential"}


def run_case(case, spec, flags, folder):
    """Checks the case, and returns what must not depend on the back end."""
    folder.mkdir()
    for path in [*case.iterdir(), *(case / name for name in spec.get("uses", []))]:
        if not path.name.startswith("expected"):
            shutil.copy(path, folder)
    simulates = not spec.get("fails") and "-f" in spec["args"] and "-v" not in spec["args"]
    record = ["--result", "result.json"] if simulates else []
    done = run(NBODY, "--seed", 1, *flags, *record, *spec["args"], cwd=folder, status=None)

    assert done.returncode >= 0 and (done.returncode != 0) == spec.get("fails", False), done.stderr
    assert done.returncode == spec.get("status", done.returncode), done.stderr
    written = {path.name: path.read_text() for path in folder.iterdir()}
    for check in spec["checks"]:
        conformance.apply_check(check, {"stdout": done.stdout, "stderr": done.stderr, **written}[check["in"]], case)

    result = json.loads(written.pop("result.json", "{}"))
    if simulates:
        assert result.pop("backend").startswith(flags[1])
        del result["timings"]
    # A histogram's comment header holds the date.
    data = {name: [line for line in text.splitlines() if not line.startswith("#")] for name, text in written.items()}
    return done.returncode, result, data, [line for line in done.stderr.splitlines() if line.startswith("<")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    spec = json.loads((case / "case.json").read_text())
    names = [name for name in BACKENDS if name != "opencl" or case.name not in LUA_POTENTIALS]
    first, *others = (run_case(case, spec, BACKENDS[name], tmp_path / name) for name in names)
    for name, other in zip(names[1:], others):
        assert other == first, f"{name} differs from {names[0]}"


def test_the_cases_are_found():
    assert len(CASES) >= 80
