# CPack reads this once for each generator: the .deb takes the system component, and an archive the other.

list(REMOVE_AT CPACK_INSTALL_CMAKE_PROJECTS 2)
if(CPACK_GENERATOR STREQUAL "DEB")
    list(INSERT CPACK_INSTALL_CMAKE_PROJECTS 2 system)
else()
    list(INSERT CPACK_INSTALL_CMAKE_PROJECTS 2 archive)
endif()
