foreach(suite conversion device scalar parser block)
  add_executable(castcheck-fuzz-${suite} ${suite}.cpp initialize.cpp)
  castcheck_source_settings(castcheck-fuzz-${suite})
  target_link_libraries(castcheck-fuzz-${suite} PRIVATE castcheck::harness)
  target_link_options(castcheck-fuzz-${suite} PRIVATE -fsanitize=fuzzer)
  set_target_properties(castcheck-fuzz-${suite} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  list(APPEND fuzzers castcheck-fuzz-${suite})
endforeach()
target_link_options(castcheck-fuzz-conversion PRIVATE
                    LINKER:--defsym=__sanitizer_cov_trace_const_cmp4=castcheck_compared_32
                    LINKER:--defsym=__sanitizer_cov_trace_const_cmp8=castcheck_compared_64)
target_link_options(castcheck-fuzz-block PRIVATE
                    LINKER:--defsym=__sanitizer_cov_trace_const_cmp2=castcheck_compared_16
                    LINKER:--defsym=__sanitizer_cov_trace_const_cmp4=castcheck_compared_32)
add_custom_target(fuzzers DEPENDS ${fuzzers})

if(CASTCHECK_TESTS)
  # Built as docs/fuzzing.md tells users to, so that it also loads in the ordinary build.
  foreach(needle needle block_needle)
    add_library(castcheck_${needle} MODULE tests/${needle}.c)
    target_link_libraries(castcheck_${needle} PRIVATE castcheck::plugin m)
    set_target_properties(castcheck_${needle} PROPERTIES PREFIX "" COMPILE_OPTIONS -fsanitize=fuzzer-no-link
                          LINK_OPTIONS "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endforeach()
  add_test(NAME fuzz.needle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/needle.sh
                                    $<TARGET_FILE:castcheck> $<TARGET_FILE:castcheck_needle>)
  add_test(NAME fuzz.block_needle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/blocks.sh
                                          $<TARGET_FILE:castcheck> $<TARGET_FILE:castcheck_block_needle> needle)
  add_test(NAME fuzz.block_finding COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/blocks.sh
                                           $<TARGET_FILE:castcheck> $<TARGET_FILE:castcheck_catalogue> finding)
  add_test(NAME fuzz.verilog COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/verilog.sh
                                     $<TARGET_FILE:castcheck> ${PROJECT_SOURCE_DIR}/examples/verilog)

  set(runs_conversion 8000)
  set(runs_device 3000)
  set(runs_scalar 20000)
  set(runs_parser 20000)
  set(runs_block 800)
  foreach(suite conversion device scalar parser block)
    add_test(NAME fuzz.${suite}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/fixed-run.sh $<TARGET_FILE:castcheck> ${suite}
                     ${runs_${suite}})
  endforeach()
  add_library(castcheck_flaky MODULE tests/flaky.c)
  target_link_libraries(castcheck_flaky PRIVATE castcheck::plugin)
  add_test(NAME fuzz.hidden_crash
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/stories.sh $<TARGET_FILE:castcheck>
                   $<TARGET_FILE:castcheck_flaky> hidden_crash)
  foreach(story finding crash late_hang interrupt)
    add_test(NAME fuzz.${story}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/stories.sh $<TARGET_FILE:castcheck>
                     $<TARGET_FILE:castcheck_catalogue> ${story})
  endforeach()
  foreach(story endings hang slow starts memory sanitized_by_clang sanitized_by_gcc minimize)
    add_test(NAME fuzz.${story}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/unruly.sh $<TARGET_FILE:castcheck> ${story})
  endforeach()
endif()
