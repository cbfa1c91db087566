# A toolchain file for ARM64, with the libraries that scripts/arm64-sysroot has unpacked:
#   cmake -DCMAKE_TOOLCHAIN_FILE=cmake/Arm64.cmake -DCMAKE_SYSROOT=FOLDER ...

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_SYSROOT})
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
