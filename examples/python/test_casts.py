"""Casts as tests: pytest test_casts.py"""

from typing import Any

import castcheck
import numpy as np
from numpy.typing import NDArray


def to_half(x: NDArray[Any]) -> NDArray[np.float16]:
    return x.astype(np.float16)


def test_to_half_conforms() -> None:
    castcheck.assert_conforms(to_half, "f64", "f16", level="quick")


def test_a_detour_rounds_twice() -> None:
    report = castcheck.check(lambda x: to_half(x.astype(np.float32)), "f64", "f16", level="quick")
    assert {finding.cause for finding in report.findings} == {"through:f32"}


def test_against_expected_values() -> None:
    x = np.linspace(-1000, 1000, 4096, dtype=np.float32).reshape(64, 64)
    np.testing.assert_array_equal(to_half(x).view(np.uint16), castcheck.convert(x, "f32", "f16"))
