"""The LMC's profiles, friction and frame terms since version 1.94, and the halo that came with them."""
import pytest
from pytest import approx

from programs import NBODY, WORKUNITS, run
from scripts import play, play_everywhere, read_bodies, refusal, shown, vectors

ORBIT = """
galaxy = Potential.create{spherical = Spherical.hernquist{mass = 152954.402, scale = 0.7},
                          disk = Disk.miyamotoNagai{mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26},
                          halo = Halo.logarithmic{vhalo = 74.61, scaleLength = 12, flattenZ = 1}}
nbodyMinVersion = "1.95"
lmc = {LMCfunction = p[1] or 1, LMCmass = p[2] or 449865.888, LMCscale = p[3] or 15, LMCscale2 = p[4] or 0,
       LMCDynaFric = true, coulomb_log = 15}
orbit = {potential = galaxy, position = V(-11, -14, 15), velocity = V(-185, 55, 147), tstop = 1, ftime = 1.02,
         LMCposition = V(-0.52, -40.8, -26.5), LMCvelocity = V(-58.2, -231, 226)}
for key, value in pairs(lmc) do settings[key], orbit[key] = value, value end
settings.LMC, settings.timeEvolve = true, 1.02
function go_back() return reverseOrbit_LMC(orbit) end
function makeBodies(ctx)
   orbit.dt = ctx.timestep / 10
   local position, velocity, cloud = go_back()
   show(position, cloud)
   return {Body.create{mass = 1, position = position, velocity = velocity}}
end
"""
# The LMC rests at the centre of a Galaxy of no mass, where the frame term is 0.
AT_REST = """
galaxy = Potential.create{spherical = Spherical.none{mass = 1}, disk = Disk.none{mass = 1}, halo = Halo.none{mass = 1}}
settings.LMC = true
settings.LMCfunction, settings.LMCmass, settings.LMCscale, settings.LMCscale2 = p[1], p[2], p[3], p[4]
settings.timeEvolve, settings.timestep = 1e-12, 1e-12
reverseOrbit_LMC(galaxy, V(1, 0, 0), V(0, 0, 0), V(0, 0, 0), V(0, 0, 0), p[1], p[2], p[3], p[4], 0, 0, 0, 0, 1e-13)
bodies[1].position = V(p[5], p[5], p[5])
"""


@pytest.mark.parametrize("profile, pull", [
    ((1, 202439.64970382853, 8.32, 0, 10), -285.34056426), ((2, 202439.64970382853, 5.45, 0, 10), -225.418475127),
    ((3, 2336886.4425964956, 39.8, 16.6, 5), -574.520604486), ((3, 2336886.4425964956, 39.8, 16.6, 10), -392.688969373),
    ((2.4, 1e5, 5, 0, 0), 0), ((3, 1e5, 0, 2, 0), 0)])
def test_the_profiles_pull(profile, pull, tmp_path):
    _, bodies = play_everywhere(tmp_path, AT_REST, *profile)
    assert bodies["v_x"][0] / 1e-12 == approx(pull, abs=1e-8)


@pytest.mark.parametrize("profile, dwarf, cloud, end", [
    ((1,), (18.85418538, 94.24633869, -63.29618150), (39.84446676, 201.90123065, -119.47185097),
     (-14.54836161, -12.80801442, 17.75460913)),
    ((2,), (19.39843038, 83.20370877, -50.25903691), (41.41791798, 201.38279556, -130.56653832),
     (-14.55506339, -12.80145757, 17.75393005)),
    ((3, 2336886.44, 39.8, 16.6), (21.33195245, 80.55752379, -47.27256891), (46.80824904, 222.49468818, -151.57424284),
     (-14.56106109, -12.79743572, 17.75665503))])
def test_an_orbit_back_and_forth(profile, dwarf, cloud, end, tmp_path):
    done, bodies = play_everywhere(tmp_path, ORBIT, *profile)
    assert shown(done) == approx(dwarf + cloud, abs=1e-7)
    assert vectors(bodies)[0] == approx(end, abs=1e-7)


