"""Follows the README and the guide as a reader does, and checks the manual's links.

A `sh` or `console` block is run, a `diff` block edits a file, and any other block, or a script with
a #! line, is saved. The file is the last one that the prose before the block names. In the output
that a page shows, `...` stands for any text within a line or, alone, for any lines. A command must
exit with 1 if the page shows it to FAIL, and otherwise with 0.
"""

import os
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

import manual
from program_case import PROGRAM, SOURCE, Case
from verilog_case import CACHE

PAGES = [SOURCE / "README.md", SOURCE / "corpus/README.md", *sorted(SOURCE.glob("docs/*.md"))]


def pattern(shown):
    return "".join(r"(?:.*\n)*?" if line == "..."
                   else ".*".join(map(re.escape, line.split("..."))) + "\n" for line in shown)


class Reader(Case):
    """Has a shell in what looks like a checkout after `./dev run`."""

    def setUp(self):
        super().setUp()
        for name in "build", "tools":
            (self.folder / name).mkdir()
        (self.folder / "build/release").symlink_to(Path(PROGRAM).parent)
        for name in "examples", "harness":
            (self.folder / name).symlink_to(SOURCE / name)
        dev = shlex.quote(str(SOURCE / "dev"))
        # The real one would build, and run this test.
        self.script("dev", f'{dev} help | grep -q "^  $1 " && grep -q "^  $1)" {dev}')
        self.script("tools/castcheck", "echo the page has not put castcheck on PATH; exit 127")
        for name, tool in ("python3", sys.executable), ("cc", os.environ["CASTCHECK_C_COMPILER"]):
            self.script(f"tools/{name}", f'exec {shlex.quote(tool)} "$@"')
        self.environment = {
            **os.environ, "PATH": f"{self.folder}/tools:{os.environ['PATH']}", "PYTHONPATH": "",
            "PWD": str(self.folder), "XDG_CACHE_HOME": CACHE, "PYTHONDONTWRITEBYTECODE": "1"}

    def script(self, name, line):
        (self.folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (self.folder / name).chmod(0o755)

    def follow(self, page):
        for block in manual.blocks(page):
            if block.language in ("sh", "console") and not block.text.startswith("#!"):
                for command, shown in manual.commands(block):
                    self.type(command, shown)
                continue
            names = re.findall(r"`(\w+\.\w+)`", block.lead)
            self.assertTrue(names, f"{page} names no file for\n{block.text}")
            file = Path(self.environment["PWD"], names[-1])
            file.write_text(self.edited(file.read_text(), block.text)
                            if block.language == "diff" else block.text)

    def edited(self, text, diff):
        old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != other)
                    for other in "+-")
        self.assertEqual(text.count(old), 1, old)
        return text.replace(old, new)

    def type(self, command, shown):
        """The variables and the folder carry over to the next command."""
        state = self.folder / "tools/state"
        # Where the tools are conda-forge's, Debian's Python may lack NumPy.
        typed = command.replace("/usr/bin/python3", "python3")
        script = f"{typed}\nstatus=$?; env -0 >{shlex.quote(str(state))}; exit $status"
        done = subprocess.run(["bash", "-c", script], cwd=self.environment["PWD"], text=True,
                              env=self.environment, capture_output=True)
        story = "\n".join([f"$ {command}", done.stdout + done.stderr, "The page shows:", *shown])
        self.assertEqual(done.returncode, int(any("FAIL" in line for line in shown)), story)
        # Beside a verdict, standard error has only progress, which comes with a slow machine.
        output = done.stdout or done.stderr
        self.assertTrue(not shown or re.fullmatch(pattern(shown), output), story)
        self.environment = dict(item.split("=", 1) for item in state.read_text().split("\0")[:-1])


class Readme(Reader):
    def test_the_examples(self):
        self.follow("README.md")
        for made in "half.py", "to_f64.so":
            self.assertTrue((self.folder / made).exists(), made)


class Guide(Reader):
    def test_every_step(self):
        self.follow("docs/guide.md")
        self.assertEqual(self.read("build/guide/report")["verdict"], "pass")


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        broken = [f"{page.name}: {file.name}#{anchor}" for page in PAGES
                  for file, anchor in manual.links(page)
                  if not file.exists() or anchor and anchor not in manual.anchors(file)]
        self.assertEqual(broken, [])

    def test_the_index_has_every_page(self):
        index = SOURCE / "docs/README.md"
        listed = {file for file, _ in manual.links(index)}
        self.assertEqual(set(SOURCE.glob("docs/*.md")) - listed, {index})


if __name__ == "__main__":
    unittest.main()
