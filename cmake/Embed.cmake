# Script: writes the file INPUT to OUTPUT as the C string SYMBOL. Each #include "kernels/..." is replaced by
# that file the first time it is met, and dropped afterwards, so such includes must not be conditional.

function(expand path result)
    file(READ ${path} text)
    while(text MATCHES "#include \"(kernels/[^\"]+)\"")
        set(name ${CMAKE_MATCH_1})
        set(line "#include \"${name}\"")
        get_property(seen GLOBAL PROPERTY seen_${name})
        set(included "")
        if(NOT seen)
            set_property(GLOBAL PROPERTY seen_${name} TRUE)
            expand(${ROOT}/${name} included)
        endif()
        string(REPLACE "${line}" "${included}" text "${text}")
    endwhile()
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

expand(${INPUT} text)
string(HEX "${text}" bytes)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {\n${bytes}0};\n")
