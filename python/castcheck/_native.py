"""The C++ library. It is loaded at its first use, so a script that only serves can do without."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["core"]

if TYPE_CHECKING:
    from . import _core as core
else:
    class _Core:
        def __getattr__(self, name: str) -> Any:
            if name.startswith("_"):
                raise AttributeError(name)
            try:
                function = getattr(importlib.import_module("._core", __package__), name)
            except ModuleNotFoundError:
                raise ImportError(
                    "this copy of castcheck has no compiled library; build it with ./dev python, "
                    "or install the package") from None
            setattr(self, name, function)
            return function

    core = _Core()
