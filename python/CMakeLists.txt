# The program looks for the module in share/castcheck/python: see harness/files/installed.h.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/castcheck/python)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/castcheck.py
     ${PROJECT_BINARY_DIR}/share/castcheck/python/castcheck.py SYMBOLIC)

if(CASTCHECK_TESTS)
  # The first python3 on PATH is often a private one without the distribution's packages.
  find_program(CASTCHECK_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has NumPy")
  foreach(case Results Declarations Failures Prints Lifetime)
    add_test(NAME python.${case} COMMAND ${CASTCHECK_PYTHON} -B
             ${CMAKE_CURRENT_SOURCE_DIR}/tests/exec_test.py ${case})
    set_tests_properties(python.${case} PROPERTIES TIMEOUT 600
                         ENVIRONMENT CASTCHECK_PROGRAM=$<TARGET_FILE:castcheck>)
  endforeach()
endif()
