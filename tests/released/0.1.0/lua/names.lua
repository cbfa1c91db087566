-- Prints every global name with its type, and the members of those that are tables. It defines no workunit.
for name, value in pairs(_G) do
   print("name " .. name .. " " .. type(value))
   if type(value) == "table" and name ~= "_G" then
      for key, member in pairs(value) do print("name " .. name .. "." .. key .. " " .. type(member)) end
   end
end
