# The program looks for the module in share/castcheck/python: see harness/files/installed.h.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/castcheck/python)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/castcheck.py
     ${PROJECT_BINARY_DIR}/share/castcheck/python/castcheck.py SYMBOLIC)
install(FILES castcheck.py DESTINATION share/castcheck/python)
