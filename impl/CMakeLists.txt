find_package(hwy 1.0.3 REQUIRED)
find_package(Threads REQUIRED)

castcheck_library(impl . blocks device)
target_link_libraries(castcheck_impl PUBLIC castcheck::model PRIVATE hwy::hwy)
castcheck_tests(impl tests castcheck::impl Threads::Threads)
