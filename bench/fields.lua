-- Benchmark: a dwarf inside the Galaxy's disk, where fields are dearest, with one part of the field replaced.
-- Arguments: bodies, steps, and a kind from the table below.
local arg = { ... }
local bodies, steps, timestep = tonumber(arg[1]), tonumber(arg[2]), 2.0 ^ -16
local thick = { mass = 4.45865888e5, scaleLength = 2.6, scaleHeight = 0.3 }

local kinds = {
   usual = {},
   freeman = { disk = Disk.freeman{ mass = 4.45865888e5, scaleLength = 2.6 } },
   doubleExponential = { disk = Disk.doubleExponential(thick) },
   sech2Exponential = { disk = Disk.sech2Exponential(thick) },
   orbitingBar = { disk2 = Disk.orbitingBar{ mass = 45000, scaleLength = 4, patternSpeed = 39, startAngle = 0.5 } },
   allenSantillan = { halo = Halo.allenSantillan{ mass = 480000, scaleLength = 12, gamma = 2.02, lambda = 200 } },
   caustic = { halo = Halo.caustic{ vhalo = 1, scaleLength = 1 } },
}
local kind = assert(kinds[arg[3]], "unknown kind")

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 1.52954402e5, scale = 0.7 },
      disk      = kind.disk or Disk.miyamotoNagai{ mass = 4.45865888e5, scaleLength = 6.5, scaleHeight = 0.26 },
      disk2     = kind.disk2 or Disk.none{ mass = 1.0 },
      halo      = kind.halo or Halo.logarithmic{ vhalo = 74.61, scaleLength = 12.0, flattenZ = 1.0 },
   }
end

function makeContext()
   return NBodyCtx.create{ timeEvolve = steps * timestep, timestep = timestep, eps2 = 1e-6, theta = 1.0 }
end

function makeBodies()
   return predefinedModels.plummer{
      nbody = bodies, mass = 12.0, scaleRadius = 0.2, prng = DSFMT.create(argSeed),
      position = Vector.create(5, 0, 0), velocity = Vector.create(0, 220, 0),
   }
end
