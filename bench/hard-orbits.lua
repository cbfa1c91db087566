-- Systems that try adaptive stepping in ways that a dwarf on the Orphan orbit does not. Parameters: shape, bodies.
local shape, bodies = ...
local V = Vector.create
local stars, halo = Dwarf.plummer{ mass = 12, scaleLength = 0.2 }, Dwarf.plummer{ mass = 48, scaleLength = 0.8 }
local nothing = Dwarf.plummer{ mass = 0, scaleLength = 1 }

-- `other` is a second, dark sphere of mass 120: where it starts from the first, and its velocity.
local shapes = {
   alone  = { time = 4, softening = 0.07 },
   cusp   = { time = 1, softening = 0.02, at = V(30, 0, 20), velocity = V(0, 130, 20),
              stars = Dwarf.general_hernquist{ mass = 12, scaleLength = 0.2 },
              halo = Dwarf.nfw{ mass = 48, scaleLength = 0.8, rcut = 1.2 } },
   king   = { time = 0.6, softening = 0.004, at = V(8, 0.2, 16.5), velocity = V(-45, -120, -15),
              stars = Dwarf.king{ mass = 0.5, scaleLength = 0.15, W0 = 5 }, halo = nothing },
   merger = { time = 1.5, softening = 0.07, other = { V(4, 1, 0), V(-5, 0, 0) } },
   flyby  = { time = 0.5, softening = 0.07, other = { V(20, 0.4, 0), V(-200, 0, 0) } },
   bar    = { time = 1, softening = 0.07, at = V(12, 0, 9), velocity = V(0, 150, 20), bar = true },
   disk   = { time = 0.5, softening = 0.07, at = V(6, 0, 14), velocity = V(-30, 90, -100) },
}
local own = assert(shapes[shape], "no such shape")
stars, halo = own.stars or stars, own.halo or halo

function makeContext()
   return NBodyCtx.create{ timeEvolve = own.time, timestep = calculateTimestepMixedDwarf(stars, halo),
                           eps2 = sqr(own.softening), theta = 1, useBetaComp = true, useVlos = true, useDist = true }
end

function makePotential()
   return own.at and Potential.create{
      spherical = Spherical.hernquist{ mass = 152954.402, scale = 0.7 },
      disk = Disk.miyamotoNagai{ mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26 },
      disk2 = own.bar and Disk.orbitingBar{ mass = 1e5, scaleLength = 5.4, patternSpeed = 39, startAngle = 0.5 },
      halo = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12, flattenZ = 1 },
   }
end

function makeBodies()
   local prng, at, velocity = DSFMT.create(argSeed), own.at or V(0, 0, 20), own.velocity or V(0, 0, 0)
   local count = own.other and 3 * bodies / 4 or bodies
   local dwarf = predefinedModels.mixeddwarf{ nbody = count, nbody_baryon = halo == nothing and count or count / 2,
                                              comp1 = stars, comp2 = halo, position = at, velocity = velocity, prng = prng }
   if not own.other then return dwarf end
   return dwarf, predefinedModels.plummer{ nbody = bodies / 4, mass = 120, scaleRadius = 0.4, ignore = true, prng = prng,
                                           position = at + own.other[1], velocity = own.other[2] }
end

function makeHistogram()
   local grid = HistogramParams.create()
   grid.lambdaStart, grid.lambdaEnd, grid.lambdaBins = -180, 180, 120
   grid.betaStart, grid.betaEnd, grid.betaBins = -90, 90, 1
   return grid
end
