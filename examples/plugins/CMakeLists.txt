# The example plug-ins, each audited by a test. They land in plugins/ in the build folder.
find_package(Eigen3 REQUIRED NO_MODULE)
# Debian's CMake files for Imath complain about its Python bindings.
find_library(IMATH_LIBRARY NAMES Imath Imath-3_1 REQUIRED)
find_path(IMATH_INCLUDE_DIR Imath/half.h REQUIRED)

set(audits ${PROJECT_SOURCE_DIR}/examples/audits)

# audited_plugin(SOURCE LIBRARY...): gated by examples/audits/NAME.toml where there is one.
function(audited_plugin source)
  cmake_path(GET source STEM name)
  add_library(plugin_${name} MODULE ${source})
  castcheck_source_settings(plugin_${name})
  # The libraries are audited as they ship. Their casts to integers are undefined out of range.
  target_compile_options(plugin_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(plugin_${name} PRIVATE castcheck::plugin ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
  if(EXISTS ${audits}/${name}.toml)
    set(known --known ${audits}/${name}.toml)
  endif()
  if(NOT ${name}_suite)
    set(${name}_suite conversion)
  endif()
  add_test(NAME audit.${name}
           COMMAND castcheck run --suite ${${name}_suite} --plugin $<TARGET_FILE:plugin_${name}> ${known}
                   ${${name}_audit_flags})
endfunction()

audited_plugin(scalar.c)
set(mxfp4_suite block)
set(mxfp4_audit_flags --level quick)
audited_plugin(mxfp4.c m)
audited_plugin(eigen.cpp Eigen3::Eigen)
audited_plugin(imath.cpp ${IMATH_LIBRARY})
target_include_directories(plugin_imath SYSTEM PRIVATE ${IMATH_INCLUDE_DIR})
if(NOT fp16 IN_LIST CASTCHECK_TESTS_WITHOUT)
  find_path(FP16_INCLUDE_DIR fp16.h REQUIRED)
  audited_plugin(fp16.c)
  target_include_directories(plugin_fp16 SYSTEM PRIVATE ${FP16_INCLUDE_DIR})
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  audited_plugin(f16c.c)
  set_tests_properties(audit.f16c PROPERTIES SKIP_REGULAR_EXPRESSION "lacks F16C")
  set(x86_audit_flags --level quick) # it has hundreds of cells
  audited_plugin(x86.c)
endif()

add_executable(confirm_audits ${audits}/confirm.cpp)
target_link_libraries(confirm_audits PRIVATE Eigen3::Eigen)
add_test(NAME audit.confirm COMMAND confirm_audits)
