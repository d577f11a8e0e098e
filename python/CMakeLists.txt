# The package, importable from the build folder's python/. It holds a link to the program, and the
# module that --exec supplies. The program finds that in share/castcheck/python: see os/machine.h.
set(package ${CMAKE_CURRENT_BINARY_DIR}/castcheck)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     castcheck/*.py castcheck/*.pyi castcheck/py.typed)
foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${file} DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${file} VERBATIM
                     COMMENT "Copying ${file}"
                     COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${file})
endforeach()
list(TRANSFORM files PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_target(castcheck_python_files DEPENDS ${files})
add_dependencies(castcheck castcheck_python_files)
file(MAKE_DIRECTORY ${package}/bin ${PROJECT_BINARY_DIR}/share/castcheck/python)
file(CREATE_LINK ../../../castcheck ${package}/bin/castcheck SYMBOLIC)
file(CREATE_LINK ${package}/share/castcheck/python/castcheck.py
     ${PROJECT_BINARY_DIR}/share/castcheck/python/castcheck.py SYMBOLIC)

if(PROJECT_IS_TOP_LEVEL AND SKBUILD)
  find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(PROJECT_IS_TOP_LEVEL AND CASTCHECK_PYTHON)
  # An older one would give a module for that version alone.
  set(Python_EXECUTABLE ${CASTCHECK_PYTHON})
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(PROJECT_IS_TOP_LEVEL AND Python_FOUND)
  castcheck_glob(sources core)
  add_library(castcheck_core MODULE ${sources})
  castcheck_source_settings(castcheck_core)
  target_link_libraries(castcheck_core PRIVATE castcheck::basics Python::Module)
  target_link_options(castcheck_core PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(castcheck_core PROPERTIES OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so
                        LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
  # No interpreter could load it with the sanitizers.
  set_target_properties(castcheck_core PROPERTIES EXCLUDE_FROM_ALL ${CASTCHECK_SANITIZE})
  add_custom_target(python_package DEPENDS castcheck castcheck_core)
elseif(PROJECT_IS_TOP_LEVEL)
  message(STATUS "castcheck: without Python's headers, the package can only serve and check")
endif()

if(CASTCHECK_TESTS)
  castcheck_python_tests(python tests/exec_test.py Results Declarations Failures Prints Lifetime)
endif()
if(CASTCHECK_TESTS AND NOT CASTCHECK_SANITIZE)
  castcheck_python_tests(python tests/sweeps_test.py Sweeps)
  castcheck_python_tests(python tests/device_test.py Devices)
endif()

function(package_tests script)
  castcheck_python_tests(package ${script} ${ARGN})
  list(TRANSFORM ARGN PREPEND package.)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endfunction()
if(CASTCHECK_TESTS AND TARGET castcheck_core AND NOT CASTCHECK_SANITIZE)
  package_tests(tests/library_test.py Conversions Device)
  package_tests(tests/check_test.py Checks Functions Arrays Interruptions)
  package_tests(tests/dumps_test.py Dumps)
  package_tests(tests/block_files_test.py BlockFiles BlockArrays)
  package_tests(tests/block_targets_test.py Quantizers Declaring)
endif()
