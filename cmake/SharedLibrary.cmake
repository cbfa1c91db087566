# libhalostream. It takes what it needs from the programs' static libraries, and exports only halostream.h.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB library_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/library/*.c)
set(exports ${PROJECT_SOURCE_DIR}/library/exports.map)

# Being an object, this Lua is linked before the one in halostream_common can be.
add_library(halostream SHARED ${library_sources} ${library_lua_object})
target_link_libraries(halostream PRIVATE halostream_nbody halostream_separation halostream_warnings)
target_include_directories(halostream INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/library> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# BOINC's library must not be loaded: it changes the arithmetic of the thread that loads it.
target_link_options(halostream PRIVATE -Wl,--as-needed -Wl,--version-script=${exports})
set_target_properties(halostream PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${exports}
    LINKER_LANGUAGE C PUBLIC_HEADER library/halostream.h)
if(SKBUILD)
    return() # a wheel holds no links, and Wheel.cmake installs it
endif()
set_target_properties(halostream PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Halostream)
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(library/halostream.pc.in halostream.pc @ONLY)
write_basic_package_version_file(HalostreamConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS halostream EXPORT Halostream LIBRARY COMPONENT system PUBLIC_HEADER COMPONENT system)
install(EXPORT Halostream NAMESPACE Halostream:: FILE HalostreamConfig.cmake DESTINATION ${config_folder} COMPONENT system)
install(FILES ${PROJECT_BINARY_DIR}/HalostreamConfigVersion.cmake DESTINATION ${config_folder} COMPONENT system)
install(FILES ${PROJECT_BINARY_DIR}/halostream.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT system)
install(DIRECTORY library/example DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT system)
