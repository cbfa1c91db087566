# What `pip install` delivers beside the Python code: the library, both programs, the libraries that they need, and the
# example workunits. pyproject.toml makes halostream/_native the prefix.

set(programs "")
foreach(target halostream milkyway_nbody milkyway_separation)
    list(APPEND programs $<TARGET_FILE:${target}>)
    target_link_options(${target} PRIVATE -Wl,--disable-new-dtags) # so that the path serves the libraries' needs too
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS ${target} LIBRARY DESTINATION . RUNTIME DESTINATION . PUBLIC_HEADER DESTINATION .)
endforeach()
install(CODE "set(programs \"${programs}\")\nset(embedded \"${LUA_LIBRARY}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake\")")
install(DIRECTORY workunits DESTINATION . PATTERN boinc EXCLUDE)
