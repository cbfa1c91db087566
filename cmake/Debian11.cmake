# A toolchain file for older x86-64 systems, with Debian 11's libraries as scripts/debian11-archive unpacks them:
#   cmake -DCMAKE_TOOLCHAIN_FILE=cmake/Debian11.cmake -DCMAKE_SYSROOT=FOLDER ...

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
# GCC would bring its own C++ library and start-up files, which need the new glibc. Clang takes the sysroot's.
set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)
set(CMAKE_C_COMPILER_EXTERNAL_TOOLCHAIN ${CMAKE_SYSROOT}/usr)
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN ${CMAKE_SYSROOT}/usr)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
