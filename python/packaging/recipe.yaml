# rattler-build build --recipe python/packaging/recipe.yaml --channel conda-forge
schema_version: 1

package:
  name: castcheck
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script: ${{ PYTHON }} -m pip install --no-build-isolation --no-deps --verbose .
  python:
    entry_points:
      - castcheck = _castcheck_command:main

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake >=3.25
    - ninja
  host:
    - python >=3.9
    - pip
    - scikit-build-core
    - cli11
    - fmt
    - libboost-headers
    - libhwy
    - nlohmann_json
    - tomlplusplus
    - zlib
  run:
    - python
    - numpy >=1.24

tests:
  - script:
      - castcheck run --level quick --from f32 --to f16,e4m3fn
      - pytest examples/python/test_casts.py
    requirements:
      run:
        - pytest
    files:
      source:
        - examples/python/test_casts.py

about:
  summary: Exact reference values for number conversions, and conformance checks of your own
