# A user's project. `tests/run` copies it out of the checkout.
cmake_minimum_required(VERSION 3.17)
project(user C)

if(DRYSTONE_SOURCE)
    add_subdirectory("${DRYSTONE_SOURCE}" drystone)
else()
    find_package(drystone 0.1 REQUIRED)
endif()

foreach(kind static shared)
    add_executable(hash_${kind} hash.c)
    target_link_libraries(hash_${kind} PRIVATE drystone::${kind})
endforeach()
