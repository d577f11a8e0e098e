castcheck_library(model .)
castcheck_tests(model tests castcheck::model)
