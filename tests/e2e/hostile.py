"""Scripts that try to outlast or outgrow their budgets. Each follows the prelude."""

PRELUDE = """
V = Vector.create(8, 1, 1)
P = Potential.create(Spherical.plummer{ mass = 1e5, scale = 1 }, Disk.none{ mass = 1 }, Disk.none{ mass = 1 },
                     Halo.logarithmic{ vhalo = 70, scaleLength = 12, flattenZ = 1 })
function spin() while true do end end
function forever(f, ...) while true do f(...) end end
function numbers(n) local t = {} for i = 1, n do t[i] = i end return t end
function sphere(n)
   return generatePlummer{ nbody = n, mass = 1, scaleRadius = 1, position = V, velocity = V, prng = DSFMT.create(1) }
end
function dwarf(n)
   local part = Dwarf.cored{ mass = 1, scaleLength = 1, r1 = 0.7, rc = 0.6 }
   return generatemixeddwarf{ nbody = n, comp1 = part, comp2 = part, position = V, velocity = V,
                              prng = DSFMT.create(1) }
end
"""

WORK = {
    "loop": "spin()",
    "globals": "x = 0 while true do x = x + 1 end",
    "tail calls": "local function f() return f() end f()",
    "pcall": "forever(pcall, spin)",
    "pcall of errors": "forever(pcall, error, 'x')",
    "pcall of faults": "forever(pcall, function() return nil + 1 end)",
    "xpcall handler": "forever(xpcall, spin, spin)",
    "stack overflows": "local function f() return 1 + f() end forever(pcall, f)",
    "coroutine": "while true do coroutine.resume(coroutine.create(spin)) end",
    "short coroutines": "while true do coroutine.wrap(function() for i = 1, 900 do end end)() end",
    "yields": "forever(coroutine.wrap(function() forever(coroutine.yield) end))",
    "metamethod": "x = setmetatable({}, { __index = spin }).x",
    "index chain": "local t = {} for i = 1, 95 do t = setmetatable({}, { __index = t }) end while 1 do x = t.a end",
    "power": "local x = 2 while true do x = 1.1 ^ 1.1 ^ x ^ 0.1 end",
    "functions": "while true do sinh(tan(fmod(1e300, 3e-300))) end",
    "backtracking": "string.find(('a'):rep(200), ('.-'):rep(30) .. 'b')",
    "optional items": "string.match(('a'):rep(60), ('a?'):rep(60) .. ('a'):rep(60) .. 'b')",
    "balance": "forever(string.find, ('('):rep(1e5), '%b()')",
    "plain search": "forever(string.find, ('a'):rep(1e5), ('a'):rep(5e4) .. 'b', 1, true)",
    "gsub": "forever(string.gsub, ('a'):rep(1e4), '', type)",
    "gmatch": "while true do for w in ('a '):rep(1e4):gmatch('%a') do end end",
    "empty repeats": "forever(string.rep, '', 2^31 - 1)",
    "repeats": "forever(string.rep, 'x', 1e5)",
    "upper": "forever(string.upper, ('x'):rep(1e5))",
    "bytes": "forever(string.byte, ('x'):rep(7000), 1, -1)",
    "format": "forever(string.format, '%.99f', 1e308)",
    "concatenation": "local s = ('x'):rep(1e5) while true do local t = s .. s end",
    "comparison": "local s = ('x'):rep(1e5) local a, b = s .. 'a', s .. 'b' while a < b do end",
    "conversion": "local s = ('1'):rep(1e5) while true do local x = s + 1 end",
    "conversion in a base": "forever(tonumber, ('0'):rep(1e5), 2)",
    "table.concat": "local t = {} for i = 1, 1e4 do t[i] = '' end forever(table.concat, t)",
    "table.insert": "forever(table.insert, {}, -2^30, 1)",
    "table.remove": "local t = numbers(1e4) while true do t[#t + 1] = table.remove(t, 1) end",
    "table.sort": "forever(table.sort, numbers(1e4))",
    "table.foreach": "forever(table.foreach, numbers(1e4), function() end)",
    "table.maxn": "forever(table.maxn, numbers(1e4))",
    "unpack": "forever(unpack, {}, 1, 7000)",
    "varargs": "forever(function(...) end, unpack(numbers(7000)))",
    "map": "forever(map, type, numbers(1e4))",
    "collections": "local t = map(sphere, { 1000 }) forever(collectgarbage)",
    "eager collector": "collectgarbage('setpause', 0) collectgarbage('setstepmul', 0) while 1 do local t = {} end",
    "small compiles": "forever(loadstring, 'x = 1')",
    "reader": "forever(load, spin)",
    "print": "forever(print, ('x'):rep(1000))",
    "print of nothing": "forever(print)",
    "misspellings": "forever(pcall, NBodyCtx.create, { timeEvolveTimeEvolveTimeEvolveTimeEvolve = 1 })",
    "vectors": "local v = V while true do v = v + V:cross(v) end",
    "descriptions": "forever(tostring, P)",
    "generators of numbers": "forever(DSFMT.create, 1)",
    "orbit": "reverseOrbit(P, V, V, 10, 1e-10)",
    "orbits": "forever(reverseOrbit, P, V, V, 1, 1e-4)",
    "printed orbit": "PrintReverseOrbit(P, V, V, 1, 1, 1e-7)",
    "LMC orbit": "reverseOrbit_LMC(P, V, V, 5 * V, V, 1e5, 15, 0.5, 1, 10, 10, 1e-9)",
    "LMC orbits": "forever(reverseOrbit_LMC, P, V, V, 5 * V, V, 1e5, 15, 0.5, 1, 1, 1, 1e-3)",
    "integral": "plummerTimestepIntegral(100, 1, 1, 1e-9)",
    "softening": "forever(calculateEps2, 100, 1, 2, 3, 4, 0)",
    "accelerations": "forever(P.acceleration, P, V)",
    "tables of disks": "for i = 1, 1e9 do P.disk = Disk.sech2Exponential{ mass = 1, scaleLength = i, scaleHeight = 1 }"
                       " P:acceleration(V) end",
    "discarded bodies": "forever(Body.create, 1, V, V)",
    "kept bodies": "local t = {} for i = 1, 1e9 do t[i] = Body.create{ mass = 1, position = i * V, velocity = -V } end",
    "spheres": "forever(sphere, 1000)",
    "dwarfs": "forever(dwarf, 2)",
    "missing files": "forever(pcall, generatemanualbodies, { body_file = 'absent' })",
}

MEMORY = {
    "array": "local t = {} for i = 1, 1e12 do t[i] = i end",
    "tables": "loadstring('local t while true do t = { t' .. (', 1'):rep(30) .. ' } end')()",
    "caught": "local s, t = ('x'):rep(1e5), {} forever(pcall, function() t[#t + 1] = #t .. s end)",
    "doubling": "local s = 'x' while true do s = s .. s end",
    "long repeat": "string.rep(('x'):rep(1000), 2e9)",
    "strings": "local s, t = ('x'):rep(1e5), {} for i = 1, 1e9 do t[i] = i .. s end",
    "endless source": "load(function() return ('-'):rep(1000) end)",
    "bodies": "sphere(9e7)",
}

# These are slow inside Lua, where nothing counts. The clock stops them, unless the count gets there first.
UNCOUNTED = {
    "compiler": "forever(loadstring, 'return ' .. ('a and '):rep(1e5) .. 'a')",
    "rehashing": "local t = numbers(5e5) for i = 1, 1e12 do t[-i] = 1 t[-i] = nil end",
}
