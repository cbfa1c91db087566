-- A run with all that a checkpoint must hold: the LMC, a bar with calibration passes, a best-likelihood window, and a
-- root that grows. Parameters: bodies and steps. The sample checkpoint is tied to these very bytes: do not edit.
local bodies, steps = ...
local time = 0.04

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = time / steps * (1 + 1e-9), eps2 = 1e-3, theta = 0.8, treeRSize = 0.5,
      LMC = true, LMCmass = 449865.888, LMCscale = 15, LMCDynaFric = true, coulomb_log = 0.47,
      calibrationRuns = 1, useBestLike = true, BestLikeStart = 0.5, useVlos = true,
      BetaSigma = 2.5, VelSigma = 2.5, DistSigma = 2.5, PMSigma = 2.5,
      BetaCorrect = 1.111, VelCorrect = 1.111, DistCorrect = 1.111, PMCorrect = 1.111,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 152954.402, scale = 0.7 },
      disk = Disk.miyamotoNagai{ mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26 },
      disk2 = Disk.orbitingBar{ mass = 45000, scaleLength = 4, patternSpeed = 39, startAngle = 0.49 },
      halo = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12, flattenZ = 1 },
   }
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit_LMC{
      potential = potential, tstop = 0.8 * time, ftime = time, dt = ctx.timestep / 10,
      position = Vector.create(2, 1, 4), velocity = Vector.create(40, 170, 30),
      LMCposition = Vector.create(-1.1, -41.1, -27.9), LMCvelocity = Vector.create(-57, -226, 221),
      LMCmass = ctx.LMCmass, LMCscale = ctx.LMCscale, LMCDynaFric = true, coulomb_log = ctx.coulomb_log,
   }
   return predefinedModels.plummer{
      nbody = bodies, mass = 12, scaleRadius = 0.3,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end

function makeHistogram()
   return HistogramParams.create{
      phi = 0, theta = 0, psi = 0,
      lambdaStart = -6, lambdaEnd = 18, lambdaBins = 8, betaStart = -60, betaEnd = 60, betaBins = 1,
   }
end
