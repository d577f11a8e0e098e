find_package(Boost 1.74 REQUIRED)

castcheck_library(reference . blocks device)
target_link_libraries(castcheck_reference PUBLIC castcheck::model
                      PRIVATE $<BUILD_INTERFACE:Boost::headers>)

castcheck_tests(reference tests castcheck::reference)
if(CASTCHECK_TESTS)
  find_library(MPFR_LIBRARY mpfr REQUIRED)
  target_link_libraries(reference_tests PRIVATE ${MPFR_LIBRARY})
  # The comparison with the processor changes its rounding mode.
  target_compile_options(reference_tests PRIVATE -frounding-math)
endif()
