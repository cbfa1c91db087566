"""Every kernel is clean under Oclgrind, and gives the same bits whatever the size of its work-groups."""
import glob
import re

import pytest

from machines import EXAMPLES, mock, name_of, profile_section, rewrite
from programs import NBODY, ROOT, SEPARATION, THOROUGH, WORKUNITS, run

# Oclgrind 21.10 cannot run some of what its optimiser makes.
OCLGRIND = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNINITIALIZED": "1", "OCLGRIND_CHECK_API": "1",
            "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable", "OCLGRIND_MAX_ERRORS": "5"}
OCLGRIND_DRIVERS = glob.glob("/usr/lib/oclgrind/*-icd.so") + glob.glob("/usr/lib/*/oclgrind/*-icd.so")
needs_oclgrind = pytest.mark.skipif(not OCLGRIND_DRIVERS, reason="Oclgrind is not installed")
ON_DEVICE = ("--backend", "opencl", "--cl-cache", "")

# An LMC, quadrupoles, a massless body, two that a key cannot tell apart, and a root that grows.
WORKUNIT = """
local count, criterion = ...
function makeContext()
   return NBodyCtx.create{timeEvolve = 0.001, timestep = 0.001, eps2 = 1e-4, criterion = criterion, theta = 1,
      useQuad = true, treeRSize = 1, allowIncest = true, LMC = true, LMCmass = 4e5, LMCscale = 15}
end
function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{mass = 1.5e5, scale = 0.7},
      disk = Disk.miyamotoNagai{mass = 4.4e5, scaleLength = 6.5, scaleHeight = 0.26},
      disk2 = Disk.none{mass = 1},
      halo = Halo.nfw{vhalo = 155, scaleLength = 22}}
end
function makeBodies(context, potential)
   local at, velocity = Vector.create(10, 3, 5), Vector.create(0, 200, 0)
   reverseOrbit_LMC{potential = potential, position = at, velocity = velocity,
      LMCposition = Vector.create(-1, -41, -28), LMCvelocity = Vector.create(-57, -226, 221),
      LMCmass = 4e5, LMCscale = 15, LMCDynaFric = false, ftime = 0.001, tstop = 0.001, dt = 0.0001}
   local function body(mass, x)
      return Body.create{mass = mass, position = at + Vector.create(x, 0, 0), velocity = velocity}
   end
   return {body(0.1, 0), body(0.1, 1e-11), body(0, 1)}, predefinedModels.plummer{nbody = count - 3, mass = 10,
      scaleRadius = 0.2, position = at, velocity = velocity, prng = DSFMT.create(1)}
end
"""


def under_oclgrind(folder, program, *arguments, status=0):
    env = mock(MOCK_CL_OCLGRIND=OCLGRIND_DRIVERS[0], **OCLGRIND)
    return run(program, *ON_DEVICE, *arguments, cwd=folder, status=status, env=env)


def findings(done):
    """Each of Oclgrind's reports names the kernel, on a line of its own, unless it is about a call."""
    return re.findall(r"^(.*)\n\tKernel: |^(Oclgrind.*|OCLGRIND.*)", done.stderr, re.MULTILINE)


def small_runs(folder):
    """A simulator is so slow that the programs' own checks at the start must be left out."""
    (folder / "small.lua").write_text(WORKUNIT)
    stripe = (WORKUNITS / "stripe" / "astronomy_parameters.txt").read_text()
    for name, steps in (("r", 2), ("mu", 5), ("nu", 2)):
        stripe = re.sub(rf"(?m)^({name}\[min,max,steps\]:.*,) *\d+$", rf"\1 {steps}", stripe)
    (folder / "astronomy_parameters.txt").write_text(stripe.replace("convolve: 120", "convolve: 6"))
    stars = (WORKUNITS / "stripe" / "stars.txt").read_text().splitlines()[1:6]
    (folder / "stars.txt").write_text("\n".join(["5", *stars, ""]))

    bodies, limit = (150, 64) if THOROUGH else (45, 32)
    for gravity, criterion, count in (("reference", "TreeCode", bodies), ("fast", "TreeCode", bodies),
                                      ("reference", "Exact", 35)):
        yield NBODY, ("--cl-group-limit", limit, "--gravity", gravity, "-f", "small.lua", "-t", count, criterion)
        yield NBODY, ("--cl-group-limit", limit, "--gravity", gravity, "--stepping", "adaptive", "--step-accuracy", 2,
                      "-f", "small.lua", "-t", 35, criterion)
    for flags in (("-f",), ("-y",)) if THOROUGH else (("-f",),):
        yield SEPARATION, ("--cl-group-limit", limit, "--quadrature", "direct", *flags)


