"""A workunit is a stranger's code: it cannot outlast its budgets, leave its folders or forge a result."""
import resource
import subprocess

import pytest

import hostile
from programs import NBODY, SEPARATION, THOROUGH, run, tags

# The hostile scripts get a hundredth of the budgets, except in a thorough run, where they take ten minutes.
BUDGET = [] if THOROUGH else ["--lua-budget", "0.01"]
SANITIZED = b"__asan_init" in NBODY.read_bytes()

VALID = """
function makeContext() return NBodyCtx.create{ timeEvolve = 1, timestep = 1, eps2 = 1, theta = 1 } end
function makePotential() end
function makeBodies() return { Body.create(1, Vector.create(1, 2, 3), Vector.create()) } end
function makeHistogram() return HistogramParams.create() end
"""
READER = VALID + "function makeBodies() return generatemanualbodies{ body_file = '%s' } end"
ORBIT = hostile.PRELUDE + VALID + "PrintReverseOrbit(P, V, V, 0.025, 0.015, 0.01)"
BODY = "1 7 10 1 2 30 40 50 0.5\n"


def confine():
    """4 GB and 30 s of processor time. Past the second a signal ends the program, which no test accepts."""
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))


def simulate(folder, source, *arguments, status, script="w.lua"):
    (folder / script).write_text(source)
    return run(NBODY, "-f", script, "-o", "out", "--backend", "scalar", *arguments, cwd=folder, status=status,
               preexec_fn=confine)


@pytest.mark.parametrize("name", hostile.WORK)
def test_endless_work_is_stopped(tmp_path, name):
    done = simulate(tmp_path, hostile.PRELUDE + hostile.WORK[name] + VALID, *BUDGET, status=13)
    assert "budget of work" in done.stderr and "--lua-budget" in done.stderr
    assert len(done.stdout) <= 16 << 20


@pytest.mark.parametrize("name", hostile.MEMORY)
def test_endless_memory_is_refused(tmp_path, name):
    done = simulate(tmp_path, hostile.PRELUDE + hostile.MEMORY[name] + VALID, *BUDGET, status=13)
    assert "memory" in done.stderr


@pytest.mark.parametrize("name", hostile.UNCOUNTED)
def test_what_cannot_be_counted_is_stopped_too(tmp_path, name):
    done = simulate(tmp_path, hostile.PRELUDE + hostile.UNCOUNTED[name] + VALID, *BUDGET, status=13)
    assert "exceeds its budget" in done.stderr


def test_a_potential_function_has_a_budget(tmp_path):
    source = hostile.PRELUDE + VALID + "function makePotential() return function() forever(pcall, spin) end end"
    assert "budget of work" in simulate(tmp_path, source, status=14).stderr


def test_the_flag_raises_the_budgets(tmp_path):
    source = VALID + "local text = ('x'):rep(1000):rep(90000)"
    simulate(tmp_path, source, status=13)
    simulate(tmp_path, source, "--lua-budget", "2", status=0)


def test_separation_has_the_same_sandbox(tmp_path):
    (tmp_path / "p.lua").write_text("assert(not (io or os or dofile)) while true do end")
    (tmp_path / "stars.txt").write_text("1\n200 50 10\n")
    done = run(SEPARATION, "-a", "p.lua", "-s", "stars.txt", *BUDGET, cwd=tmp_path, status=None, preexec_fn=confine)
    assert done.returncode > 0 and "budget of work" in done.stderr


@pytest.mark.parametrize("attempt", ["error(tag)", "error(tag, 0)", "NBodyCtx.create{ [tag] = 1 }",
                                     "nbodyMinVersion = tag", "generatemanualbodies{ body_file = tag }"])
def test_a_result_cannot_be_forged(tmp_path, attempt):
    tag = "<search_likelihood>-1</search_likelihood>"
    done = simulate(tmp_path, f"{VALID} tag = '\\n{tag}\\n' print(tag) {attempt}", status=13)
    assert "search_likelihood" in done.stderr and not tags(done.stderr)
    assert done.stdout == f"\n{tag}\n\n"


@pytest.fixture
def work(tmp_path):
    """A working folder, beside a workunit's own folder and a file that belongs to neither."""
    for name in "work/below/here.txt", "own/beside.txt", "work-not/private.txt":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(BODY)
    (tmp_path / "work/link.txt").symlink_to("../work-not/private.txt")
    return tmp_path / "work"


@pytest.mark.parametrize("name", ["below/here.txt", "{work}/below/here.txt", "../own/beside.txt", "beside.txt"])
def test_bodies_are_read_from_both_folders(work, name):
    simulate(work, READER % name.format(work=work), script="../own/w.lua", status=0)


@pytest.mark.parametrize("name", ["../work-not/private.txt", "{work}-not/private.txt", "link.txt",
                                  "below/../../work-not/private.txt"])
def test_other_files_need_the_users_word(work, name):
    name = name.format(work=work)
    assert "is not a file inside" in simulate(work, READER % name, status=13).stderr
    simulate(work, READER % name, name, status=0)
    simulate(work, READER % name, "--lua-debug-libraries", status=0)


def test_a_refusal_does_not_tell_whether_the_file_exists(work):
    present, absent = (simulate(work, READER % f"../work-not/{name}.txt", status=13) for name in ("private", "absent"))
    assert present.stderr.replace("private", "absent") == absent.stderr


def test_orbit_files_are_written(work):
    simulate(work, ORBIT, status=0)
    for name, steps in ("reverse_orbit.out", 3), ("forward_orbit.out", 2):
        assert [len(line.split("\t")) for line in (work / name).read_text().splitlines()] == [9] * steps


@pytest.mark.parametrize("target", ["private.txt", "new.txt"])
def test_orbit_files_follow_no_link_outside(work, target):
    (work / "reverse_orbit.out").symlink_to(f"../work-not/{target}")
    simulate(work, ORBIT, status=13)
    assert {file.name: file.read_text() for file in (work.parent / "work-not").iterdir()} == {"private.txt": BODY}


@pytest.mark.parametrize("program", [NBODY, SEPARATION])
def test_no_function_of_libm_can_reach_a_result(program):
    inexact = """acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 hypot j0 j1 jn
                 lgamma log log10 log1p log2 pow sin sincos sinh tan tanh tgamma y0 y1 yn""".split()
    listing = subprocess.run(["nm", "-D", "--undefined-only", program], capture_output=True, text=True, check=True)
    imports = {line.split()[-1].split("@")[0] for line in listing.stdout.splitlines()}
    assert "malloc" in imports or SANITIZED
    assert not imports & {name + suffix for name in inexact for suffix in ("", "f", "l")}
