-- A dwarf galaxy of stars and dark matter becomes a stream like Orphan, in a modern Milky Way.
local p = declareParameters{
   { name = "age",        unit = "Gyr",     default = 4,     min = 3.75,  max = 4.25 },
   { name = "starRadius", unit = "pc",      default = 200,   min = 100,   max = 400,   log = true },
   { name = "darkRadius", unit = "pc",      default = 800,   min = 400,   max = 1600,  log = true },
   { name = "starMass",   unit = "solMass", default = 2.7e6, min = 1.2e6, max = 5e6,   log = true },
   { name = "darkMass",   unit = "solMass", default = 1e7,   min = 4e6,   max = 2e7,   log = true },
   { name = "bodies",     default = 40000 }, -- half are stars. Without a range, no fit varies it
}

local stars = Dwarf.plummer{ mass = p.starMass * Msun, scaleLength = p.starRadius * pc }
local dark = Dwarf.plummer{ mass = p.darkMass * Msun, scaleLength = p.darkRadius * pc }

function makeContext()
   return NBodyCtx.create{
      galactocentric = "astropy",
      timeEvolve = p.age, timestep = 0.5 * Myr,
      gravity = "fast", theta = 1, stepping = "adaptive",
      eps2 = (60 * pc)^2, -- the same for any number of bodies, so that few stand in well for many

      -- Besides the counts: the stream's width and track, its velocities and their dispersion, and its distance.
      useBetaDisp = true, useBetaComp = true, useVlos = true, useVelDisp = true, useDist = true,
   }
end

function makePotential()
   return Potential.named("MilkyWayPotential2022")
end

function makeBodies(ctx, potential)
   -- Where the remnant is today, in degrees, kpc, mas/yr and km/s.
   local today, velocity = fromICRS(ctx, { ra = 165.5, dec = -11.1, distance = 18.2, pmra = -2.12, pmdec = 1.41, rv = 219 })
   local position, startVelocity = reverseOrbit{
      potential = potential, position = today, velocity = velocity, tstop = p.age, dt = 0.05 * Myr,
   }
   return predefinedModels.mixeddwarf{
      nbody = p.bodies, nbody_baryon = p.bodies / 2, comp1 = stars, comp2 = dark,
      position = position, velocity = startVelocity, prng = DSFMT.create(argSeed), quiet = true,
   }
end

function makeHistogram()
   return HistogramParams.create{
      frame = Frame.fromPole{ ra = 72, dec = -14, ra0 = 191.10487 },
      lambdaStart = -30, lambdaEnd = 150, lambdaBins = 30,
      betaStart = -20, betaEnd = 20, betaBins = 1,
   }
end