@needs_oclgrind
def test_every_kernel_is_clean_under_oclgrind(tmp_path):
    seen = set()
    for program, arguments in small_runs(tmp_path):
        run(program, "--backend", "scalar", "--seed", 1, "--result", "scalar.json", *arguments, cwd=tmp_path)
        done = under_oclgrind(tmp_path, program, "--cl-unchecked", "--profile", "--validate", "scalar.json", *arguments)
        assert not findings(done), done.stderr
        seen |= profile_section(done.stderr, "Kernel").keys()

    # The layer's own three run only in checks, so they come from a capture.
    run(NBODY, "--stop-after", 1, "--nthreads", 1, "--cl-cache", "", "--cl-capture", "checks", "--cl-capture-launches",
        "arithmetic,speed,single_speed", "-f", WORKUNITS / "orphan.lua", "-t", cwd=tmp_path, env=mock(), status=21)
    for path in (tmp_path / "checks").iterdir():
        done = under_oclgrind(tmp_path, NBODY, "--cl-replay", path)
        assert not findings(done), done.stderr
        seen.add(re.match(r"Kernel (\w+)", done.stdout)[1])

    sources = "".join(path.read_text() for path in (ROOT / "kernels").rglob("*.cl"))
    assert seen == set(re.findall(r"__kernel\b.*?\bvoid\s+(\w+)\(", sources, re.DOTALL))


@needs_oclgrind
def test_oclgrind_would_notice_a_missing_barrier(tmp_path):
    program, arguments = next(small for small in small_runs(tmp_path) if "Exact" in small[1])
    under_oclgrind(tmp_path, program, "--cl-capture", "captures", "--cl-capture-launches", "export_bodies",
                   "--cl-unchecked", *arguments)
    [path] = (tmp_path / "captures").iterdir()
    rewrite(path, b"barrier(CLK_LOCAL_MEM_FENCE);", b"(void) (CLK_LOCAL_MEM_FENCE);")
    assert findings(under_oclgrind(tmp_path, NBODY, "--cl-replay", path, status=None))


@pytest.mark.parametrize("example", EXAMPLES, ids=name_of)
@pytest.mark.parametrize("limit", [32, 64, 128, 256, 512, 1024] if THOROUGH else [32, 1024])
def test_the_work_group_limit_changes_no_bit(tmp_path, example, limit):
    done = example.validate(tmp_path, "--backend", "opencl", "--verbose", "--cl-group-limit", limit)
    assert max(map(int, re.findall(r"-DGROUP_SIZE=(\d+)", done.stderr))) <= limit
    if THOROUGH:
        run(example.program, "--self-test", *ON_DEVICE, "--cl-group-limit", limit, cwd=tmp_path)


def test_fast_gravity_is_the_same_a_million_softening_lengths_away(tmp_path):
    """There a device changes its way of making floats. Here that is about the size of the dwarf."""
    (tmp_path / "wide.lua").write_text(WORKUNIT.replace("eps2 = 1e-4", "eps2 = 1e-13"))
    arguments = ("--seed", 1, "--gravity", "fast", "-f", "wide.lua", "-t", 500, "TreeCode")
    assert "warning" not in run(NBODY, "--backend", "scalar", "--result", "cpu.json", *arguments, cwd=tmp_path).stderr
    run(NBODY, *ON_DEVICE, "--validate", "cpu.json", *arguments, cwd=tmp_path)
