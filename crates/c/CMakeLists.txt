# Builds Drystone's C libraries with Cargo, for `add_subdirectory` or to install them. docs/c.md says how.
cmake_minimum_required(VERSION 3.17)

file(STRINGS include/drystone.h version REGEX "^#define DS_VERSION ")
string(REGEX MATCH "[0-9]+" version "${version}")
math(EXPR major "${version} / 1000000")
math(EXPR minor "${version} / 1000 % 1000")
math(EXPR patch "${version} % 1000")
project(drystone VERSION ${major}.${minor}.${patch} LANGUAGES C)

if(WIN32)
    message(FATAL_ERROR "These files do not support Windows. Build with Cargo, and link by hand.")
endif()

set(DRYSTONE_C_PREBUILT "" CACHE PATH "A folder that has the libraries already, so that Cargo is not run")
set(drystone_include_dir "${PROJECT_SOURCE_DIR}/include")
set(drystone_library_dir "${DRYSTONE_C_PREBUILT}")
if(NOT DRYSTONE_C_PREBUILT)
    set(drystone_library_dir "${PROJECT_BINARY_DIR}/cargo/release")
endif()
include(cmake/drystone-targets.cmake)

if(NOT DRYSTONE_C_PREBUILT)
    # Cargo knows what is out of date. The build is always optimised, since any other is too slow to play with.
    add_custom_target(drystone_cargo ALL
        COMMAND cargo build --release --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml"
            --target-dir "${PROJECT_BINARY_DIR}/cargo"
        BYPRODUCTS "${drystone_static_file}" "${drystone_shared_file}"
        USES_TERMINAL VERBATIM)
    add_dependencies(drystone::static drystone_cargo)
    add_dependencies(drystone::shared drystone_cargo)
endif()

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    return()
endif()

# The installed files find each other by relative paths, so the prefix can be moved.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(drystone-config-version.cmake COMPATIBILITY SameMajorVersion)
foreach(kind "" -static)
    set(libraries "-L\${libdir} -ldrystone_c")
    if(kind)
        set(libraries "\${libdir}/libdrystone_c.a -lpthread -ldl -lm")
    endif()
    configure_file(cmake/drystone.pc.in drystone${kind}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/drystone${kind}.pc" DESTINATION lib/pkgconfig)
endforeach()
install(FILES include/drystone.h DESTINATION include)
install(FILES "${drystone_static_file}" "${drystone_shared_file}" DESTINATION lib)
install(FILES cmake/drystone-config.cmake cmake/drystone-targets.cmake
    "${PROJECT_BINARY_DIR}/drystone-config-version.cmake" DESTINATION lib/cmake/drystone)
install(FILES ../../LICENSE-APACHE ../../LICENSE-MIT DESTINATION share/doc/drystone)
