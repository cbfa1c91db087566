"""Every method and back end refuses the same bodies, and names them. Orbits that cannot be followed are refused too."""
import pytest

from dwarfs import simulate

METHODS = {"exact": "settings.criterion = 'Exact'", "reference": "", "fast": "settings.gravity = 'fast'"}
BACK_ENDS = ["scalar", "simd", "opencl"]
# Its mass, id, position and velocity. Only a generator gives ids.
ADD = """do
   local mass, id, position, velocity = %s, %d, Vector.create(%s), Vector.create(%s)
   local body = predefinedModels.plummer{nbody = id, mass = 1, scaleRadius = 1, prng = DSFMT.create(1),
                                         position = Vector.create(), velocity = Vector.create()}[id]
   body.mass, body.position, body.velocity, extra[#extra + 1] = mass, position, velocity, body
end """


def refusal(folder, change, backend):
    done = simulate(folder, change, "-o", "out.txt", backend=["--backend", backend, "--nthreads", 2], status=3)
    assert not (folder / "out.txt").exists()
    [error] = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    return error


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("body, words", [
    (("1", 77, "0/0, 0, 0", "0, 0, 0"), "position (nan, 0, 0), which is not finite"),
    (("0", 77, "1, 0, 0", "0, 1/0, 0"), "velocity (0, inf, 0), which is not finite"),
    (("1", 77, "1, 0, 0", "1e157, 0, 0"), "velocity (1e+157, 0, 0), which is absurdly large"),
])
def test_a_bad_body_is_refused_even_without_a_step(body, words, method, tmp_path):
    change = ADD % body + METHODS[method] + " settings.Nstep_control, settings.Ntsteps = true, 0"
    assert f"body 201 (id 77) has the {words}" in refusal(tmp_path, change, "simd")


@pytest.mark.parametrize("backend", BACK_ENDS)
@pytest.mark.parametrize("method", METHODS)
def test_a_body_that_runs_away_on_the_way(method, backend, tmp_path):
    change = ADD % (0, 77, "1, 0, 0", "7e59, 0, 0") + "settings.timeEvolve, settings.timestep = 8, 2 " + METHODS[method]
    assert "body 201 (id 77) has the position (1.4e+60," in refusal(tmp_path, change, backend)


@pytest.mark.parametrize("backend", BACK_ENDS)
@pytest.mark.parametrize("method", METHODS)
def test_a_velocity_that_the_last_kick_spoils(method, backend, tmp_path):
    """The one step ends beside a huge mass, so no position ever shows the speed that it gives."""
    change = METHODS[method] + """
        settings.timeEvolve, settings.timestep, settings.eps2 = 1, 1, 1e80
        galaxy.spherical, galaxy.halo = Spherical.none{mass = 1}, Halo.plummer{mass = 1e70, scaleLength = 1}
        galaxy.disk = Disk.miyamotoNagai{mass = 1e-30, scaleLength = 1, scaleHeight = 1}
        function makeBodies() return extra end
    """ + ADD % (1e-30, 76, "0, 1e49, 0", "1, 1, 1") + ADD % (1e-30, 77, "1e50, 1, 0", "-1e50, 0, 0")
    assert "body 2 (id 77) has the velocity" in refusal(tmp_path, change, backend)


@pytest.mark.parametrize("backend", BACK_ENDS)
@pytest.mark.parametrize("method", ["reference", "fast"])
def test_twins_are_named(method, backend, tmp_path):
    twins = ADD % (1, 71, "1, 2, 3", "0, 0, 0") + ADD % (1, 72, "2, 2, 3", "0, 0, 0") + \
        ADD % (1, 73, "1, 2, 3", "5, 0, 0")
    assert "body 201 (id 71) and body 203 (id 73) are at the same place, (1, 2, 3)" in \
        refusal(tmp_path, twins + METHODS[method], backend)


@pytest.mark.parametrize("backend", BACK_ENDS)
def test_bodies_that_meet_on_the_way_are_named(backend, tmp_path):
    change = ("settings.timeEvolve, settings.timestep, galaxy = 8, 1 function makeBodies() return extra end " +
              ADD % (1e-30, 5, "4, 1, 1", "-1, 0, 0") + ADD % (1e-30, 6, "9, 9, 9", "0, 0, 0") +
              ADD % (1e-30, 7, "-2, 1, 1", "1, 0, 0"))
    assert "body 1 (id 5) and body 3 (id 7) are at the same place, (1, 1, 1)" in refusal(tmp_path, change, backend)


def test_the_body_that_is_too_far_for_fast_gravity_is_named(tmp_path):
    assert "body 201 (id 77)" in refusal(tmp_path, ADD % (1, 77, "1e15, 0, 0", "0, 0, 0") + METHODS["fast"], "simd")


ORBITS = ["reverseOrbit{potential = POTENTIAL, position = v, velocity = v, tstop = TIME, dt = 0.01}",
          "reverseOrbit(POTENTIAL, v, v, TIME, 0.01)", "PrintReverseOrbit(POTENTIAL, v, v, TIME, 0.1, 0.01)",
          "reverseOrbit_LMC(POTENTIAL, v, v, 2 * v, v, 1e5, 15, 0.5, 0, TIME, 0.1, 0.01)"]


def orbit(folder, call, potential="given", time=0.1, change="", status=13):
    call = call.replace("POTENTIAL", potential).replace("TIME", str(time))
    script = f"local make = makeBodies function makeBodies(ctx, given) {call} return make(ctx) end"
    return simulate(folder, f"v = Vector.create(9, 8, 7) {change} {script}", "-v", status=status).stderr


@pytest.mark.parametrize("call", ORBITS)
def test_a_negative_tstop_is_refused(call, tmp_path):
    assert "tstop is how long to go back for, so it must be 0 or more, not -0.5" in orbit(tmp_path, call, time=-0.5)
    orbit(tmp_path, call, time=0, status=0)


@pytest.mark.parametrize("call, name", zip(ORBITS[2:], ["tstopf", "ftime"]))
def test_a_negative_forward_time_is_refused(call, name, tmp_path):
    assert f"{name} is how long" in orbit(tmp_path, call.replace("0.1, 0.01", "-0.1, 0.01"))


@pytest.mark.parametrize("potential", ["given", "makePotential()"])
@pytest.mark.parametrize("call", ORBITS)
def test_an_orbit_in_a_lua_potential_passes_on_its_failure(call, potential, tmp_path):
    change = "function makePotential() return function(x, y, z) return -x, -y, %s end end"
    orbit(tmp_path, call, potential, change=change % "-z", status=0)
    assert "the potential function" in orbit(tmp_path, call, potential, change=change % "0 / 0")
