# The program looks for the module in share/castcheck/python: see harness/os/machine.h.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/castcheck/python)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/castcheck.py
     ${PROJECT_BINARY_DIR}/share/castcheck/python/castcheck.py SYMBOLIC)

if(CASTCHECK_TESTS)
  castcheck_python_tests(python tests/exec_test.py Results Declarations Failures Prints Lifetime)
endif()
if(CASTCHECK_TESTS AND NOT CASTCHECK_SANITIZE)
  castcheck_python_tests(python tests/device_test.py Devices)
endif()
