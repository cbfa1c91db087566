-- The newest dialect: stars in a cored halo that tapers off, three softening lengths, a cut-off LMC, and a score by
-- ranges that includes angular momentum. Parameters: bodies, and time in Gyr.
nbodyMinVersion = "1.97"

local bodies, time = ...
bodies, time = bodies or 4000, time or 2

local stars = Dwarf.plummer{ mass = 12, scaleLength = 0.2 }
local halo = Dwarf.cored{ mass = 48, scaleLength = 0.8, r1 = 0.7, rc = 0.6, rcut = 1.2 }

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = calculateTimestepMixedDwarf(stars, halo),
      eps2 = { calculateEps2Dwarf(stars, halo, bodies / 2, bodies) }, -- the braces keep all three results
      theta = 1,
      samplingBounds = { 3, 0 }, -- no star starts beyond 3 kpc; the halo keeps its own limit

      LMC = true, LMCfunction = 3, LMCmass = 2336886.44, LMCscale = 39.8, LMCscale2 = 16.6,
      LMCDynaFric = true, coulomb_log = 15,

      useBestLike = true, BestLikeStart = 0.9, useMomentum = true,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 20243.965, scale = 0.442 },
      disk = Disk.miyamotoNagai{ mass = 305908.804, scaleLength = 3, scaleHeight = 0.28 },
      halo = Halo.sphericalnfwerkal{ mass = 3.6e6, scaleLength = 16 },
   }
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit_LMC{
      potential = potential, tstop = time, ftime = time, dt = ctx.timestep / 10,
      position = Vector.create(-11, -14, 15), velocity = Vector.create(-185, 55, 147),
      LMCposition = Vector.create(-0.52, -40.8, -26.5), LMCvelocity = Vector.create(-58.2, -231, 226),
      LMCfunction = ctx.LMCfunction, LMCmass = ctx.LMCmass, LMCscale = ctx.LMCscale, LMCscale2 = ctx.LMCscale2,
      LMCDynaFric = ctx.LMCDynaFric, coulomb_log = ctx.coulomb_log,
   }
   return predefinedModels.mixeddwarf{
      nbody = bodies, nbody_baryon = bodies / 2, comp1 = stars, comp2 = halo, samplingBounds = ctx.samplingBounds,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end

function makeHistogram()
   local grid = HistogramParams.create()
   grid.lambdaStart, grid.lambdaEnd, grid.lambdaBins = 19, 31, 6
   grid.betaStart, grid.betaEnd, grid.betaBins = -15, 15, 1
   grid.nRange, grid.EMDRange = 2, { 19, 31 }
   grid.L, grid.LErr = { -2880, -1160, -3200 }, { 140, 190, 150 } -- kpc^2/Gyr
   return grid
end
