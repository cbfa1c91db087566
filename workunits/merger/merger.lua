-- Two Plummer spheres fall together from a parabolic orbit, with no external field.
-- Parameters: bodies, time in Gyr, and the smaller sphere's share of the mass.
local bodies, time, share = ...
bodies, time, share = bodies or 3000, time or 1.5, share or 1 / 3

local mass, radius = 1000, 1 -- of the two together
local distance, pericentre = 8, 1

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = 2 * calculateTimestep(mass, radius),
      eps2 = calculateEps2(bodies, radius, 0), criterion = "SW93", theta = 1,
   }
end

function makePotential()
   return nil
end

function makeBodies()
   local prng = DSFMT.create(argSeed)
   local across = sqrt(2 * mass * pericentre) / distance
   local separation = Vector.create(0, distance, 0)
   local approach = Vector.create(across, -sqrt(2 * mass / distance - sqr(across)), 0)

   -- `lever` places it so that the centre of mass rests at the origin.
   local function sphere(part, lever)
      return predefinedModels.plummer{
         nbody = part * bodies, mass = part * mass, scaleRadius = radius * part ^ (1 / 3),
         position = lever * separation, velocity = lever * approach, prng = prng,
      }
   end
   return sphere(share, 1 - share), sphere(1 - share, -share)
end

-- Longitude, as seen from the Sun's place 8 kpc away.
function makeHistogram()
   return HistogramParams.create{
      phi = 0, theta = 0, psi = 0,
      lambdaStart = -60, lambdaEnd = 60, lambdaBins = 24, betaStart = -45, betaEnd = 45, betaBins = 1,
   }
end
