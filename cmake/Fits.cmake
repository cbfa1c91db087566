# FITS tables are read by CFITSIO, which the programs load when they meet one. So only its header is needed here.

pkg_check_modules(CFITSIO QUIET cfitsio)
if(CFITSIO_FOUND AND NOT CMAKE_CROSSCOMPILING)
    set(fits_can_be_built ON)
else()
    set(fits_can_be_built OFF)
endif()
option(HALOSTREAM_FITS "Read catalogues in FITS" ${fits_can_be_built})

if(HALOSTREAM_FITS)
    find_path(CFITSIO_INCLUDE_DIR fitsio.h HINTS ${CFITSIO_INCLUDE_DIRS} PATH_SUFFIXES cfitsio REQUIRED)
    file(STRINGS ${CFITSIO_INCLUDE_DIR}/fitsio.h soname REGEX "#define CFITSIO_SONAME")
    string(REGEX MATCH "[0-9]+" CFITSIO_SONAME "${soname}")
    target_include_directories(halostream_common SYSTEM PRIVATE ${CFITSIO_INCLUDE_DIR})
    set_property(SOURCE common/text/fits.c PROPERTY COMPILE_DEFINITIONS
        HALOSTREAM_FITS_LIBRARY="libcfitsio.so.${CFITSIO_SONAME}")
endif()
