local mass, radius = ...

function makeContext()
   return NBodyCtx.create{
      timeEvolve = 0.04, timestep = 0.001, eps2 = 1e-3, theta = 0.8, treeRSize = 0.5,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 152954.402, scale = 0.7 },
      disk = Disk.miyamotoNagai{ mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26 },
      halo = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12, flattenZ = 1 },
   }
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit{
      potential = potential, tstop = 0.8 * ctx.timeEvolve, dt = ctx.timestep / 10,
      position = Vector.create(2, 1, 4), velocity = Vector.create(40, 170, 30),
   }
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
