-- A globular cluster, as a King model, on an orbit like that of Palomar 5.
-- Parameters: bodies, time in Gyr, and the depth W0 of the central potential.
nbodyMinVersion = "1.96"

local bodies, time, depth = ...
bodies, time, depth = bodies or 4000, time or 1, depth or 3

local cluster = Dwarf.king{ mass = solarMassToMassUnit(3e4), scaleLength = 0.1, W0 = depth } -- the tidal radius
local nothing = Dwarf.plummer{ mass = 0, scaleLength = 1 } -- a King model stands alone

function makeContext()
   return NBodyCtx.create{
      timeEvolve = time, timestep = calculateTimestepMixedDwarf(cluster, nothing),
      eps2 = { calculateEps2Dwarf(cluster, nothing, bodies, bodies) },
      theta = 1,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 20243.965, scale = 0.442 },
      disk = Disk.miyamotoNagai{ mass = 305908.804, scaleLength = 3, scaleHeight = 0.28 },
      halo = Halo.nfwmass{ mass = 1965913.93, scaleLength = 16 },
   }
end

function makeBodies(ctx, potential)
   local position, velocity = reverseOrbit(potential, Vector.create(8, 0.2, 16.5), Vector.create(-45, -120, -15), time,
                                           ctx.timestep / 10)
   return predefinedModels.mixeddwarf{
      nbody = bodies, nbody_baryon = bodies, comp1 = cluster, comp2 = nothing,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
end
