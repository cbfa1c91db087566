-- Stars inside a dark halo that is NFW outside and has a flat core, on a wide orbit round the Milky Way.
-- Parameters: bodies, time in Gyr, and the core's radius in kpc.
local bodies, time, core = ...
bodies, time, core = bodies or 4000, time or 2, core or 0.6

local stars = Dwarf.plummer{ mass = 12, scaleLength = 0.2 }
local halo = Dwarf.cored{ mass = 48, scaleLength = 0.8, rc = core, r1 = 1.2 * core } -- NFW beyond r1

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = calculateTimestep(stars.mass, stars.scaleLength),
      eps2 = calculateEps2(bodies, stars.scaleLength, halo.scaleLength, stars.mass, halo.mass, 0),
      theta = 1,
      SimpleOutput = false, -- the body file also gets sky coordinates and proper motions
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 22500, scale = 0.5 },
      disk = Disk.miyamotoNagai{ mass = 306000, scaleLength = 3, scaleHeight = 0.28 },
      halo = Halo.nfwmass{ mass = 1.97e6, scaleLength = 16 },
   }
end

function makeBodies(ctx, potential)
   local today = lbrToCartesian(ctx, Vector.create(218, 53.5, 28.6))
   local position, velocity = reverseOrbit(potential, today, Vector.create(-156, 79, 107), time, ctx.timestep / 10)
   return predefinedModels.mixeddwarf{
      nbody = bodies, nbody_baryon = bodies / 4, -- the extended halo needs more bodies than the stars do
      comp1 = stars, comp2 = halo,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end

function makeHistogram()
   return HistogramParams.create()
end
