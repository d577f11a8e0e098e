# The tools and libraries that ./dev takes from conda-forge where it cannot use apt.
# No version is pinned: the project builds with the current ones, and CI checks that.
channels:
  - conda-forge
dependencies:
  - binutils
  - gcc
  - gxx
  - cmake
  - ninja
  - libboost-headers
  - libhwy
  - cli11
  - fmt
  - nlohmann_json
  - tomlplusplus
  - zlib
  - python
  # For the tests:
  - gtest
  - gmock
  - rapidcheck
  - mpfr
  - eigen
  - imath
  - benchmark
  - numpy
  - jsonschema
  - markdown-it-py
  - iverilog
  - verilator
  - yosys
  - selenium
