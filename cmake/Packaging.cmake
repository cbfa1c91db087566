# What `cmake --install` and CPack deliver. There are two components:
#   system    the usual layout under a prefix; the default, and the .deb
#   archive   one flat folder for BOINC projects, with the libraries that a bare system lacks; the .tar.gz

include(GNUInstallDirs)
find_program(HELP2MAN help2man)
set(about_nbody "simulate a dwarf galaxy's tidal stream and score it against a histogram")
set(about_separation "score a model of the halo and its streams against the stars of a survey stripe")

# The page is made from --help, so the two cannot drift apart.
function(halostream_man_page program about)
    set(page ${PROJECT_BINARY_DIR}/${program}.1)
    set(extra ${PROJECT_SOURCE_DIR}/cmake/manual.h2m)
    add_custom_command(OUTPUT ${page}
        COMMAND ${HELP2MAN} --no-info --name=${about} --version-string=${PROJECT_VERSION}
                "--source=Halostream ${PROJECT_VERSION}" --include=${extra} --output=${page} $<TARGET_FILE:${program}>
        DEPENDS ${program} ${extra} VERBATIM)
    add_custom_target(${program}_manual ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT system)
    install(FILES ${page} DESTINATION docs COMPONENT archive EXCLUDE_FROM_ALL)
endfunction()

# The same program, linked again so that it looks for libraries beside itself. The installed one has no search path.
function(halostream_relocatable name)
    set(target milkyway_${name}_relocatable)
    add_executable(${target} ${name}/main.c)
    target_link_libraries(${target} PRIVATE halostream_${name})
    target_link_options(${target} PRIVATE -Wl,--disable-new-dtags) # so that the path serves the libraries' needs too
    set_target_properties(${target} PROPERTIES OUTPUT_NAME milkyway_${name} RUNTIME_OUTPUT_DIRECTORY relocatable
        INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON EXPORT_COMPILE_COMMANDS OFF)
    install(TARGETS ${target} DESTINATION . COMPONENT archive EXCLUDE_FROM_ALL)
endfunction()

set(programs "")
foreach(name nbody separation)
    list(APPEND programs $<TARGET_FILE:milkyway_${name}>)
    install(TARGETS milkyway_${name} COMPONENT system)
    if(NOT HALOSTREAM_SANITIZE)
        halostream_relocatable(${name})
    endif()
    if(HELP2MAN AND NOT HALOSTREAM_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
        halostream_man_page(milkyway_${name} ${about_${name}})
    endif()
endforeach()

install(DIRECTORY workunits DESTINATION ${CMAKE_INSTALL_DATADIR}/halostream USE_SOURCE_PERMISSIONS COMPONENT system)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT system)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT system)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT system) # where Debian looks

install(DIRECTORY workunits docs DESTINATION . USE_SOURCE_PERMISSIONS COMPONENT archive EXCLUDE_FROM_ALL)
install(FILES README.md LICENSE DESTINATION . COMPONENT archive EXCLUDE_FROM_ALL)
install(CODE "set(programs \"${programs}\")\nset(embedded \"${LUA_LIBRARY}\")
    set(sysroot \"${CMAKE_SYSROOT}\")\nset(objdump \"${CMAKE_OBJDUMP}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake\")" COMPONENT archive EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The Halostream contributors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "milkyway_nbody tears a dwarf galaxy into a tidal stream, and milkyway_separation
fits streams to survey stars. They give the same bits on every CPU and on any
OpenCL device with double precision, on their own or as BOINC tasks.")
set(CPACK_PACKAGE_FILE_NAME halostream-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageContents.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1")
if(HALOSTREAM_FITS)
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libcfitsio${CFITSIO_SONAME}t64 | libcfitsio${CFITSIO_SONAME}")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS opencl-icd)
include(CPack)
