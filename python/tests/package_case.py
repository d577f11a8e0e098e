"""For tests of the package, whether it is the build's or an installed one."""

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import castcheck

PROGRAM = os.environ.get("CASTCHECK_PROGRAM", Path(castcheck.__file__).parent / "bin/castcheck")
SOURCE = Path(__file__).resolve().parents[2]


def documented(page):
    return re.findall("```python\n(.*?)```", (SOURCE / page).read_text(), re.S)


class Case(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        stack.callback(os.chdir, os.getcwd())
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.chdir(self.folder)

    def castcheck(self, status, words, *texts):
        done = subprocess.run([PROGRAM, *shlex.split(words)], text=True, capture_output=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        for text in texts:
            self.assertIn(text, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def raises(self, kind, text):
        return self.assertRaisesRegex(kind, re.escape(text))

    def assert_equal(self, array, expected):
        self.assertEqual(array.tolist(), expected)
