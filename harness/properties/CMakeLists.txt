castcheck_tests(properties . castcheck::impl castcheck::reference)
