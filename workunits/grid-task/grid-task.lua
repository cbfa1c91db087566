-- The settings of a task that MilkyWay@home sent for version 1.94: two Plummer spheres, the LMC, and a score that
-- includes angular momentum. The defaults are that task's parameters.
nbodyMinVersion = "1.94"

local given = { ... }
local function parameter(i, default)
   local value = given[i] and assert(tonumber(given[i]), "not a number") or default
   return floor(value * 1e9 + 0.5) / 1e9
end

local age         = parameter(1, 2.4456)
local timeRatio   = parameter(2, 1)        -- the age, over how far back the orbit is traced
local starRadius  = parameter(3, 0.255837)
local radiusShare = parameter(4, 0.406315) -- the stars' share of the two radii
local starMass    = parameter(5, 11.4395)
local massShare   = parameter(6, 0.544363)
local today       = Vector.create(258, parameter(7, 47.4843), parameter(8, 20.4482)) -- l, b and distance
local motion      = Vector.create(parameter(9, -199.889), parameter(10, 91.3767), parameter(11, 141.285))
local lmcMass     = parameter(12, 178809)
local bodies      = parameter(13, 40000)   -- half are stars

local stars = Dwarf.plummer{ mass = starMass, scaleLength = starRadius }
local dark = Dwarf.plummer{ mass = starMass * (1 / massShare - 1), scaleLength = starRadius * (1 / radiusShare - 1) }

function makeContext()
   return NBodyCtx.create{
      -- The run goes 2 % past the age, and the best state within 2 % of the age is scored.
      timeEvolve = 1.02 * age, timeBack = age / timeRatio,
      useBestLike = true, BestLikeStart = 0.98 / 1.02,
      timestep = calculateTimestepMixedDwarf(stars, dark),
      eps2 = calculateEps2Dwarf(stars, bodies / 2),
      theta = 1,

      LMC = true, LMCfunction = 1, LMCmass = lmcMass, LMCscale = 15, LMCDynaFric = true, coulomb_log = 15,

      useBetaDisp = true, useBetaComp = true, useVlos = true, useDist = true,
      useMomentum = true, MomentumSigma = 2.5, MomentumCorrect = 1.111,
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
   local position, velocity = reverseOrbit_LMC{
      potential = potential, tstop = ctx.timeBack, ftime = ctx.timeEvolve, dt = ctx.timestep / 10,
      position = lbrToCartesian(ctx, today), velocity = motion,
      LMCposition = Vector.create(-0.52, -40.8, -26.5), LMCvelocity = Vector.create(-58.2, -231, 226),
      LMCfunction = ctx.LMCfunction, LMCmass = ctx.LMCmass, LMCscale = ctx.LMCscale, LMCscale2 = ctx.LMCscale2,
      LMCDynaFric = ctx.LMCDynaFric, coulomb_log = ctx.coulomb_log,
   }
   return predefinedModels.mixeddwarf{
      nbody = bodies, comp1 = stars, comp2 = dark,
      position = position, velocity = velocity, prng = DSFMT.create(34086709),
   }
end

function makeHistogram()
   local grid = HistogramParams.create()
   grid.lambdaStart, grid.lambdaEnd, grid.lambdaBins = -33, 48, 27
   grid.betaStart, grid.betaEnd, grid.betaBins = -15, 15, 1
   return grid
end
