# A project that uses castcheck: the installed one, or with -DCASTCHECK_GIT=URL one that it fetches.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)
enable_testing()

if(CASTCHECK_GIT)
  include(FetchContent)
  FetchContent_Declare(castcheck GIT_REPOSITORY ${CASTCHECK_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(castcheck)
else()
  find_package(castcheck 0.1 REQUIRED)
endif()

add_executable(quantize quantize.cpp)
target_link_libraries(quantize PRIVATE castcheck::impl castcheck::reference)
add_test(NAME quantize COMMAND quantize)

add_library(to_bf16 MODULE to_bf16.c)
target_link_libraries(to_bf16 PRIVATE castcheck::plugin)

option(GATES "Check this project's converters" ON)
if(GATES)
  castcheck_add_gate(bf16_conforms PLUGIN to_bf16 KNOWN known.toml)

  find_program(PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has NumPy")
  castcheck_add_gate(f16_conforms COMMAND ${PYTHON} to_f16.py FROM f32 f64 TO f16 LEVEL quick)
endif()
