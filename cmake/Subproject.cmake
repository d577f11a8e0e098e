# The settings for a build inside another project. They apply to our folders only.

# Nothing is compiled until the other project links it or adds a gate.
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL TRUE)

# Unoptimized, a campaign takes many times as long. The kernels need IEEE arithmetic, and our
# sources are not written for the other project's warnings or unity files.
add_compile_options($<$<OR:$<CONFIG:>,$<CONFIG:Debug>>:-O2> -fno-fast-math -w)
set(CMAKE_UNITY_BUILD OFF)

# The libraries do without these.
set(missing "")
foreach(package CLI11 fmt nlohmann_json tomlplusplus)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()
list(JOIN missing ", " missing)
set(CASTCHECK_MISSING_PACKAGES "${missing}" CACHE INTERNAL "What the program needs and lacks")
if(missing)
  message(STATUS "castcheck: libraries only, since the program needs ${missing}")
endif()
