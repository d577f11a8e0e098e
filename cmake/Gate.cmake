# The function that users get from both find_package and FetchContent: see docs/install.md.
cmake_policy(VERSION 3.20...3.25)

# castcheck_add_gate(NAME {PLUGIN target | COMMAND program argument...}
#                    [FROM format...] [TO format...] [ROUND mode...] [SAT on|off...]
#                    [PROFILE profile...] [LEVEL level] [KNOWN file] [OPTIONS flag...])
function(castcheck_add_gate name)
  set(filters FROM TO ROUND SAT PROFILE)
  cmake_parse_arguments(PARSE_ARGV 1 gate "" "PLUGIN;LEVEL;KNOWN" "COMMAND;OPTIONS;${filters}")
  set(call "castcheck_add_gate(${name})")
  if(DEFINED gate_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown arguments: ${gate_UNPARSED_ARGUMENTS}")
  elseif(DEFINED gate_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call}: no value after ${gate_KEYWORDS_MISSING_VALUES}")
  elseif(NOT TARGET castcheck::castcheck)
    message(FATAL_ERROR "${call}: building the castcheck program needs packages that were not "
                        "found: $CACHE{CASTCHECK_MISSING_PACKAGES}")
  endif()

  if(DEFINED gate_PLUGIN AND NOT DEFINED gate_COMMAND)
    set(flags --plugin "$<TARGET_FILE:${gate_PLUGIN}>")
  elseif(DEFINED gate_COMMAND AND NOT DEFINED gate_PLUGIN)
    list(POP_FRONT gate_COMMAND program)
    if(TARGET "${program}")
      set(program "$<TARGET_FILE:${program}>")
    endif()
    # --exec takes one shell command.
    set(words "${program}" ${gate_COMMAND})
    list(TRANSFORM words REPLACE "'" "'\\\\''")
    list(JOIN words "' '" command)
    set(flags --exec "'${command}'")
  else()
    message(FATAL_ERROR "${call}: give exactly one of PLUGIN and COMMAND")
  endif()

  foreach(keyword IN LISTS filters ITEMS LEVEL KNOWN)
    if(DEFINED gate_${keyword})
      string(TOLOWER ${keyword} flag)
      list(JOIN gate_${keyword} , value)
      list(APPEND flags --${flag} "${value}")
    endif()
  endforeach()
  add_test(NAME ${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
           COMMAND castcheck::castcheck run ${flags} ${gate_OPTIONS}
                   --out "${CMAKE_CURRENT_BINARY_DIR}/castcheck-reports/${name}")

  # As part of another project, the program is built only once a gate asks for it.
  get_target_property(built_here castcheck::castcheck ALIASED_TARGET)
  if(built_here)
    set_target_properties(${built_here} PROPERTIES EXCLUDE_FROM_ALL FALSE)
  endif()
endfunction()
