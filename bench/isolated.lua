-- Benchmark: a Plummer sphere on its own, for the drift of its energy. A crossing takes about 100 steps.
-- Arguments: bodies, steps and the softening length.
local arg = { ... }
local bodies, steps, softening = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3])

function makePotential()
end

function makeContext()
   return NBodyCtx.create{
      timeEvolve = steps * 2 ^ -10, timestep = 2 ^ -10, eps2 = softening ^ 2, theta = 1.0, InitialOutput = true,
   }
end

function makeBodies()
   return predefinedModels.plummer{
      nbody = bodies, mass = 12.0, scaleRadius = 0.2, prng = DSFMT.create(argSeed),
      position = Vector.create(-11, -14, 15), velocity = Vector.create(0, 0, 0),
   }
end
