-- Two bodies. The parameter names what is wrong with them.
local fault = ...

function makeContext()
   if fault == "script" then error("this workunit fails") end
   return NBodyCtx.create{ timeEvolve = 0.01, timestep = 0.005, eps2 = 1e-3, criterion = "BH86", theta = 1 }
end

function makePotential()
   if fault == "potential" then return function() error("this potential fails") end end
end

function makeBodies()
   local function body(mass, x)
      return Body.create{ mass = mass, position = Vector.create(x, x, x), velocity = Vector.create() }
   end
   if fault == "coincident" then return { body(1, 1), body(1, 1) } end
   if fault == "incest" then return { body(1e-6, 0.01), body(1, 1.99) } end
   return { body(1, -1), body(1, 1) }
end

function makeHistogram() return HistogramParams.create() end
