# How a top-level folder becomes a static library.
#   NAME.c            compiled once (main.c is left out)
#   NAME.lanes.c      compiled once for each instruction set: see common/cpu/isa.h
#   kernels/FOLDER/NAME.cl   embedded, with its includes, as `const char FOLDER_NAME_source[]`

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(HALOSTREAM_ISAS scalar avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(HALOSTREAM_ISAS scalar neon)
else()
    set(HALOSTREAM_ISAS scalar)
endif()
set(HALOSTREAM_FLAGS_scalar "")
set(HALOSTREAM_FLAGS_avx2 -DLANES_AVX2 -mavx2 -mfma)
set(HALOSTREAM_FLAGS_avx512 -DLANES_AVX512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl)
set(HALOSTREAM_FLAGS_neon -DLANES_NEON)

# Embeds a file in `target` as the string `symbol`, with its #include "kernels/..." lines expanded.
function(halostream_embed target symbol path)
    file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/kernels/*.h ${PROJECT_SOURCE_DIR}/kernels/*.cl)
    set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DINPUT=${path} -DSYMBOL=${symbol} -DOUTPUT=${output}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${path} ${headers} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()

# Adds the remaining arguments to `target`, compiled once for each instruction set.
function(halostream_lanes target)
    foreach(isa ${HALOSTREAM_ISAS})
        add_library(${target}_${isa} OBJECT ${ARGN})
        target_compile_options(${target}_${isa} PRIVATE ${HALOSTREAM_FLAGS_${isa}})
        target_link_libraries(${target}_${isa} PRIVATE halostream_dependencies halostream_warnings)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${isa}>)
    endforeach()
endfunction()

function(halostream_library folder)
    set(target halostream_${folder})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    set(lanes ${sources})
    list(FILTER lanes INCLUDE REGEX "\\.lanes\\.c$")
    list(FILTER sources EXCLUDE REGEX "(/main|\\.lanes)\\.c$")
    add_library(${target} STATIC ${sources})
    target_link_libraries(${target} PRIVATE halostream_warnings)
    if(lanes)
        halostream_lanes(${target} ${lanes})
    endif()
    file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/${folder}/*.cl)
    foreach(program ${programs})
        get_filename_component(name ${program} NAME_WE)
        halostream_embed(${target} ${folder}_${name}_source ${program})
    endforeach()
endfunction()
