if(NOT CASTCHECK_TESTS)
  return()
endif()

castcheck_python_tests(reports forms_test.py Forms Shards Schema Diff)
castcheck_python_tests(release release_test.py Programs StoredFiles)
if(NOT CASTCHECK_SANITIZE AND NOT CASTCHECK_COVERAGE AND NOT browser IN_LIST CASTCHECK_TESTS_WITHOUT)
  castcheck_python_tests(reports browser_test.py Page)
endif()

# What the first release's users wrote still compiles against today's headers.
add_executable(release_library version-1/programs/library.cpp)
target_link_libraries(release_library PRIVATE castcheck::impl castcheck::reference)
add_test(NAME release.library COMMAND release_library)
add_library(release_plugin OBJECT version-1/programs/plugin.c)
target_link_libraries(release_plugin PRIVATE castcheck::plugin)
