"""A small workunit whose parts a test can replace."""
from programs import NBODY, run

CPU = ["--backend", "simd", "--nthreads", 1]
DWARF = """
p = {...}
settings = {timeEvolve = 0.004, timestep = 0.001, eps2 = 1e-4, theta = 1}
grid = {phi = 128.79, theta = 54.39, psi = 90.7, lambdaStart = -12, lambdaEnd = 12, lambdaBins = 4,
        betaStart = -15, betaEnd = 15, betaBins = 1}
galaxy = Potential.create{spherical = Spherical.hernquist{mass = 1.5e5, scale = 0.7},
                          disk = Disk.miyamotoNagai{mass = 4.4e5, scaleLength = 6.5, scaleHeight = 0.26},
                          halo = Halo.logarithmic{vhalo = 74.6, scaleLength = 12, flattenZ = 1}}
mass, extra = 12, {}
function seed() return argSeed end
function makeContext() return NBodyCtx.create(settings) end
function makePotential() return galaxy end
function makeHistogram() return HistogramParams.create(grid) end
function makeBodies(ctx)
   local bodies = predefinedModels.plummer{
      nbody = 200, mass = mass, scaleRadius = 2, prng = DSFMT.create(seed()),
      position = lbrToCartesian(ctx, Vector.create(218, 53.5, 28.6)), velocity = Vector.create(-156, 79, 107)}
   for _, body in ipairs(extra) do bodies[#bodies + 1] = body end
   return bodies
end
"""


def simulate(folder, change, *arguments, backend=CPU, status=0):
    """Runs the dwarf, with `change` appended to its script."""
    (folder / "dwarf.lua").write_text(DWARF + change)
    return run(NBODY, *backend, "-f", "dwarf.lua", "--seed", 1, *arguments, cwd=folder, status=status)


def warnings(done):
    return [line for line in done.stderr.splitlines() if line.startswith("warning: ")]
