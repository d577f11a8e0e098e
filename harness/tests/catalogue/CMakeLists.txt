castcheck_glob(sources .)
add_library(castcheck_catalogue MODULE ${sources})
castcheck_source_settings(castcheck_catalogue)
target_link_libraries(castcheck_catalogue PRIVATE castcheck::impl castcheck::plugin)
set_target_properties(castcheck_catalogue PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

castcheck_tests(catalogue tests castcheck::harness)
target_sources(catalogue_tests PRIVATE ../support.cpp)
add_dependencies(catalogue_tests castcheck castcheck_catalogue)
target_compile_definitions(catalogue_tests PRIVATE CASTCHECK_PROGRAM="$<TARGET_FILE:castcheck>"
                           CASTCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           CASTCHECK_CATALOGUE="$<TARGET_FILE:castcheck_catalogue>"
                           CASTCHECK_C_COMPILER="${CMAKE_C_COMPILER}")
