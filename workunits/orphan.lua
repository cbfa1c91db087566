-- The Milky Way and the Large Magellanic Cloud (LMC) tear a dwarf galaxy into the Orphan stream.
-- Units are kpc, Gyr and 222288.47 solar masses. Parameters that are left out take these values:
local given = { ... }
local function parameter(i, default) return given[i] and assert(tonumber(given[i]), "not a number") or default end

local age         = parameter(1, 4)    -- how long the dwarf evolves
local timeRatio   = parameter(2, 1)    -- that, over how far back its orbit is traced
local starRadius  = parameter(3, 0.2)  -- the stars' scale radius
local radiusShare = parameter(4, 0.2)  -- its share of the two radii, the other being the dark matter's
local starMass    = parameter(5, 12)
local massShare   = parameter(6, 0.2)  -- the stars' share of the mass
local bodies      = parameter(7, 2000) -- half are stars; a production run has 40000

local stars = Dwarf.plummer{ mass = starMass, scaleLength = starRadius }
local dark = Dwarf.plummer{ mass = starMass * (1 / massShare - 1), scaleLength = starRadius * (1 / radiusShare - 1) }

-- A hundredth of one component's dynamical time, counting the other's mass within its radius.
local function timestepFor(own, other)
   local within = other.mass * cube(own.scaleLength / hypot(own.scaleLength, other.scaleLength))
   return calculateTimestep(own.mass + within, own.scaleLength)
end

function makeContext()
   local starStep, darkStep = timestepFor(stars, dark), timestepFor(dark, stars)
   return NBodyCtx.create{
      timeEvolve = age,
      timeBack = age / timeRatio,
      timestep = starStep < darkStep and starStep or darkStep,
      eps2 = calculateEps2(bodies, stars.scaleLength, dark.scaleLength, stars.mass, dark.mass, 0),
      theta = 1,

      LMC = true, LMCmass = solarMassToMassUnit(1e11), LMCscale = 15,
      LMCDynaFric = true, coulomb_log = log(1.6),

      -- Score every state in the last 2 % of the run and report the best, with the stream's width, track,
      -- velocity and distance added to its shape and mass.
      useBestLike = true, BestLikeStart = 0.98,
      useBetaDisp = true, useBetaComp = true, useVlos = true, useDist = true,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = solarMassToMassUnit(3.4e10), scale = 0.7 },
      disk = Disk.miyamotoNagai{ mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26 },
      halo = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12, flattenZ = 1 },
   }
end

function makeBodies(ctx, potential)
   -- From where the dwarf and the LMC are today, back to where they started.
   local position, velocity = reverseOrbit_LMC{
      potential = potential, tstop = ctx.timeBack, ftime = ctx.timeEvolve, dt = ctx.timestep / 10,
      position = lbrToCartesian(ctx, Vector.create(258, 45.8, 21.5)),
      velocity = Vector.create(-185.5, 54.7, 147.4),
      LMCposition = Vector.create(-1.1, -41.1, -27.9),
      LMCvelocity = Vector.create(-57, -226, 221),
      LMCmass = ctx.LMCmass, LMCscale = ctx.LMCscale, LMCDynaFric = ctx.LMCDynaFric, coulomb_log = ctx.coulomb_log,
   }
   return predefinedModels.mixeddwarf{
      nbody = bodies, comp1 = stars, comp2 = dark,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end

-- Fifty bins along the stream. The default angles are those of the Orphan stream's own frame.
function makeHistogram()
   local grid = HistogramParams.create()
   grid.lambdaStart, grid.lambdaEnd, grid.lambdaBins = -150, 150, 50
   grid.betaStart, grid.betaEnd, grid.betaBins = -15, 15, 1
   return grid
end
