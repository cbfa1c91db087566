local mass, radius = ...

function makeContext()
   return NBodyCtx.create{
      timeEvolve = 0.04, timestep = 0.001, eps2 = 1e-3, theta = 0.8, treeRSize = 0.5,
   }
end

function makePotential()
   return function(x, y, z)
      local k = -4e5 / cube(sqrt(x * x + y * y + z * z + 25))
      return k * x, k * y, k * z
   end
end

function makeBodies(ctx, potential)
   local position, velocity = Vector.create(1, -3, 3), Vector.create(60, 110, 50)
   return predefinedModels.plummer{
      nbody = 100, mass = mass, scaleRadius = radius,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end

function makeHistogram()
   return HistogramParams.create{
      phi = 0, theta = 0, psi = 0,
      lambdaStart = -6, lambdaEnd = 18, lambdaBins = 8, betaStart = -60, betaEnd = 60, betaBins = 1,
   }
end
