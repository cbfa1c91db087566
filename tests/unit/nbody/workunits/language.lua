-- Assertions about the workunit language. workunit_test.c defines `refuses` and runs them.

local function with(base, changes)
   local merged = {}
   for _, source in ipairs{ base, changes } do
      for key, value in pairs(source) do merged[key] = value end
   end
   return merged
end
local function same(a, b) return a:dist(b) == 0 end
local function context(changes)
   return NBodyCtx.create(with({ timeEvolve = 1, timestep = 0.3, eps2 = 1e-4, theta = 0.5 }, changes or {}))
end
local x, v = Vector.create(10, 2, 3), Vector.create(-20, 180, 40)

do -- globals
   assert(argSeed == 5 and arg == nil and deviceInfo == nil and mkdir == nil and getTime() > 1e9)
   assert(NBODY_VERSION == "1.97" and isStandalone == true and isBOINCApplication == false)
   assert(kiloparsecToLightyear(2) == 6523.18 and massUnitToSolarMass(1) == 222288.47)
   refuses("at most 1", solarMassToMassUnit, 1, 2)
end

do -- named arguments
   refuses("unknown key 'timeEvolv'", context, { timeEvolv = 1 })
   refuses("did you mean 'useBestLike'?", context, { usebestlike = true })
   refuses("needs a name", context, { 1 })
   refuses("'useQuad' must be a boolean, not number", context, { useQuad = 1 })
   refuses("'theta' must be a number, not Vector", context, { theta = x })
   refuses("'eps2' must be a number or a table of numbers, not Vector", context, { eps2 = x })
   refuses("'timestep' is missing", NBodyCtx.create, { timeEvolve = 1, eps2 = 1 })
   refuses("one table", NBodyCtx.create, 1, 2)
   assert(context{ eps2 = "0.25" }.eps2 == 0.25)
end

do -- NBodyCtx
   local ctx = context()
   assert(ctx.timestep == 0.25 and ctx.criterion == "TreeCode" and ctx.gravity == "reference")
   assert(ctx.useQuad and ctx.useBetaDisp and ctx.SimpleOutput and not ctx.LMC and ctx.calibrationRuns == 0)
   assert(ctx == context() and ctx ~= context{ vx = 1 } and ctx ~= context{ useVlos = true })
   refuses("no field 'vx'", function() return ctx.vx end)
   refuses("did you mean 'sunGCDist'?", function() ctx.sunDist = 1 end)

   local flags = { "useQuad", "allowIncest", "quietErrors", "LMC", "LMCDynaFric", "Nstep_control", "SimpleOutput",
                   "MultiOutput", "InitialOutput", "useBestLike", "useBetaDisp", "useVelDisp", "useBetaComp",
                   "useVlos", "useDist", "usePropMot" }
   local numbers = { "timeEvolve", "timestep", "eps2", "theta", "treeRSize", "timeBack", "sunGCDist", "sunVelx",
                     "sunVely", "sunVelz", "LMCmass", "LMCscale", "coulomb_log", "calibrationRuns", "Ntsteps",
                     "OutputFreq", "BestLikeStart", "BetaSigma", "VelSigma", "DistSigma", "PMSigma", "BetaCorrect",
                     "VelCorrect", "DistCorrect", "PMCorrect", "IterMax" }
   for i, name in ipairs(numbers) do ctx[name] = i end
   for _, chosen in ipairs(flags) do
      for _, name in ipairs(flags) do ctx[name] = name == chosen end
      for _, name in ipairs(flags) do assert(ctx[name] == (name == chosen), name) end
   end
   for i, name in ipairs(numbers) do assert(ctx[name] == i, name) end

   local exact = context{ criterion = "EXACT", theta = -3, gravity = "Fast", calibrationRuns = 2.9 }
   assert(exact.criterion == "Exact" and exact.theta == 0 and not exact.useQuad)
   assert(exact.gravity == "fast" and exact.calibrationRuns == 2)
   refuses("did you mean 'BH86'?", context, { criterion = "BH68" })
   refuses("needs a 'theta'", context, { theta = -0.1 })
   refuses("needs a 'theta'", NBodyCtx.create, { timeEvolve = 1, timestep = 1, eps2 = 1 })
   refuses("steps", context, { timeEvolve = 2 ^ 32 - 1, timestep = 1 })
   refuses("Ntsteps", context, { Nstep_control = true, Ntsteps = -1 })
