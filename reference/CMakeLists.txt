find_package(Boost 1.74 REQUIRED)

castcheck_library(reference .)
target_link_libraries(castcheck_reference PUBLIC castcheck::model
                      PRIVATE $<BUILD_INTERFACE:Boost::headers>)
