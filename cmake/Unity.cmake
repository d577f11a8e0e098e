# Compilers and clang-tidy spend their time in library headers, so they read each target that is
# declared from here on as a few unity files.
set(CMAKE_UNITY_BUILD ON)
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 32) # 0 is a whole target
endif()
# g++ takes a source in a unity file for a header, which must not have file-local types.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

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
