-- A globular cluster on an orbit through the inner Galaxy, where the rotating bar shakes it.
-- Parameters: bodies, time in Gyr, and the bar's pattern speed in rad/Gyr.
local bodies, time, patternSpeed = ...
bodies, time, patternSpeed = bodies or 2000, time or 0.5, patternSpeed or 39

local mass, radius = solarMassToMassUnit(1e5), 0.03

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = calculateTimestep(mass, radius),
      eps2 = calculateEps2(bodies, radius, 0), theta = 0.8,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.plummer{ mass = solarMassToMassUnit(5e9), scale = 0.3 },
      disk = Disk.miyamotoNagai{ mass = solarMassToMassUnit(6e10), scaleLength = 3, scaleHeight = 0.28 },
      -- A bar goes in disk2. It is at startAngle today, which is the end of the run.
      disk2 = Disk.orbitingBar{
         mass = solarMassToMassUnit(1e10), scaleLength = 4, patternSpeed = patternSpeed, startAngle = d2r(28),
      },
      halo = Halo.nfw{ vhalo = 165, scaleLength = 16 },
   }
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit{
      potential = potential, tstop = ctx.timeEvolve, dt = ctx.timestep / 10,
      position = Vector.create(-4, 1, 1.5), velocity = Vector.create(60, 170, 40),
   }
   return predefinedModels.plummer{
      nbody = bodies, mass = mass, scaleRadius = radius,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end

-- With all three angles 0, lambda is Galactic longitude and beta is minus the latitude.
function makeHistogram()
   return HistogramParams.create{
      phi = 0, theta = 0, psi = 0,
      lambdaStart = -45, lambdaEnd = 75, lambdaBins = 40, betaStart = -60, betaEnd = 60, betaBins = 1,
   }
end