end

local bulge = Spherical.hernquist{ mass = 1.5e5, scale = 0.7 }
local disk = Disk.miyamotoNagai{ mass = 4.5e5, scaleLength = 6.5, scaleHeight = 0.26 }
local none = Disk.none{ mass = 1 }
local halo = Halo.logarithmic{ vhalo = 74, scaleLength = 12, flattenZ = 1 }
local potential = Potential.create(bulge, disk, none, halo)

do -- components
   assert(disk.type == "miyamoto-nagai" and disk.patternSpeed == 0 and halo.rho0 == 0)
   assert(diskModels.sech2Exponential{ mass = 1, scaleLength = 1, scaleHeight = 1 }.type == "sech2-exponential")
   assert(bulge == sphericalModels.hernquist{ mass = 1.5e5, scale = 0.7 })
   assert(bulge ~= Spherical.plummer{ mass = 1.5e5, scale = 0.7 })
   refuses("read-only", function() disk.type = "freeman" end)
   refuses("scale", Spherical.plummer, { mass = 1, scale = 0 })
   refuses("'mass' is missing", Halo.none, {})

   local bar = Disk.orbitingBar{ mass = 1, scaleLength = 2, patternSpeed = 3, startAngle = 4 }
   bar.patternSpeed, bar.startAngle = 30, 0.4
   assert(bar.patternSpeed == 30 and bar.startAngle == 0.4)
   refuses("bar", reverseOrbit, Potential.create(bulge, bar, none, halo), x, v, 1, 0.1)

   local triaxial = Halo.triaxial{ vhalo = 1, scaleLength = 1, flattenX = 2, flattenY = 1, flattenZ = 1, triaxAngle = 0 }
   assert(triaxial.c1 == 0.25 and triaxial.c2 == 1 and triaxial.c3 == 0)
end

do -- Potential
   local other = Potential.create{ spherical = bulge, disk = disk, disk2 = none, halo = halo }
   assert(other ~= potential and other.halo == halo and same(other:acceleration(x), potential:acceleration(x)))
   other.disk.mass = 1
   assert(other.disk == disk)
   other.halo = Halo.none{ mass = 1 }
   assert(other:acceleration(x):abs() < Potential.acceleration(potential, x):abs())
   local weightless = Potential.create(Spherical.none{ mass = 0 }, Disk.freeman{ mass = 0, scaleLength = 1 }, none, halo)
   assert(potential:acceleration(x):dist(other:acceleration(x) + weightless:acceleration(x)) < 1e-9)
   refuses("mass", reverseOrbit, weightless, x, x, 1, 0.1)
   refuses("'disk' must be a Disk, not Halo", function() other.disk = halo end)
   refuses("'halo', is missing", Potential.create, bulge, disk, none)
   context():addPotential(potential)
   assert(tostring(potential):find("scaleHeight = 0.26", 1, true))
end

