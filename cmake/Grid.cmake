# BOINC's library, which makes the programs work as tasks of a client.

find_path(BOINC_INCLUDE_DIR boinc_api.h PATH_SUFFIXES boinc)
find_library(BOINC_API_LIBRARY boinc_api)
find_library(BOINC_LIBRARY boinc)
if(BOINC_INCLUDE_DIR AND BOINC_API_LIBRARY AND BOINC_LIBRARY)
    set(boinc_found ON)
else()
    set(boinc_found OFF)
endif()
option(HALOSTREAM_BOINC "Run as a BOINC task when a client starts the program" ${boinc_found})

if(HALOSTREAM_BOINC)
    if(NOT boinc_found)
        message(FATAL_ERROR "HALOSTREAM_BOINC needs BOINC's application library (Debian: libboinc-app-dev)")
    endif()
    enable_language(CXX)
    target_sources(halostream_common PRIVATE ${PROJECT_SOURCE_DIR}/common/grid/boinc.cpp)
    target_include_directories(halostream_common SYSTEM PRIVATE ${BOINC_INCLUDE_DIR})
    target_link_libraries(halostream_common PUBLIC ${BOINC_API_LIBRARY} ${BOINC_LIBRARY})
    set_source_files_properties(common/grid/grid.c common/driver/version.c PROPERTIES
        COMPILE_DEFINITIONS HALOSTREAM_BOINC)
endif()
