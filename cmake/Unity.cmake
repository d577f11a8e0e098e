# The sanitizers and clang-tidy spend their time in library headers, so they read each target as a
# few unity files. The release build compiles each source alone, and so checks its includes.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# A Highway source includes itself once for each instruction set, so it must stand alone.
function(keep_highway_sources_apart directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      if(EXISTS ${source})
        file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target\\.h")
        if(includes_itself)
          set_source_files_properties(${source} DIRECTORY ${directory}
                                      PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        endif()
      endif()
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    keep_highway_sources_apart(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL keep_highway_sources_apart ${PROJECT_SOURCE_DIR})
