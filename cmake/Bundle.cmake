# Install script: copies the shared libraries that `programs` need to the prefix, with their licences and those of the
# `embedded` static ones. The C and C++ run times stay behind: a GPU driver needs the system's own, which may be newer.
# With a `sysroot`, libraries and licences come from there, and `objdump` reads the programs.

cmake_policy(VERSION 3.20)
set(left_behind "^ld-linux|^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

# GET_RUNTIME_DEPENDENCIES prefers this machine's libraries to those in any folder that it is given.
function(add_needs_from_sysroot file)
    execute_process(COMMAND ${objdump} -p ${file} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "NEEDED +[^\n]+" names "${headers}")
    list(TRANSFORM names REPLACE "NEEDED +" "")
    list(FILTER names EXCLUDE REGEX ${left_behind})
    foreach(name ${names})
        file(GLOB found ${sysroot}/lib/*/${name} ${sysroot}/usr/lib/*/${name})
        if(NOT found)
            message(FATAL_ERROR "${file} needs ${name}, which is not in ${sysroot}")
        endif()
        list(GET found 0 library)
        if(NOT library IN_LIST libraries)
            list(APPEND libraries ${library})
            add_needs_from_sysroot(${library})
        endif()
    endforeach()
    set(libraries ${libraries} PARENT_SCOPE)
endfunction()

if(sysroot)
    file(REAL_PATH ${sysroot} sysroot)
    set(database --admindir=${sysroot}/var/lib/dpkg)
    foreach(program ${programs})
        add_needs_from_sysroot(${program})
    endforeach()
else()
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
        PRE_EXCLUDE_REGEXES ${left_behind})
endif()

# BOINC cannot distribute links, so each library is a file with the name that the programs ask for.
foreach(library ${libraries})
    get_filename_component(name ${library} NAME)
    file(REAL_PATH ${library} real)
    file(INSTALL ${real} DESTINATION ${CMAKE_INSTALL_PREFIX} RENAME ${name})
endforeach()

foreach(library ${libraries} ${embedded})
    file(REAL_PATH ${library} real)
    file(RELATIVE_PATH inside ${sysroot}/ ${real})
    string(REGEX REPLACE "^/usr" "*" pattern /${inside}) # dpkg may know the file under /lib
    execute_process(COMMAND dpkg-query ${database} --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(package AND EXISTS ${sysroot}/usr/share/doc/${package}/copyright)
        file(REAL_PATH ${sysroot}/usr/share/doc/${package}/copyright licence)
        file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/licences RENAME ${package}.txt)
    else()
        message(WARNING "Add the licence of ${library} to the archive by hand.")
    endif()
endforeach()
