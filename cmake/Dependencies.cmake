# Libraries that both programs link. OpenCL is opened at run time, so only its headers are needed.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(NLOPT REQUIRED IMPORTED_TARGET nlopt)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_library(DSFMT_LIBRARY dSFMT-19937 REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

add_library(halostream_dependencies INTERFACE)
target_compile_definitions(halostream_dependencies INTERFACE DSFMT_MEXP=19937 CL_TARGET_OPENCL_VERSION=120)
target_include_directories(halostream_dependencies SYSTEM INTERFACE ${OPENCL_INCLUDE_DIR})
target_link_libraries(halostream_dependencies INTERFACE PkgConfig::SLEEF PkgConfig::POPT PkgConfig::JANSSON
    PkgConfig::NLOPT PkgConfig::YAML ${DSFMT_LIBRARY} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS} m)
