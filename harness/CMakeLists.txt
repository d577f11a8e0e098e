find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(tomlplusplus REQUIRED)

# The lower layers are all that the Python module links.
castcheck_library(basics os text scripts cases cases/blocks cases/scenarios targets targets/plugin
                  targets/process targets/verilog)
target_link_libraries(castcheck_basics PUBLIC castcheck::impl castcheck::reference
                      castcheck::reports Boost::headers tomlplusplus::tomlplusplus
                      PRIVATE ${CMAKE_DL_LIBS} hwy::hwy)
# In a prefix that has GNU libiconv, its header hides the C library's.
find_library(ICONV_LIBRARY iconv NO_SYSTEM_ENVIRONMENT_PATH)
if(ICONV_LIBRARY)
  target_link_libraries(castcheck_basics PUBLIC ${ICONV_LIBRARY})
endif()
castcheck_embed(castcheck_basics kCuratedCsv ${PROJECT_SOURCE_DIR}/corpus/curated.csv)
castcheck_embed(castcheck_basics kPlatformsCsv ${PROJECT_SOURCE_DIR}/corpus/platforms.csv)
castcheck_embed(castcheck_basics kBoardScript ${PROJECT_SOURCE_DIR}/corpus/board.txt)

castcheck_library(harness vectors judge judge/blocks judge/causes judge/causes/blocks
                  checks/blocks checks/elements checks/sweep checks/device
                  checks/files checks/proof checks/proof/golden findings campaign fuzzing)
target_link_libraries(castcheck_harness PUBLIC castcheck::basics PRIVATE hwy::hwy)
target_compile_definitions(castcheck_harness PRIVATE CASTCHECK_VERSION="${PROJECT_VERSION}")
foreach(library castcheck_basics castcheck_harness)
  target_compile_definitions(${library} PRIVATE CASTCHECK_SANITIZED=$<BOOL:${CASTCHECK_SANITIZE}>)
endforeach()

# Static where that can be, since a wheel may take only the C and C++ run times from the system.
find_path(CASTCHECK_ZLIB_INCLUDE zlib.h NO_SYSTEM_ENVIRONMENT_PATH)
find_library(CASTCHECK_ZLIB NAMES libz.a z NAMES_PER_DIR NO_SYSTEM_ENVIRONMENT_PATH)
if(CASTCHECK_ZLIB_INCLUDE AND CASTCHECK_ZLIB)
  target_compile_definitions(castcheck_harness PRIVATE CASTCHECK_HAS_ZLIB=1)
  target_include_directories(castcheck_harness SYSTEM PRIVATE ${CASTCHECK_ZLIB_INCLUDE})
  target_link_libraries(castcheck_harness PRIVATE ${CASTCHECK_ZLIB})
else()
  message(STATUS "castcheck: zlib was not found, so .npz files will be refused")
endif()
if(NOT CASTCHECK_SANITIZE)
  # g++ vectorises loops of unknown length only from -O3.
  set_source_files_properties(checks/sweep/loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")
endif()

castcheck_glob(cli_sources cli)
add_executable(castcheck ${cli_sources})
add_executable(castcheck::castcheck ALIAS castcheck)
castcheck_source_settings(castcheck)
add_library(coverage_hooks OBJECT targets/plugin/coverage_hooks.c)
if(CASTCHECK_SANITIZE)
  # Optimizing CLI11 takes longer than running it unoptimized.
  target_compile_options(castcheck PRIVATE -O0)
else()
  target_link_libraries(castcheck PRIVATE coverage_hooks)
endif()
target_link_libraries(castcheck PRIVATE castcheck::harness CLI11::CLI11)
set_target_properties(castcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_options(castcheck PRIVATE LINKER:--export-dynamic-symbol=__sanitizer_cov_*
                    LINKER:--export-dynamic-symbol=__sancov_lowest_stack)

# The program looks for the fuzzers' seeds in share/castcheck: see os/machine.h.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/castcheck)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/share/castcheck/corpus SYMBOLIC)

if(CASTCHECK_TESTS)
  add_subdirectory(tests)
endif()
if(CASTCHECK_TESTS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64"
   AND NOT fp16 IN_LIST CASTCHECK_TESTS_WITHOUT)
  # Only the release build compiles the benchmarks unasked.
  if(CASTCHECK_SANITIZE OR CASTCHECK_COVERAGE)
    set(when EXCLUDE_FROM_ALL)
  endif()
  add_subdirectory(benchmarks ${when})
endif()
