# Install script: copies the shared libraries that `programs` need to the prefix, with their licences and those of the
# `embedded` static ones. The C and C++ run times stay behind: a GPU driver needs the system's own, which may be newer.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

# BOINC cannot distribute links, so each library is a file with the name that the programs ask for.
foreach(library ${libraries})
    get_filename_component(name ${library} NAME)
    file(REAL_PATH ${library} real)
    file(INSTALL ${real} DESTINATION ${CMAKE_INSTALL_PREFIX} RENAME ${name})
endforeach()

foreach(library ${libraries} ${embedded})
    file(REAL_PATH ${library} real)
    string(REGEX REPLACE "^/usr" "*" pattern ${real}) # dpkg may know the file under /lib
    execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(package AND EXISTS /usr/share/doc/${package}/copyright)
        file(REAL_PATH /usr/share/doc/${package}/copyright licence)
        file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/licences RENAME ${package}.txt)
    else()
        message(WARNING "Add the licence of ${library} to the archive by hand.")
    endif()
endforeach()
