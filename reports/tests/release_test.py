"""What was written against the first release keeps working, and what it stored keeps opening.

That release wrote the files in version-1/, or ran them. Never regenerate or edit them.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from program_case import CELL, EVERY_TIE, SOURCE, TIES, Case

STORED = SOURCE / "reports/tests/version-1"
CHOP = f"--exec 'python3 programs/chop.py' {TIES} --known deviations/chop.toml"
CHOP_COUNTS = {"passed": 33406, "mismatched": 30992, "known": 1138}

# The stored targets are told by their command, so `python3` must be the one that has NumPy.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"


class Released(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED, self.folder, dirs_exist_ok=True)

    def stored(self, name):
        return json.loads((STORED / name / "report.json").read_text())


class Programs(Released):
    def compile(self, headers, *arguments):
        subprocess.run([os.environ["CASTCHECK_C_COMPILER"], "-I", headers, *arguments],
                       cwd=self.folder, check=True)

    def test_a_plugin_built_against_its_header(self):
        self.compile("programs/include", "-shared", "-fPIC", "programs/plugin.c", "-o", "old.so")
        report = self.campaign(1, "--plugin old.so")
        self.assertEqual(report["target"]["name"], "version 1")
        self.assertEqual({(f["cell"]["from"], f["cause"]["id"]) for f in report["findings"]},
                         {("f64", "through:f32")})
        self.assertEqual([c["from"] for c in report["cells"] if c.get("flags_checked")], ["bf16"])
        self.assertEqual([c["name"] for c in report["checks"] if "passed" in c["counts"]],
                         ["floor_div u32"])
        (self.folder / "sums.txt").write_text(
            "product atlas-a2\nadd u8 [1 255] [2 3] => [3 2]\nadd u8 [1] [2 3] => refused\n")
        self.assertIn("agree on 3 values", self.castcheck(0, "device sums.txt --plugin old.so"))

    def test_the_header_keeps_its_numbers_and_offsets(self):
        header = (STORED / "programs/include/castcheck/plugin.h").read_text()
        header = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
        values = [name for body in re.findall(r"enum \{(.*?)\}", header, re.S)
                  for name in re.findall(r"CASTCHECK_\w+", body)]
        for struct, body in re.findall(r"struct (\w+) \{(.*?)\}", header, re.S):
            body = re.sub(r"\(\*(\w+)\)\(.*?\)", r" \1", body, flags=re.S)
            for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
                values += [f"offsetof({struct}, {member})", f"sizeof((({struct}*)0)->{member})"]
        self.assertEqual(len(values), 93 + 2 * 54)
        prints = "".join(f'printf("{value} %ld\\n", (long)({value}));\n' for value in values)
        (self.folder / "layout.c").write_text(
            f'#include <stdio.h>\n#include "castcheck/plugin.h"\nint main(void) {{\n{prints}}}\n')
        layouts = []
        for headers in "programs/include", SOURCE / "harness/include":
            self.compile(headers, "layout.c", "-o", "layout")
            layouts.append(subprocess.check_output([self.folder / "layout"], text=True))
        self.assertEqual(*layouts)


class StoredFiles(Released):
    def test_reports_render(self):
        for name, status, text in (
                ("run", 1, "through f32"), ("fuzz", 1, "execution"), ("chop", 1, "1,138 known"),
                ("shard-0", 1, "rounds by trunc"), ("crash", 1, "7,998 unchecked"),
                ("device", 1, "polarity of CTRL[53]"), ("verified", 1, "of answers.txt")):
            self.assertIn(text, self.castcheck(status, f"report {name}"), name)
            self.assertEqual(self.read(name), self.stored(name))
            self.assertIn(text, self.markdown)
            self.assertIn(text, "".join(self.junit.itertext()))
            whole = name not in ("fuzz", "crash", "verified")
            self.assertIn("nothing changed" if whole else "NO REGRESSION: 1 uncompared",
                          self.castcheck(0, f"diff {name} {name}"), name)

    def test_a_report_is_measured_against_the_cells_of_its_release(self):
        self.castcheck(1, "report run")
        self.assertIn("1 of 16,228 cells", (self.folder / "run/report.html").read_text())

    def test_shards_merge(self):
        self.castcheck(1, "merge shard-0 shard-1 --out merged")
        self.assertEqual(self.read("merged")["inputs"], CHOP_COUNTS)
        self.assertIn("nothing changed", self.castcheck(0, "diff chop merged"))

    def test_saved_cases(self):
        self.castcheck(0, "replay case.toml script.txt cases")
        self.assertIn("through f32", self.castcheck(1, "replay case.toml", "double_through_float"))
        for case, text in (("scalar_tail_chops.toml", "element 5 of 6, at offset 61"),
                           ("aborts_on_nan.toml", "crash"), ("ceil_div_by_sum.txt", "ceil_div")):
            self.assertIn(text, self.castcheck(1, f"replay cases/{case}", case.split(".")[0]))

    def test_scripts(self):
        self.castcheck(0, "device script.txt")
        self.castcheck(1, "replay script.txt", "int_polarity_inverted")
        self.assertIn("69 values matched", self.castcheck(0, "device log.txt"))

    def test_journals(self):
        for name, flags, status, counts in (("resume", EVERY_TIE, 0, {"passed": 65536}),
                                            ("chop", CHOP, 1, CHOP_COUNTS)):
            journal = self.folder / name / "journal.jsonl"
            whole_lines = journal.read_text().rpartition("\n")[0]
            self.castcheck(status, f"run {flags} --out {name} --resume")
            self.assertEqual(self.read(name)["inputs"], counts)
            self.assertTrue(journal.read_text().startswith(whole_lines))
            self.assertIn("that another release checked differently", self.errors)
            self.assertEqual(journal.read_text().count("\n"), whole_lines.count("\n") + 1 + 8)

    def test_a_journal_that_was_divided_differently_is_kept_and_redone(self):
        journal = self.folder / "resume/journal.jsonl"
        other = journal.read_text().replace('"plan_digest":"', '"division":0,"plan_digest":"0')
        journal.write_text(other)
        self.castcheck(0, f"run {EVERY_TIE} --out resume --resume")
        self.assertIn("redoing every work unit", self.errors)
        self.assertEqual(self.read("resume")["inputs"], {"passed": 65536})
        self.assertEqual(journal.with_suffix(".jsonl.unfinished").read_text(), other)

    def test_manifests(self):
        self.castcheck(0, "verify vectors --out out")
        self.assertEqual(self.read("out")["inputs"], {"passed": 8})
        for form in "bin", "npy", "csv":
            self.castcheck(0, f"verify vectors-{form} --out out")
            self.assertEqual(self.read("out")["inputs"], {"passed": 4, "open": 1})
        self.assertIn("3 checks, 0 failing; 80 passed", self.castcheck(0, "verify vectors-scripts"))


class LongCampaigns(Released):
    def test_a_star_means_what_the_copied_module_knows(self):
        report = self.campaign(0, "--exec 'python3 programs/star.py'")
        self.assertEqual(sum(c["coverage"] == "exhaustive" for c in report["cells"]), 26 * 24)
        everything = "--exec 'python3 programs/everything.py'"
        self.assertRegex(self.castcheck(0, f"list targets {everything}"), "cells +16,228\n")
        report = self.campaign(1, f"{everything} --from u4")
        self.assertEqual({finding["fault"] for finding in report["findings"]}, {"value"})
        self.assertEqual(len(report["cells"]), 26 * 24)

    def test_a_report_diffs_against_a_new_run(self):
        self.assertEqual(self.campaign(1, f"{CHOP} --level standard")["inputs"], CHOP_COUNTS)
        self.assertIn("nothing changed", self.castcheck(0, "diff chop out"))
        self.campaign(1, "--suite device", "int_polarity_inverted")
        self.assertIn("nothing changed", self.castcheck(0, "diff device out"))
        self.campaign(1, f"--from f64 --to bf16 {CELL}", "double_through_float")
        # Its quick level had fewer subnormals of f64.
        self.assertIn("NO REGRESSION: 1 uncompared", self.castcheck(0, "diff run out"))
        self.campaign(0, f"--from f64 --to bf16 {CELL}")
        self.assertIn("2 fixed", self.castcheck(0, "diff run out"))

    def test_deviations(self):
        for flags, fault in ((f"--from f64 --to bf16 {CELL}", "double_through_float"),
                             (TIES, "aborts_on_nan"), ("--suite device", "int_polarity_inverted"),
                             ("--suite scalar", "ceil_div_by_sum")):
            known = "known.toml" if "double" in fault else f"deviations/{fault}.toml"
            report = self.campaign(0, f"{flags} --known {known}", fault)
            self.assertEqual(sum(use["matched"] > 0 for use in report["deviations"]),
                             (STORED / known).read_text().count("[[deviation]]"))
        verify = "verify --from f32 --to f16 answers.txt --known deviations/answers.toml"
        self.assertIn("1 passed, 0 mismatched, 0 open, 3 known", self.castcheck(0, verify))

    def test_units_that_mean_something_else_now_are_redone(self):
        """Version 1's sweeps checked no flags, and noted no deviations as exercised."""
        sweep = f"run --from f32 --to bf16 {CELL} --level exhaustive --shard 0/32 --resume"
        known = f"{sweep} --out sweep-known --known deviations/sweep.toml"
        self.castcheck(0, known)
        self.assertIn("redoing 1 work unit that another release checked differently", self.errors)
        report = self.read("sweep-known")
        self.assertEqual(report["inputs"], {"passed": 2 << 26})
        self.assertEqual(report["deviations"], [{"index": 0, "exercised": True, "matched": 0}])
        header = json.loads((STORED / "sweep-known/journal.jsonl").read_text().splitlines()[0])
        self.assertNotEqual(report["plan_digest"], header["plan_digest"], "old shards would merge")
        self.castcheck(0, known)
        self.assertIn("resuming, with 2 of 2", self.errors)
        self.assertNotIn("redoing", self.errors)


if __name__ == "__main__":
    unittest.main()
