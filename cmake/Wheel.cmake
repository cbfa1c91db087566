# What `pip install` delivers beside the Python code: the library, both programs, the libraries that they need, and the
# example workunits. pyproject.toml makes halostream/_native the prefix.

find_program(PATCHELF patchelf REQUIRED) # pyproject.toml has pip install it

set(programs "")
foreach(target halostream milkyway_nbody milkyway_separation)
    list(APPEND programs $<TARGET_FILE:${target}>)
    target_link_options(${target} PRIVATE -Wl,--disable-new-dtags) # so that the path serves the libraries' needs too
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS ${target} LIBRARY DESTINATION . RUNTIME DESTINATION . PUBLIC_HEADER DESTINATION .)
endforeach()
install(CODE "set(programs \"${programs}\")\nset(embedded \"${LUA_LIBRARY}\")
    set(patchelf \"${PATCHELF}\")\nset(nm \"${CMAKE_NM}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/Isolate.cmake\")")
install(DIRECTORY workunits DESTINATION . PATTERN boinc EXCLUDE)
