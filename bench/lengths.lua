-- The grid's usual dwarf, alone, with one softening length or with three. Parameters: bodies, steps, criterion, 1 or 3.
local bodies, steps, criterion, lengths = ...
local stars, halo = Dwarf.plummer{ mass = 12, scaleLength = 0.2 }, Dwarf.plummer{ mass = 48, scaleLength = 0.8 }
local eps2 = { calculateEps2Dwarf(stars, halo, bodies / 4, bodies) }

function makeContext()
   return NBodyCtx.create{ timeEvolve = 1, timestep = calculateTimestepMixedDwarf(stars, halo), Nstep_control = true,
                           Ntsteps = steps, eps2 = lengths == "3" and eps2 or eps2[2], theta = 1, criterion = criterion }
end

function makePotential() end

function makeBodies()
   return predefinedModels.mixeddwarf{
      nbody = bodies, nbody_baryon = bodies / 4, comp1 = stars, comp2 = halo, prng = DSFMT.create(argSeed),
      position = Vector.create(-11, -14, 15), velocity = Vector.create(0, 0, 0),
   }
end
