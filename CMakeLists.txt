cmake_minimum_required(VERSION 3.25)
project(castcheck VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Differential fuzzing and conformance checks for number conversion")

option(CASTCHECK_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CASTCHECK_WERROR "Treat compiler warnings as errors" OFF)
option(CASTCHECK_SANITIZE "Build with ASan, UBSan and libFuzzer's coverage (clang only)" OFF)

include(cmake/Targets.cmake)

add_subdirectory(model)
add_subdirectory(impl)
add_subdirectory(reference)
add_subdirectory(reports)
add_subdirectory(harness)
add_subdirectory(harness/properties)
add_subdirectory(python)
if(CASTCHECK_TESTS)
  add_subdirectory(examples/plugins)
endif()
