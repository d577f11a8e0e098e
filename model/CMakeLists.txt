find_package(Boost 1.74 REQUIRED)

castcheck_library(model .)
target_link_libraries(castcheck_model PRIVATE $<BUILD_INTERFACE:Boost::headers>)
castcheck_tests(model tests castcheck::model)
