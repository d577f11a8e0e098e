# How every library and test program of the project is declared.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# In such code g++ otherwise inlines no function that another source could call.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

if(CASTCHECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(CASTCHECK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
  set(python_needed REQUIRED)
endif()
# The first python3 on PATH is often a private one without the distribution's packages.
find_program(CASTCHECK_PYTHON python3 HINTS /usr/bin ${python_needed} DOC "A Python 3 that has NumPy")

# Internal headers are included by their path from the repository root.
function(castcheck_source_settings target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<NOT:$<BOOL:${CASTCHECK_SANITIZE}>>:-Wshadow>
                         $<$<BOOL:${CASTCHECK_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
    # It prints pages about a copy in Boost.Multiprecision that cannot happen.
    target_compile_options(${target} PRIVATE -Wno-stringop-overflow -Wno-array-bounds)
  endif()
endfunction()

function(castcheck_glob variable)
  set(patterns ${ARGN})
  list(TRANSFORM patterns APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# castcheck_library(NAME FOLDER...): castcheck::NAME, from the sources in those folders.
# Its public headers, if it has any, are in include/.
function(castcheck_library name)
  castcheck_glob(sources ${ARGN})
  add_library(castcheck_${name} STATIC ${sources})
  add_library(castcheck::${name} ALIAS castcheck_${name})
  castcheck_source_settings(castcheck_${name})
  if(CASTCHECK_SANITIZE)
    # Edges only. Tracing our comparisons would crowd a plug-in's out of libFuzzer's table.
    target_compile_options(castcheck_${name} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endif()
  target_compile_features(castcheck_${name} PUBLIC cxx_std_20)
  target_include_directories(castcheck_${name}
                             PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endfunction()

# castcheck_tests(NAME FOLDER LIBRARY...): the program NAME_tests, from the sources in FOLDER.
function(castcheck_tests name folder)
  if(NOT CASTCHECK_TESTS)
    return()
  endif()
  castcheck_glob(sources ${folder})
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  # Optimizing the test macros takes longer than running them unoptimized.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} rapidcheck GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

# castcheck_python_tests(PREFIX SCRIPT CASE...): a test for each of these classes of the script.
function(castcheck_python_tests prefix script)
  foreach(case IN LISTS ARGN)
    add_test(NAME ${prefix}.${case}
             COMMAND ${CASTCHECK_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${case})
    set_property(TEST ${prefix}.${case} PROPERTY TIMEOUT 600)
    set_property(TEST ${prefix}.${case} PROPERTY ENVIRONMENT
                 CASTCHECK_PROGRAM=$<TARGET_FILE:castcheck>
                 CASTCHECK_CATALOGUE=$<TARGET_FILE:castcheck_catalogue>
                 CASTCHECK_C_COMPILER=${CMAKE_C_COMPILER})
  endforeach()
endfunction()

# castcheck_embed(TARGET SYMBOL FILE): defines `const char* const castcheck::SYMBOL` as the file's text.
function(castcheck_embed target symbol file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "namespace castcheck {\nextern const char* const @symbol@ = R\"embedded(@text@)embedded\";\n}\n")
  target_sources(${target} PRIVATE ${source})
endfunction()
