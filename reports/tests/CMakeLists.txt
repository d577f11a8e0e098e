if(CASTCHECK_TESTS)
  find_program(CASTCHECK_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has NumPy")
  foreach(case Forms Shards Schema Diff StoredFiles)
    add_test(NAME reports.${case} COMMAND ${CASTCHECK_PYTHON} -B
             ${CMAKE_CURRENT_SOURCE_DIR}/forms_test.py ${case})
    set_tests_properties(reports.${case} PROPERTIES TIMEOUT 600 ENVIRONMENT
      "CASTCHECK_PROGRAM=$<TARGET_FILE:castcheck>;CASTCHECK_CATALOGUE=$<TARGET_FILE:castcheck_catalogue>")
  endforeach()
endif()

if(CASTCHECK_TESTS AND NOT CASTCHECK_SANITIZE AND NOT CASTCHECK_COVERAGE)
  add_test(NAME reports.browser
           COMMAND ${CASTCHECK_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py)
  set_property(TEST reports.browser PROPERTY TIMEOUT 600)
  set_property(TEST reports.browser PROPERTY ENVIRONMENT CASTCHECK_PROGRAM=$<TARGET_FILE:castcheck>
               CASTCHECK_CATALOGUE=$<TARGET_FILE:castcheck_catalogue>)
endif()
