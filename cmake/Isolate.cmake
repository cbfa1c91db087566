# Install script, after Bundle.cmake: gives the bundled `libraries` and their symbols names of our own, with `patchelf`
# and `nm`.
#
# Python's process may hold another NLopt or SLEEF, whose results differ. The loader would take it for ours by its
# soname, or bind to its symbols if they are global. In the other order, it would hand ours to the other package.

set(folder ${CMAKE_INSTALL_PREFIX})
set(symbol_map ${folder}/symbols.map)
file(WRITE ${symbol_map} "")

function(patch file)
    execute_process(COMMAND ${patchelf} ${ARGN} ${folder}/${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(files ${programs})
list(TRANSFORM files REPLACE ".*/" "")
set(replacements "")
set(symbols "")
foreach(library ${libraries})
    get_filename_component(name ${library} NAME)
    string(REGEX REPLACE "^lib" "libhalostream_" private_name ${name})
    file(RENAME ${folder}/${name} ${folder}/${private_name})
    patch(${private_name} --set-soname ${private_name})
    list(APPEND files ${private_name})
    list(APPEND replacements --replace-needed ${name} ${private_name})

    execute_process(COMMAND ${nm} --dynamic --defined-only --format=posix ${library} OUTPUT_VARIABLE listing
        COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[^\n]+" rows "${listing}")
    list(FILTER rows EXCLUDE REGEX "^[^ ]+ A ") # the names of versions
    list(TRANSFORM rows REPLACE "[@ ].*" "")
    list(APPEND symbols ${rows})
endforeach()

list(REMOVE_DUPLICATES symbols)
foreach(symbol ${symbols})
    file(APPEND ${symbol_map} "${symbol} halostream_${symbol}\n")
endforeach()
foreach(file ${files})
    patch(${file} ${replacements})
    patch(${file} --rename-dynamic-symbols ${symbol_map})
endforeach()
file(REMOVE ${symbol_map})
