"""What `import castcheck` finds first under --exec, since its folder is on PYTHONPATH.

That comes before the installed packages, so this gives way to any castcheck among them. Without
one, it loads the package that it lies in.
"""

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Optional


def _is_stand_in(folder: str) -> bool:
    return os.path.normpath(folder).endswith("share/castcheck/python") and os.path.exists(
        os.path.join(folder, "castcheck.py"))


def _installed() -> Optional[ModuleSpec]:
    whole_path = sys.path
    sys.path = [folder for folder in whole_path if not _is_stand_in(folder)]
    try:
        spec = importlib.util.find_spec(__name__)
    finally:
        sys.path = whole_path
    # Any folder that is called castcheck is found too, but has no origin.
    return spec if spec and spec.origin else None


def _load() -> None:
    del sys.modules[__name__]
    package = Path(__file__).resolve().parents[3] / "__init__.py"
    spec = _installed() or importlib.util.spec_from_file_location(__name__, package)
    assert spec and spec.loader
    module = sys.modules[__name__] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


_load()
