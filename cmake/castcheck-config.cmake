# What find_package(castcheck) reads.

# Only linking castcheck::impl takes Highway, so a project that only has gates can do without.
find_package(hwy QUIET)
if(NOT hwy_FOUND AND NOT castcheck_FIND_QUIETLY)
  message(STATUS "castcheck: Highway (libhwy-dev) was not found, so castcheck::impl cannot be linked")
endif()

# Found through the link /lib -> /usr/lib, the prefix would seem to be /.
get_filename_component(_castcheck_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_castcheck_folder}/castcheck-targets.cmake")
include("${_castcheck_folder}/Gate.cmake")
unset(_castcheck_folder)
