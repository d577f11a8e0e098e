"""Runs the program in a scratch folder, and checks what holds of every report."""

import html
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import jsonschema

PROGRAM = os.environ["CASTCHECK_PROGRAM"]
CATALOGUE = os.environ["CASTCHECK_CATALOGUE"]
SOURCE = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((SOURCE / "reports/report.schema.json").read_text())
CELL = "--round rint --sat off --profile ieee"
TIES = f"--from f16 --to e5m2 {CELL}"
EVERY_TIE = f"{TIES} --level standard"
HALF = f"--from f32 --to f16 {CELL}"


def closed(schema):
    """Refuses unknown fields, so that a field cannot be written without being described."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return extra | {key: closed(value) for key, value in schema.items()}


VALIDATOR = jsonschema.Draft7Validator(closed(SCHEMA))


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def castcheck(self, status, words, fault=""):
        plugin = ["--plugin", CATALOGUE] if fault else []
        done = subprocess.run([PROGRAM, *shlex.split(words), *plugin], cwd=self.folder, text=True,
                              errors="surrogateescape", capture_output=True,
                              env={**os.environ, "CASTCHECK_FAULT": fault})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.errors = done.stderr
        return done.stderr if status == 2 and not done.stdout else done.stdout

    def campaign(self, status, flags, fault="", out="out"):
        level = "" if "--level" in flags else "--level quick"
        terminal = self.castcheck(status, f"run {flags} {level} --jobs 1 --out {out}", fault)
        report = self.read(out)
        page = html.unescape((self.folder / out / "report.html").read_text())
        told = [gap["text"] for gap in report["gaps"]] + [report["reason"][1:]] * (status != 0)
        for form in terminal, self.markdown, "".join(self.junit.itertext()), page:
            self.assertEqual([text for text in told if text not in form], [])
        return report

    def store(self, name, report):
        (self.folder / name).mkdir(exist_ok=True)
        (self.folder / name / "report.json").write_text(json.dumps(report))

    def read(self, name):
        """Checks what holds of every report, and keeps the other forms for the test."""
        folder = self.folder / name
        report = json.loads((folder / "report.json").read_text())
        VALIDATOR.validate(report)
        self.junit = ElementTree.parse(folder / "junit.xml").getroot()
        for suite in [self.junit, *self.junit]:
            for key, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
                self.assertEqual(int(suite.get(key)), len(suite.findall(f".//{tag}")))
        for suite in self.junit:
            self.assertEqual(int(suite.get("skipped")), len(suite.findall(".//skipped")))
            self.assertEqual(len({case.get("name") for case in suite}), len(suite))
        green = self.junit.get("failures") == self.junit.get("errors") == "0"
        self.assertEqual(green, report["verdict"] == "pass")
        self.markdown = (folder / "report.md").read_text()
        self.assertTrue(self.markdown.startswith(f"## castcheck {report['verdict'].upper()}"))
        self.assertLess(len(self.markdown), 65536)
        return report

    def messages(self, tag):
        return {case.get("name"): case.find(tag).get("message")
                for case in self.junit.iter("testcase") if case.find(tag) is not None}
