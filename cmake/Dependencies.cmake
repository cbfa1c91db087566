# Libraries that both programs link. OpenCL is opened at run time, so only its headers are needed.

find_package(Threads REQUIRED)
find_package(PkgConfig)
halostream_require(PKG_CONFIG_FOUND pkg-config)
halostream_check_requirements()

find_package(ZLIB)
halostream_require(ZLIB_FOUND zlib1g-dev)
foreach(row SLEEF:sleef:libsleef-dev POPT:popt:libpopt-dev JANSSON:jansson:libjansson-dev NLOPT:nlopt:libnlopt-dev
            YAML:yaml-0.1:libyaml-dev)
    string(REPLACE : ";" row ${row})
    list(POP_FRONT row name module package)
    pkg_check_modules(${name} IMPORTED_TARGET ${module})
    halostream_require(${name}_FOUND ${package})
endforeach()
find_library(DSFMT_LIBRARY dSFMT-19937)
halostream_require(DSFMT_LIBRARY libdsfmt-dev)
find_path(OPENCL_INCLUDE_DIR CL/cl.h)
halostream_require(OPENCL_INCLUDE_DIR opencl-c-headers)
halostream_check_requirements()

add_library(halostream_dependencies INTERFACE)
target_compile_definitions(halostream_dependencies INTERFACE DSFMT_MEXP=19937 CL_TARGET_OPENCL_VERSION=120)
target_include_directories(halostream_dependencies SYSTEM INTERFACE ${OPENCL_INCLUDE_DIR})
target_link_libraries(halostream_dependencies INTERFACE PkgConfig::SLEEF PkgConfig::POPT PkgConfig::JANSSON
    PkgConfig::NLOPT PkgConfig::YAML ${DSFMT_LIBRARY} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS} m)
