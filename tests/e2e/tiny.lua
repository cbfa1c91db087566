-- A stream that takes hundredths of a second to make, for searches of many runs.
local p = declareParameters{
   { name = "starMass",   unit = "solMass", default = 2e6, min = 1e6, max = 4e6, log = true },
   { name = "starRadius", unit = "pc",      default = 300, min = 200, max = 450 },
   { name = "age",        unit = "Gyr",     default = 0.3 },
}

function makeContext()
   return NBodyCtx.create{
      timeEvolve = p.age, timestep = 10 * Myr, eps2 = (100 * pc)^2, theta = 1, gravity = "fast", useBetaDisp = true,
   }
end

function makePotential()
   return Potential.named("MilkyWayPotential2022")
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit{
      potential = potential, position = Vector.create(-8, 0, 12), velocity = Vector.create(150, 0, 0),
      tstop = p.age, dt = 10 * Myr,
   }
   return predefinedModels.plummer{
      nbody = 300, mass = p.starMass * Msun, scaleRadius = p.starRadius * pc,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed), quiet = true,
   }
end

function makeHistogram()
   return HistogramParams.create{
      phi = 0, theta = 90, psi = 90,
      lambdaStart = -24, lambdaEnd = 24, lambdaBins = 8, betaStart = -20, betaEnd = 20, betaBins = 1,
   }
end
