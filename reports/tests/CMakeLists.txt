if(NOT CASTCHECK_TESTS)
  return()
endif()

castcheck_python_tests(reports forms_test.py Forms Shards Dates Schema)
castcheck_python_tests(release release_test.py Programs StoredFiles)
# These spend their time in whole campaigns, which take minutes under the sanitizers.
if(NOT CASTCHECK_SANITIZE)
  castcheck_python_tests(reports forms_test.py Diff)
  castcheck_python_tests(release release_test.py StoredSweeps)
endif()
if(NOT CASTCHECK_SANITIZE AND NOT CASTCHECK_COVERAGE AND NOT browser IN_LIST CASTCHECK_TESTS_WITHOUT)
  castcheck_python_tests(reports browser_test.py Page)
endif()
