# Defines drystone::static and drystone::shared, from drystone_include_dir and drystone_library_dir.
set(drystone_static_file "${drystone_library_dir}/libdrystone_c.a")
set(drystone_shared_file "${drystone_library_dir}/libdrystone_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
if(TARGET drystone::static)
    return()
endif()

add_library(drystone::static STATIC IMPORTED GLOBAL)
set_target_properties(drystone::static PROPERTIES
    IMPORTED_LOCATION "${drystone_static_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${drystone_include_dir}"
    INTERFACE_LINK_LIBRARIES "pthread;${CMAKE_DL_LIBS};m")

add_library(drystone::shared SHARED IMPORTED GLOBAL)
set_target_properties(drystone::shared PROPERTIES
    IMPORTED_LOCATION "${drystone_shared_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${drystone_include_dir}")
