castcheck_tests(properties . castcheck::harness)
