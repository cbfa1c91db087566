"""Workunits written on the spot, and what comes of them."""
import numpy as np

from dwarfs import CPU
from programs import NBODY, run, tags

BACK_ENDS = [["--backend", name] for name in ("scalar", "simd", "opencl")]
PLAIN = """
p = {...}
V = Vector.create
settings = {timeEvolve = 0.001, timestep = 0.001, eps2 = 1e-4, criterion = "Exact"}
bodies = {Body.create{mass = 1, position = V(1, 2, 3), velocity = V(0, 0, 0)}}
grid = HistogramParams.create()
function makeContext() return NBodyCtx.create(settings) end
function makePotential() return galaxy end
function makeHistogram() return grid end
function makeBodies(ctx) return bodies end
function show(...)
   for _, item in ipairs{...} do
      for _, number in ipairs(type(item) == "number" and {item} or {item.x, item.y, item.z}) do
         print("shown", ("%.17g"):format(number))
      end
   end
end
"""


def play(folder, script, *arguments, backend=CPU, status=0):
    """Runs a workunit of one body at rest, with `script` appended."""
    (folder / "script.lua").write_text(PLAIN + script)
    return run(NBODY, *backend, "-f", "script.lua", "--seed", 1, *arguments, cwd=folder, status=status)


def shown(done):
    """The numbers that the script gave to `show`."""
    return [float(line.split()[1]) for line in (done.stdout + done.stderr).splitlines() if line.startswith("shown")]


def refusal(folder, script, *arguments):
    return play(folder, script, "-v", *arguments, status=13).stderr


def read_bodies(path):
    """The columns of an ECSV output, with all their bits."""
    rows = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return np.genfromtxt(rows, names=True, ndmin=1)


def vectors(bodies, prefix=""):
    return np.column_stack([bodies[prefix + axis] for axis in "xyz"])


def play_everywhere(folder, script, *arguments):
    """The last run and its bodies, once every back end has given the same bits."""
    outcomes = []
    for backend in BACK_ENDS:
        done = play(folder, script, "-o", "out.ecsv", *arguments, backend=backend)
        assert f"Back end: {backend[1]}" in done.stderr
        bodies = read_bodies(folder / "out.ecsv")
        outcomes.append((bodies.tobytes(), tags(done.stderr), shown(done)))
        assert outcomes[-1] == outcomes[0], backend
    return done, bodies
