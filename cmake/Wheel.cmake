# What a wheel holds: the package, with the program inside it. The files come from this build, or
# from the finished one in CASTCHECK_BUILT.
set(built ${PROJECT_BINARY_DIR})
if(CASTCHECK_BUILT)
  set(built ${CASTCHECK_BUILT})
  add_custom_target(python_package)
endif()
install(DIRECTORY python/castcheck DESTINATION . PATTERN __pycache__ EXCLUDE)
install(FILES python/packaging/_castcheck_command.py DESTINATION .)
install(FILES reports/report.schema.json DESTINATION castcheck/share/castcheck)
install(PROGRAMS ${built}/python/castcheck/_core.abi3.so DESTINATION castcheck)
install(PROGRAMS ${built}/castcheck DESTINATION castcheck/bin)
