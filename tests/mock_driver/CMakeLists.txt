# An OpenCL driver that the real loader opens when OCL_ICD_VENDORS names it.
add_library(mock_driver MODULE commands.c driver.c programs.c settings.c)
target_compile_definitions(mock_driver PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_include_directories(mock_driver SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(mock_driver PRIVATE halostream_warnings ${CMAKE_DL_LIBS} m)
set_target_properties(mock_driver PROPERTIES C_VISIBILITY_PRESET hidden)
