find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

castcheck_library(reports .)
target_link_libraries(castcheck_reports PUBLIC castcheck::model fmt::fmt nlohmann_json::nlohmann_json)
target_link_libraries(castcheck_reports PRIVATE Boost::headers)
add_subdirectory(tests)
