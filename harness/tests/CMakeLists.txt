castcheck_tests(harness . castcheck::harness)
add_dependencies(harness_tests castcheck)
target_compile_definitions(harness_tests PRIVATE CASTCHECK_PROGRAM="$<TARGET_FILE:castcheck>"
                           CASTCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           CASTCHECK_PYTHON="${CASTCHECK_PYTHON}")

castcheck_tests(properties properties castcheck::harness)
add_subdirectory(catalogue)
