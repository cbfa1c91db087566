-- A cluster in a field that is not built in: Henon's isochrone, written in Lua. It runs on the CPU only.
-- Parameters: bodies, and time in Gyr.
local bodies, time = ...
bodies, time = bodies or 1000, time or 1

local galaxy = { mass = solarMassToMassUnit(2.4e11), core = 3.6 }
local cluster = { mass = 10, radius = 0.2 }

-- From Phi = -M / (b + sqrt(b^2 + r^2)). It must depend on its arguments alone: threads call it in any order.
local function acceleration(x, y, z)
   local s = sqrt(sqr(galaxy.core) + x * x + y * y + z * z)
   local k = -galaxy.mass / (s * sqr(galaxy.core + s))
   return k * x, k * y, k * z
end

function makePotential()
   return acceleration
end

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = calculateTimestep(cluster.mass, cluster.radius),
      eps2 = calculateEps2(bodies, cluster.radius, 0), theta = 1,
   }
end

-- The orbit functions need a built-in potential, so the cluster simply starts at 0.7 of the circular speed.
function makeBodies()
   local distance = 20
   local inward = -acceleration(distance, 0, 0)
   return predefinedModels.plummer{
      nbody = bodies, mass = cluster.mass, scaleRadius = cluster.radius, prng = DSFMT.create(argSeed),
      position = Vector.create(distance, 0, 0), velocity = Vector.create(0, 0.7 * sqrt(inward * distance), 0),
   }
end

function makeHistogram()
   return HistogramParams.create{
      phi = 0, theta = 0, psi = 0,
      lambdaStart = -180, lambdaEnd = 180, lambdaBins = 36, betaStart = -20, betaEnd = 20, betaBins = 1,
   }
end
