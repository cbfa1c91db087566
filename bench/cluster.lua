-- Benchmark: a star cluster inside a dwarf, both at rest. After its one short step, a body's velocity is its
-- acceleration times the timestep. bench/clusters chooses the arguments.
local arg = { ... }
local criterion, profile = table.remove(arg, 1), table.remove(arg, 1)
for i, word in ipairs(arg) do
   arg[i] = tonumber(word)
end
local theta, softening = unpack(arg, 1, 2)
local timestep = 1e-12

function makePotential()
   return nil
end

function makeContext()
   return NBodyCtx.create{
      timeEvolve = timestep, timestep = timestep, eps2 = softening ^ 2,
      criterion = criterion, theta = theta, allowIncest = true,
   }
end

-- The radius that holds a share of the mass, in scale radii. Hernquist's sphere is cut off at about 200.
local radii = {
   plummer = function(share) return 1 / sqrt(share ^ (-2 / 3) - 1) end,
   hernquist = function(share) return 1 / ((0.99 * share) ^ -0.5 - 1) end,
}

local function sphere(prng, radiusOf, dark, bodies, mass, scale, x, y, z)
   local made = {}
   for i = 1, bodies do
      local radius = scale * radiusOf(prng:random(0, 0.9999))
      local height, angle = prng:random(-1, 1), prng:random(0, 2 * pi)
      local across = radius * sqrt(1 - height ^ 2)
      local position = Vector.create(x + across * cos(angle), y + across * sin(angle), z + radius * height)
      made[i] = Body.create(mass / bodies, position, Vector.create(0, 0, 0), dark)
   end
   return made
end

function makeBodies()
   local prng = DSFMT.create(argSeed)
   return sphere(prng, radii[profile], true, unpack(arg, 3, 8)), sphere(prng, radii.plummer, false, unpack(arg, 9, 14))
end
