-- Benchmark: the dwarf of dwarf.lua in other conditions, and shapes that try the accuracy of gravity.
-- Arguments: shape, bodies, steps, and optionally theta and the force criterion.
--   sphere   as dwarf.lua
--   half     every second body is strewn along a tidal stream
--   stream   all are
--   far      a tenth of the size, 300 kpc from the origin
--   pair     half of the bodies make a second dwarf, 300 times as heavy, 20 kpc away
--   clump    half make a light, dense clump inside a heavy host, where the faces of large cells meet
--   knot     likewise, but the clump is a tenth of the size and has a fortieth of the bodies
--   disc     a thin exponential disc
--   heart    the sphere, around one body of 100 times its mass
local arg = { ... }
local shape, bodies, steps = arg[1], tonumber(arg[2]), tonumber(arg[3])
local theta, criterion = tonumber(arg[4] or 1), arg[5] or "TreeCode"
local shapes = { sphere = 0, half = 2, stream = 1, far = 0, pair = 0, clump = 0, knot = 0, disc = 0, heart = 0 }
local stripEvery = assert(shapes[shape], "unknown shape")
local scale = shape == "far" and 0.1 or 1
local timestep = 2.0 ^ -11 * scale ^ 1.5

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 1.52954402e5, scale = 0.7 },
      disk      = Disk.miyamotoNagai{ mass = 4.45865888e5, scaleLength = 6.5, scaleHeight = 0.26 },
      disk2     = Disk.none{ mass = 1.0 },
      halo      = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12.0, flattenZ = 1.0 },
   }
end

function makeContext()
   return NBodyCtx.create{
      timeEvolve = steps * timestep, timestep = timestep, eps2 = 1e-6 * scale ^ 2,
      criterion = criterion, theta = theta, useQuad = true,
   }
end

local function twoSpheres(first, second)
   local prng = DSFMT.create(argSeed)
   local function sphere(share, mass, radius, x)
      return predefinedModels.plummer{
         nbody = floor(share * bodies), mass = mass, scaleRadius = radius,
         position = Vector.create(x, 3, -7), velocity = Vector.create(0, 0, 0), prng = prng,
      }
   end
   return sphere(unpack(first)), sphere(unpack(second))
end

local function thinDisc()
   local prng, disc = DSFMT.create(argSeed), {}
   for i = 1, bodies do
      local radius, angle = -log(prng:random(0, 1) * prng:random(0, 1)), prng:random(0, 2 * pi)
      local position = Vector.create(radius * cos(angle), radius * sin(angle), prng:random(-0.01, 0.01))
      disc[i] = Body.create(12 / bodies, position, Vector.create(0, 0, 0))
   end
   return disc
end

function makeBodies(ctx, potential)
   if shape == "pair" then
      return twoSpheres({ 0.5, 3600, 0.2, 10 }, { 0.5, 12, 0.2, 30 })
   elseif shape == "clump" then
      return twoSpheres({ 0.5, 1000, 1, 10 }, { 0.5, 0.01, 0.02, 13 })
   elseif shape == "knot" then
      return twoSpheres({ 0.975, 1000, 1, 10 }, { 0.025, 0.01, 0.002, 13 })
   elseif shape == "disc" then
      return thinDisc()
   end

   local position = lbrToCartesian(ctx, Vector.create(258, 45.8, shape == "far" and 300 or 21.5))
   local velocity = Vector.create(-185.5, 54.7, 147.4)
   local dwarf = predefinedModels.plummer{
      nbody = bodies, mass = 12.0, scaleRadius = 0.2 * scale,
      position = position, velocity = velocity, prng = DSFMT.create(argSeed),
   }
   if shape == "heart" then
      dwarf[bodies + 1] = Body.create(1200, position, velocity)
   end
   if stripEvery == 0 then
      return dwarf
   end

   -- Stripped bodies orbit freely for about two turns; the rest go along with the centre.
   local function orbit(from, speed) return reverseOrbit(potential, from, speed, 1.5, 0.03) end
   local centre, centreVelocity = orbit(position, velocity)
   for i, body in ipairs(dwarf) do
      if i % stripEvery == 0 then
         body.position, body.velocity = orbit(body.position, body.velocity)
      else
         body.position, body.velocity = body.position - position + centre, body.velocity - velocity + centreVelocity
      end
   end
   return dwarf
end
