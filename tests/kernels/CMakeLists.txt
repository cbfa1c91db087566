# OpenCL programs that only tests launch.

add_library(halostream_test_kernels STATIC)
halostream_embed(halostream_test_kernels field_probe_source ${CMAKE_CURRENT_SOURCE_DIR}/field_probe.cl)
target_link_libraries(nbody_field_bits_test PRIVATE halostream_test_kernels)
