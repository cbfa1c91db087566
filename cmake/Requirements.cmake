# Says what is missing, with the command that installs all that a build needs.

macro(halostream_require variable package)
    if(NOT ${variable})
        list(APPEND halostream_missing ${package})
    endif()
endmacro()

function(halostream_check_requirements)
    if(NOT halostream_missing)
        return()
    endif()
    file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../scripts/packages/build packages REGEX "^[^#]")
    list(JOIN packages " " packages)
    list(JOIN halostream_missing ", " missing)
    message(FATAL_ERROR "Halostream needs ${missing}. On Debian or Ubuntu, this installs all that it needs:\n"
        "  sudo apt-get install ${packages}\n")
endfunction()
