# What `find_package(drystone)` reads, in PREFIX/lib/cmake/drystone.
get_filename_component(drystone_library_dir "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
get_filename_component(drystone_include_dir "${drystone_library_dir}/../include" ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/drystone-targets.cmake")
