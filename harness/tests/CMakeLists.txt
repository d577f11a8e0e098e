castcheck_tests(harness . castcheck::harness)
add_library(block_offers MODULE plugins/block_offers.c)
castcheck_source_settings(block_offers)
target_link_libraries(block_offers PRIVATE castcheck::plugin)
target_compile_options(block_offers PRIVATE -fno-sanitize=all)
add_dependencies(harness_tests castcheck block_offers)
target_compile_definitions(harness_tests PRIVATE CASTCHECK_PROGRAM="$<TARGET_FILE:castcheck>"
                           CASTCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           CASTCHECK_BLOCK_OFFERS="$<TARGET_FILE:block_offers>"
                           CASTCHECK_PYTHON="${CASTCHECK_PYTHON}")

castcheck_tests(properties properties castcheck::harness)
add_subdirectory(catalogue)

# What the first release's users wrote still compiles against today's headers.
set(programs ${PROJECT_SOURCE_DIR}/reports/tests/version-1/programs)
add_executable(release_library ${programs}/library.cpp)
target_link_libraries(release_library PRIVATE castcheck::impl castcheck::reference)
add_test(NAME release.library COMMAND release_library)
add_library(release_plugin OBJECT ${programs}/plugin.c)
target_link_libraries(release_plugin PRIVATE castcheck::plugin)

# Optimized, unlike the other tests, since `./dev golden` has it judge a billion answers. Its time
# goes to code that Verilator builds, which no sanitizer sees.
add_executable(golden_check golden/check.cpp golden/subjects.cpp)
castcheck_source_settings(golden_check)
target_link_libraries(golden_check PRIVATE castcheck::harness rapidcheck)
if(CASTCHECK_SANITIZE)
  set_target_properties(golden_check PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_test(NAME verilog.Golden COMMAND golden_check spread)
endif()
