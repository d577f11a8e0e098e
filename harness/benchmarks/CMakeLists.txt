find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(IMATH_LIBRARY NAMES Imath Imath-3_1 REQUIRED)
find_path(FP16_INCLUDE_DIR fp16.h REQUIRED)

add_executable(benchmarks blocks.cpp campaigns.cpp kernels.cpp loops.cpp main.cpp mpfr_peer.cpp
               sweeps.cpp)
castcheck_source_settings(benchmarks)
target_link_libraries(benchmarks PRIVATE castcheck::harness benchmark::benchmark hwy::hwy
                      ${MPFR_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(benchmarks PRIVATE CASTCHECK_MODULES="${CMAKE_CURRENT_BINARY_DIR}"
                           CASTCHECK_PROGRAM="$<TARGET_FILE:castcheck>")

function(benchmark_module name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  add_dependencies(benchmarks ${name})
endfunction()

# The peers choose their instructions when they are compiled, so each set gets a library.
function(baselines set)
  benchmark_module(baselines_${set} baselines.cpp)
  target_compile_options(baselines_${set} PRIVATE -O3 -fvisibility-inlines-hidden ${ARGN})
  target_include_directories(baselines_${set} SYSTEM PRIVATE ${FP16_INCLUDE_DIR})
  target_link_libraries(baselines_${set} PRIVATE Eigen3::Eigen ${IMATH_LIBRARY})
endfunction()
baselines(avx2 -march=x86-64-v3)
baselines(avx512 -march=x86-64-v4 -mprefer-vector-width=512)

benchmark_module(for_python for_python.cpp mpfr_peer.cpp)
castcheck_source_settings(for_python)
target_link_libraries(for_python PRIVATE castcheck::impl ${MPFR_LIBRARY})
