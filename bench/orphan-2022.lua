-- The set-up with which the grid fitted the observed Orphan stream (Mendelsohn et al. 2022, ApJ 926, 106): no LMC, the
-- older softening rule, and only the counts and the stream's width. The arguments are those of orphan.lua.
-- The grid scored the best state in the last 2 % of a run. A posterior varies the second argument from 0.98 to 1 instead.
local arg = { ... }
local forward, timeRatio = tonumber(arg[1]), tonumber(arg[2])
local starRadius, radiusShare = tonumber(arg[3]), tonumber(arg[4])
local starMass, massShare = tonumber(arg[5]), tonumber(arg[6])
local bodies = tonumber(arg[7] or 40000)

local darkRadius = starRadius * (1 - radiusShare) / radiusShare
local darkMass = starMass * (1 - massShare) / massShare

-- A hundredth of the shorter of the two components' dynamical times.
local function timestep()
   local overlap = (starRadius ^ 2 + darkRadius ^ 2) ^ -1.5
   local stars = calculateTimestep(starMass + darkMass * overlap * starRadius ^ 3, starRadius)
   local dark = calculateTimestep(darkMass + starMass * overlap * darkRadius ^ 3, darkRadius)
   return stars < dark and stars or dark
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 1.52954402e5, scale = 0.7 },
      disk      = Disk.miyamotoNagai{ mass = 4.45865888e5, scaleLength = 6.5, scaleHeight = 0.26 },
      halo      = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12.0, flattenZ = 1.0 },
   }
end

function makeContext()
   return NBodyCtx.create{
      timeEvolve = forward, timeBack = forward / timeRatio, timestep = timestep(), theta = 1.0,
      eps2 = calculateEps2(bodies, starRadius, darkRadius, starMass, darkMass, 1),
   }
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit{
      potential = potential,
      position = lbrToCartesian(ctx, Vector.create(218, 53.5, 28.6)), velocity = Vector.create(-156, 79, 107),
      tstop = forward / timeRatio, dt = ctx.timestep / 10,
   }
   return predefinedModels.mixeddwarf{
      nbody = bodies, nbody_baryon = bodies / 2, position = position, velocity = velocity,
      comp1 = Dwarf.plummer{ mass = starMass, scaleLength = starRadius },
      comp2 = Dwarf.plummer{ mass = darkMass, scaleLength = darkRadius },
      prng = DSFMT.create(argSeed),
   }
end

function makeHistogram()
   return HistogramParams.create{
      phi = 128.79, theta = 54.39, psi = 90.70,
      lambdaStart = -33, lambdaEnd = 48, lambdaBins = 27, betaStart = -15, betaEnd = 15, betaBins = 1,
   }
end
