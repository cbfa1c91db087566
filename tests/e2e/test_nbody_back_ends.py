"""Every back end writes the same bytes. A thorough run takes all of orphan.lua."""
import re
import sys

import pytest

from programs import NBODY, ROOT, THOROUGH, run, tags

BENCH = ROOT / "bench"
BACK_ENDS = ["--backend scalar", "--backend simd -n 1", "--backend simd -n 2", "--backend simd -n 5",
             "--backend opencl"]
ORPHAN_TIME = 4 if THOROUGH else 0.004
WORKUNITS = {
    **{f"dwarf-{bodies}": ["-f", BENCH / "dwarf.lua", "-m", bodies, 3] for bodies in (1, 2, 33, 5000)},
    "deep": ["-f", ROOT / "tests" / "e2e" / "deep.lua"],
    "cluster": ["-f", BENCH / "cluster.lua", "TreeCode", "plummer", 1, 1e-6, 1500, 1000, 1, 0, 0, 0, 155, 0.1, 1e-4, 1,
                0, 0],
    "orphan": ["-f", BENCH / "orphan.lua", "-h", BENCH / "orphan-stock" / "data.hist", ORPHAN_TIME, 1, 0.2, 0.2, 12,
               0.2, 2000],
}


@pytest.mark.parametrize("method", ["reference", "fast"])
@pytest.mark.parametrize("name", WORKUNITS)
def test_same_bytes(name, method, tmp_path):
    results = []
    for flags in BACK_ENDS:
        done = run(NBODY, *flags.split(), "--gravity", method, "-e", 1, "-w", -1, "-o", "out.txt", "--result",
                   "result.json", *WORKUNITS[name], cwd=tmp_path, timeout=900)
        assert f"Back end: {flags.split()[1]}" in done.stderr
        results.append(((tmp_path / "out.txt").read_bytes(), tags(done.stderr)))
        assert results[-1] == results[0], flags
        # The result file's digests cover the bits that the text rounds away.
        if len(results) == 1:
            (tmp_path / "result.json").rename(tmp_path / "first.json")
        else:
            run(NBODY, "--compare", "first.json", "result.json", cwd=tmp_path)


def force_errors(shape, theta, method, folder):
    done = run(NBODY, "--force-error", "--gravity", method, "-e", 1, "-f", BENCH / "shapes.lua", shape, 3000, 1, theta,
               cwd=folder)
    return [float(word) for word in re.findall(r"(?:median|percentile) (\S+)", done.stdout)]


@pytest.mark.parametrize("shape", ["sphere", "stream", "far", "pair"])
def test_tree_forces_approach_direct_summation(shape, tmp_path):
    for theta, median, tail in (1, 1e-2, 8e-2), (0.5, 1e-3, 8e-3), (0, 1e-14, 1e-13):
        reference, fast = (force_errors(shape, theta, method, tmp_path) for method in ("reference", "fast"))
        assert fast[0] <= reference[0] < median
        assert fast[1] <= reference[1] < tail


@pytest.mark.parametrize("shape", ["clump", "knot"])
def test_fast_gravity_sees_a_light_clump_in_a_heavy_host(shape, tmp_path):
    for theta in 1, 0.5:
        reference, fast = (force_errors(shape, theta, method, tmp_path) for method in ("reference", "fast"))
        assert fast[0] <= reference[0] and fast[1] <= reference[1]


def test_fast_gravity_is_right_for_clusters_inside_a_dwarf(tmp_path):
    done = run(sys.executable, "-B", BENCH / "clusters", "--cases", 36, "--most-bodies", 5000, cwd=tmp_path,
               status=None)
    assert done.returncode == 0 and "36 of 36 cases" in done.stdout, done.stdout + done.stderr
