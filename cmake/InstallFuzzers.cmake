# Runs while installing. The program looks for the fuzzers beside itself.
get_filename_component(fuzzers_folder "${fuzzers_folder}" ABSOLUTE)
set(absent "")
foreach(suite conversion device scalar parser block)
  set(fuzzer "${fuzzers_folder}/castcheck-fuzz-${suite}")
  if(EXISTS "${fuzzer}")
    file(INSTALL "${fuzzer}" DESTINATION "${CMAKE_INSTALL_PREFIX}/bin" TYPE PROGRAM)
  else()
    string(APPEND absent " ${suite}")
  endif()
endforeach()
if(absent)
  message(NOTICE "castcheck: these fuzzers are not in ${fuzzers_folder}, so `castcheck fuzz` is "
                 "installed without them:${absent}\nThey need clang. To build them: "
                 "cmake --preset sanitize && cmake --build --preset sanitize --target fuzzers")
endif()
