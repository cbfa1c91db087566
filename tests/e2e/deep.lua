-- A tree over 50 levels deep: each pair of bodies is half as far from the origin as the one before.

function makeContext()
   return NBodyCtx.create{ timeEvolve = 3e-9, timestep = 1e-9, eps2 = 1e-6, theta = 0.8 }
end

function makePotential()
end

function makeBodies()
   local bodies = {}
   for level = 0, 54 do
      for _, corner in ipairs{ Vector.create(-200, 130, -90), Vector.create(-90, 200, -130) } do
         -- Any faster, and the innermost bodies would leave their cells.
         bodies[#bodies + 1] = Body.create(1e-9, corner * 2 ^ -level, corner * 2 ^ -level)
      end
   end
   return bodies
end