def test_the_positional_form_has_fourteen_arguments(tmp_path):
    positional = """function go_back() local o = orbit return reverseOrbit_LMC(o.potential, o.position, o.velocity,
        o.LMCposition, o.LMCvelocity, 3, o.LMCmass, o.LMCscale, o.LMCscale2, 15, 1, 1, 1.02, o.dt) end"""
    named, placed = (shown(play(tmp_path, ORBIT + form, "-v", 3, 2e6, 40, 17)) for form in ("", positional))
    assert named == placed and len(named) == 6


@pytest.mark.parametrize("change, words", [
    ("orbit.LMCfunction = 4", "LMCfunction must be"), ("settings.LMCfunction = 0.4", "LMCfunction must be"),
    ("settings.LMCfunction = 0 / 0", "LMCfunction must be"), ("orbit.LMCfunction = 3", "LMCscale2"),
    ("settings.LMCfunction, settings.LMCscale = 2, -1", "LMCscale that is finite"),
    ("settings.coulomb_log = nil", "coulomb_log is a length"), ("orbit.coulomb_log = nil", "coulomb_log is a length")])
def test_what_is_out_of_range_is_refused(change, words, tmp_path):
    assert words in refusal(tmp_path, ORBIT + change)


def test_an_unused_lmc_is_not_checked(tmp_path):
    play(tmp_path, "settings.LMCfunction = 7", "-v")


def test_the_body_output_says_where_the_lmc_is_and_reads_back(tmp_path):
    script = ORBIT + "settings.timeEvolve, orbit.ftime = 1, 1"
    play(tmp_path, script, "-o", "new.txt")
    line = (tmp_path / "new.txt").read_text().splitlines()[3]
    assert line.startswith("LMC position = ") and ",   LMC velocity = " in line and line.endswith(", ")
    assert [float(word) for word in line[15:].split(",")[:3]] == approx([-0.52, -40.8, -26.5], abs=0.5)
    play(tmp_path, script, "-o", "old.txt", "--rules", "1.93")
    assert "LMC" not in (tmp_path / "old.txt").read_text()
    play(tmp_path, "bodies = predefinedModels.manual_bodies{body_file = 'new.txt'}", "-o", "again.ecsv")
    assert vectors(read_bodies(tmp_path / "again.ecsv"))[0] == approx([-11, -14, 15], abs=1)


def test_the_halo_of_erkal(tmp_path):
    _, bodies = play_everywhere(tmp_path, """
        halo = Halo.sphericalnfwerkal{mass = 3.6e6, scaleLength = 16}
        assert(halo.type == "sphericalnfwerkal" and halo.mass == 3.6e6 and haloModels.sphericalnfwerkal)
        galaxy = Potential.create{spherical = Spherical.none{mass = 1}, disk = Disk.none{mass = 1}, halo = halo}
        settings.timeEvolve, settings.timestep, bodies[1].position = 1e-12, 1e-12, V(-11, -14, 15)""")
    assert vectors(bodies, "v_")[0] / 1e-12 == approx([517.495153754, 658.630195687, -705.675209664], abs=1e-8)


def test_a_task_of_the_grid_has_its_steps_softening_and_orbit(tmp_path):
    (tmp_path / "task.lua").write_text((WORKUNITS / "grid-task" / "grid-task.lua").read_text() + """
        local go_back, make_context = reverseOrbit_LMC, makeContext
        function reverseOrbit_LMC(orbit)
           local ends = {go_back(orbit)}
           for i = 1, 3 do for _, axis in ipairs{"x", "y", "z"} do print("shown", ends[i][axis]) end end
           return unpack(ends)
        end
        print("shown", makeContext().timestep) print("shown", makeContext().eps2)
        for _, eps2 in ipairs{calculateEps2Dwarf(stars, dark, 20000, 40000)} do print("shown", eps2) end""")
    done = run(NBODY, "-v", "-f", "task.lua", cwd=tmp_path)
    assert "(3418 steps)" in done.stdout and "Rules: 1.95" in done.stdout
    assert shown(done)[0] == approx(7.298163e-4, rel=1e-7)
    assert shown(done)[1:5] == approx([4.745778112e-6, 1.193995633e-6, 1.193995633e-6, 1.645047401e-6], rel=1e-9, abs=0)
    assert shown(done)[5:] == approx([-15.73887192, 39.16726366, 1.32086209, 40.06370900, 172.51465752, -104.67697324,
                                      84.08609501, 469.57927895, -219.26014290], abs=1e-7)
