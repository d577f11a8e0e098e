# Everything that `cmake --install` and the Debian package deliver. All of it is public.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program finds its files from its own place, so bin/ and share/castcheck/ are fixed.
set(data share/castcheck)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/castcheck)

foreach(library model impl reference plugin)
  set_target_properties(castcheck_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS castcheck_${library} EXPORT castcheck-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(FILES model/include/castcheck/types.h model/include/castcheck/profiles.h
              model/include/castcheck/block_format.h impl/include/castcheck/convert.h
              impl/include/castcheck/quantize.h
              reference/include/castcheck/reference.h harness/include/castcheck/plugin.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/castcheck)

install(TARGETS castcheck EXPORT castcheck-targets DESTINATION bin)
install(PROGRAMS cluster/castcheck-slurm DESTINATION bin)
install(FILES reports/report.schema.json DESTINATION ${data})
install(DIRECTORY corpus/seeds DESTINATION ${data}/corpus)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# Where Debian's python3 looks under /usr. The package and the program find each other by links.
set(python_package lib/python3/dist-packages/castcheck)
set(links ${PROJECT_BINARY_DIR}/links)
file(MAKE_DIRECTORY ${links})
file(CREATE_LINK ../../../../../bin/castcheck ${links}/castcheck SYMBOLIC)
file(CREATE_LINK ../../../${python_package}/${data}/python/castcheck.py ${links}/castcheck.py SYMBOLIC)
install(DIRECTORY python/castcheck/ DESTINATION ${python_package} PATTERN __pycache__ EXCLUDE)
install(FILES ${links}/castcheck DESTINATION ${python_package}/bin)
install(FILES ${links}/castcheck.py DESTINATION ${data}/python)
if(TARGET castcheck_core)
  install(TARGETS castcheck_core DESTINATION ${python_package} OPTIONAL)
endif()

# What the manual links to.
foreach(file corpus/README.md corpus/board.txt corpus/curated.csv harness/tests/catalogue/catalogue.h
        harness/tests/catalogue/block_catalogue.h harness/tests/catalogue/operations.cpp
        harness/include/castcheck/plugin.h
        reports/report.schema.json)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()

# The fuzzers come from another build, which may be made after this one is configured.
set(CASTCHECK_FUZZERS_DIR ${PROJECT_BINARY_DIR}/../sanitize
    CACHE PATH "The clang build whose fuzzers are installed")
install(CODE "set(fuzzers_folder [[${CASTCHECK_FUZZERS_DIR}]])")
install(SCRIPT cmake/InstallFuzzers.cmake)

install(EXPORT castcheck-targets NAMESPACE castcheck:: DESTINATION ${package})
write_basic_package_version_file(castcheck-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/castcheck-config.cmake cmake/Gate.cmake
              ${PROJECT_BINARY_DIR}/castcheck-config-version.cmake DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "castcheck maintainers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Checks a converter between floating-point and integer formats against an exact
reference. Has the program, its fuzzers, the plug-in header, the Python package
and the static libraries with their CMake package.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libhwy-dev)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-numpy)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, clang, llvm, slurm-client, verilator, yosys, g++")
include(CPack)