do -- orbits and formulas
   local start = reverseOrbit(potential, x, v, 0.1, 0.01)
   assert(not same(start, x))
   assert(same(start, reverseOrbit{ potential = potential, position = x, velocity = v, tstop = 0.1, dt = 0.01 }))
   refuses("dt", reverseOrbit, potential, x, v, 1, 0)

   local lmc = { potential = potential, position = x, velocity = v, LMCposition = 4 * x, LMCvelocity = -v,
                 LMCmass = 4e5, LMCscale = 15, LMCDynaFric = true, tstop = 0.1, ftime = 0.2, dt = 0.01 }
   local function cloud(...) return (select(3, reverseOrbit_LMC(...))) end
   local named = cloud(with(lmc, { coulomb_log = 2 }))
   assert(same(named, cloud(potential, x, v, 4 * x, -v, 4e5, 15, 2, 1, 0.1, 0.2, 0.01)))
   assert(not same(named, cloud(potential, x, v, 4 * x, -v, 4e5, 15, 2, 0, 0.1, 0.2, 0.01)))
   refuses("must be a boolean", reverseOrbit_LMC, with(lmc, { LMCDynaFric = 1 }))
   refuses("must be a number", reverseOrbit_LMC, potential, x, v, x, v, 4e5, 15, 2, true, 0.1, 0.2, 0.01)
   assert(same(cloud(lmc), cloud(with(lmc, { coulomb_log = 0.470003629 }))))

   assert(plummerTimestepIntegral(0.2, 0.8, 48) == plummerTimestepIntegral{ smalla = 0.2, biga = 0.8, Md = 48, step = 1e-5 })
   assert(calculateEps2(100, 2, 0.9) == calculateEps2(100, 2, 1, 1, 0, 0) and correctTimestep(1, 0.3) == 0.25)
   refuses("must be a number", calculateEps2, 100, 2, true)
   refuses("is missing", calculateEps2, 100, 2, 1, 1)

   local ctx = context{ sunGCDist = 7 }
   assert(same(lbrToCartesian(ctx, Vector.create(0, 0, 10)), Vector.create(3, 0, 0)))
   assert(same(lbrToCartesian(ctx, x, true), x))
   assert(same(lbrToCartesian(ctx, Vector.create(d2r(30), d2r(40), 5), nil, true), lbrToCartesian(ctx, Vector.create(30, 40, 5))))
end

do -- generators
   local stars = dwarfModels.plummer{ mass = 12, scaleLength = 0.2 }
   local dark = Dwarf.nfw{ mass = 48, scaleLength = 0.8 }
   local recipes = {
      plummer = { generatePlummer, mass = 1, scaleRadius = 1 },
      mixeddwarf = { generatemixeddwarf, comp1 = stars, comp2 = dark },
      isotropic = { generateIsotropic, mass1 = 1, mass2 = 4, scaleRadius1 = 1, scaleRadius2 = 2, nbody_baryon = 2 },
      hernq = { generateHernq, mass = 1, radius = 1, a = 1 },
      nfw = { generateNFW, mass = 1, rho_0 = 1, scaleRadius = 1 },
   }
   for name, recipe in pairs(recipes) do
      assert(table.remove(recipe) == predefinedModels[name], name)
      local prng = DSFMT.create(1)
      local arguments = with(recipe, { nbody = 6.9, position = x, velocity = v, prng = prng })
      local bodies = predefinedModels[name](arguments)
      assert(#bodies == 6 and not bodies[1].ignore and bodies[6].mass > 0, name)
      assert(prng:random() ~= DSFMT.create(1):random(), name)
      refuses("nbody", predefinedModels[name], with(arguments, { nbody = -1 }))
      refuses("nbody", predefinedModels[name], with(arguments, { nbody = 1e18 }))
   end
   assert(dark.mass == 48 and dark.type == "nfw" and generatemanualbodies == predefinedModels.manual_bodies)
   local einasto = Dwarf.einasto{ mass = 1, scaleLength = 1, n = -2 }
   refuses("einasto: n must be", generatemixeddwarf,
           { nbody = 2, comp1 = stars, comp2 = einasto, position = x, velocity = v, prng = DSFMT.create() })
end

do -- HistogramParams
   local grid = HistogramParams.create()
   grid.lambdaBins = 7.9
   assert(grid.lambdaBins == 7 and grid ~= HistogramParams.create())
   refuses("is missing", HistogramParams.create, { phi = 1 })
   refuses("count", function() grid.betaBins = -1 end)
end

do -- older forms
   assert(calculateEps2(100, 2) == calculateEps2(100, 2, 1))
   assert(calculateEps2(100, 1, 2, 3, 4) == calculateEps2(100, 1, 2, 3, 4, 0))
   assert(Spherical.spherical{ mass = 1.5e5, scale = 0.7 } == bulge)
   assert(Potential.create{ spherical = bulge, disk = disk, halo = halo }.disk2.type == "none")
   local ctx = context{ criterion = "NewCriterion" }
   assert(ctx.criterion == "TreeCode" and ctx.PMSigma == 2.5 and ctx.BetaCorrect == 1.111)
end
