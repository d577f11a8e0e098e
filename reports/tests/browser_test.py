"""report.html in headless Chromium, from real runs of the program."""

import itertools
import json
import math
import os
import random
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

PROGRAM = os.environ["CASTCHECK_PROGRAM"]
CATALOGUE = os.environ["CASTCHECK_CATALOGUE"]
MARKUP = "</script><!--<script></pre><img src=x onerror=alert(1)>&amp;\"'{{data}}é"


def start_browser(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "window-size=1280,900", f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("chromium") or not shutil.which("chromedriver"):
            raise RuntimeError("chromium and chromedriver must be on PATH")
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.browser = start_browser(cls.scratch / "profile")
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.out = self.scratch / self.id()

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def castcheck(self, status, *arguments, fault=""):
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True,
                              errors="replace", env={**os.environ, "CASTCHECK_FAULT": fault})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)

    def open(self):
        self.browser.get((self.out / "report.html").as_uri())
        return json.loads((self.out / "report.json").read_text())

    def open_run(self, status, flags, *more, fault=""):
        target = ["--plugin", CATALOGUE] if fault else []
        self.castcheck(status, "run", "--level", "quick", "--out", self.out, *flags.split(),
                       *more, *target, fault=fault)
        return self.open()

    def open_edited(self, status, report):
        (self.out / "report.json").write_text(json.dumps(report))
        self.castcheck(status, "report", self.out)
        self.open()

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).text

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)",
            selector)

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)
        return self.browser.switch_to.active_element.get_attribute("id")

    def test_a_pass_shows_what_was_not_checked(self):
        self.open_run(0, "--from f32,e5m2 --to e4m3fn --round rint")
        self.assertEqual(self.text("h1"), "PASS built-in")
        self.assertIn("8 of 16,228 cells, 4 exhaustively 16,220 not in this run",
                      self.text("#scope"))
        self.assertIn("reduced run", self.text("#scope"))
        for section in ["#device", "#scalar", "#fuzz"]:
            self.assertIn("Not checked", self.text(section))
        self.assertEqual(self.texts("#heat-map th"), ["from \\ to", "e4m3fn", "f32", "e5m2"])
        self.assertEqual(self.texts("#heat-map button"), ["○", "●"])
        Select(self.find("#map-sat")).select_by_visible_text("on")
        Select(self.find("#map-profile")).select_by_visible_text("ascend")
        self.assertEqual(self.text("#map-total"),
                         "2 cells: 1 passed, every input; 1 passed, sampled")

    def test_a_hole_among_a_reports_own_cells_is_not_a_pass(self):
        report = self.open_run(0, "--from f32,e5m2 --to f16,e4m3fn --round rint,odd")
        report["cells"] = [cell for cell in report["cells"] if cell["round"] == "rint"
                           and cell["to"] == "f16" or cell["from"] == "e5m2"]
        self.open_edited(0, report)
        self.assertEqual(self.texts("#heat-map button"), ["◐", "·", "●", "●"])
        Select(self.find("#map-round")).select_by_visible_text("rint")
        self.assertEqual(self.texts("#heat-map button"), ["○", "·", "●", "●"])
        self.open_run(0, "--suite scalar")
        self.assertIn("Not checked", self.text("#conversions"))

    def test_a_failure_leads_with_its_cause(self):
        report = self.open_run(1, "", fault="double_through_float")
        self.assertEqual(self.text("h1"), "FAIL double_through_float")
        self.assertIn("rounds twice, through f32", self.text("main > section summary"))
        self.assertIn("exponent 2^0", self.text(".cause .bits"))
        self.assertTrue(self.texts(".cause .field mark"))

        self.find("#pair-f64-bf16").click()
        self.assertEqual(self.text("#pair h3"), "f64 → bf16")
        self.assertIn(f"{report['inputs']['mismatched']:,}", self.text("#pair .counts"))
        self.assertEqual(len(self.texts("#pair .finding")), 1)
        self.assertTrue(self.texts("#pair svg .wrong") and self.texts("#pair svg .right"))
        Select(self.find("#map-round")).select_by_visible_text("floor")
        self.assertEqual(self.texts("#pair .finding"), [])
        self.assertIn("The filters hide", self.text("#pair"))

    def test_the_plot_holds_the_answers_that_were_given(self):
        def chopped(code):
            return f"{code >> 16:04X}"

        script = self.scratch / "chop.py"
        script.write_text("import castcheck\ncastcheck.target('f32', 'bf16', takes='codes')"
                          "(lambda x: x >> 16)\ncastcheck.serve()\n")
        target = ["--exec", shlex.join([sys.executable, str(script)])]
        reports = [self.open_run(1, f"--jobs {jobs}", *target) for jobs in (1, 3)]
        self.assertEqual(reports[0]["findings"], reports[1]["findings"])

        vectors = self.scratch / "chop.txt"
        vectors.write_text("".join(f"{code:08X} {chopped(code)}\n"
                                   for code in range(0x3F800000, 0x3F840000, 0x3000)))
        self.castcheck(1, "verify", "--from", "f32", "--to", "bf16", vectors, "--out", self.out)
        reports.append(self.open())
        self.assertTrue(self.texts(".cause svg .wrong"))
        for finding in reports[0]["findings"] + reports[2]["findings"]:
            witness = finding["witness"]
            self.assertGreater(len(witness["nearby"]), 2)
            self.assertIn([witness["input"], witness["expected"], witness["got"]],
                          [row[:3] for row in witness["nearby"]])
            for code, expected, got, _, expected_text, _ in witness["nearby"]:
                code = int(code, 16)
                self.assertEqual(got, chopped(code))
                if expected_text != "nan":
                    self.assertEqual(expected, chopped(code + 0x7FFF + (code >> 16 & 1)))

    def test_the_keyboard_reaches_a_pair_and_returns(self):
        self.open_run(0, "", fault="other_open_answers")
        self.browser.execute_script("document.getElementById('map-profile').focus()")
        self.assertEqual(self.press(Keys.TAB, Keys.LEFT, Keys.UP), "pair-f64-f64")
        self.assertEqual(self.press(Keys.DOWN, Keys.END, *[Keys.LEFT] * 4), "pair-f32-i32")
        self.press(Keys.ENTER)
        self.assertEqual(self.browser.switch_to.active_element.text, "f32 → i32")
        self.assertIn("gave 80000000 (-2147483648)", self.text("#pair .open-cases"))
        self.assertEqual(self.press(Keys.ESCAPE), "pair-f32-i32")

    def test_bit_fields_give_the_values_of_the_reference(self):
        self.open_run(0, "--to f32 --round rint --sat off --profile ieee")
        codes, values = self.scratch / "codes.bin", self.scratch / "values.bin"
        for name, bits in self.browser.execute_script(
                "return data.sources.filter((f) => f.bits <= 8).map((f) => [f.name, f.bits])"):
            codes.write_bytes(bytes(range(2 ** bits)))
            self.castcheck(0, "convert", "--engine", "reference", "--from", name, "--to", "f64",
                           codes, values)
            decoded = self.browser.execute_script(
                "const format = formatNamed(arguments[0]);"
                "return Array.from({length: 2 ** format.bits}, (_, i) => i.toString(16)).map((x) =>"
                "  [valueText(format, x), decode(format, x).fields.map((f) => f[1]).join('')])",
                name)
            for code, (value,) in enumerate(struct.iter_unpack("<d", values.read_bytes())):
                shown, fields = decoded[code]
                self.assertEqual(fields, f"{code:0{bits}b}", name)
                self.assertEqual(float(shown).hex(), "nan" if math.isnan(value) else value.hex(),
                                 f"{name} {code:02X}")

    def test_the_device_matrix_marks_the_settings_that_fail(self):
        report = self.open_run(1, "--suite device", fault="always_global_mode")
        self.assertTrue(self.texts("#device-matrix tbody tr:first-child td.is-some-failed"))
        path = self.text("#device-matrix button")
        self.find("#device-matrix button").click()
        marks = "".join(check["settings"] for check in report["checks"]
                        if check["name"].startswith(path + " "))
        self.assertIn("F", marks)
        self.assertEqual("".join(self.texts("#path .settings td")),
                         marks.translate(str.maketrans("pF-", "✓✕·")))
        self.assertIn("set_ctrl", self.text("#path .finding"))
        Select(self.find("#device-instruction")).select_by_visible_text("vcast")
        self.assertEqual({path.split()[0] for path in self.texts("#device-matrix button")},
                         {"vcast"})

    def test_a_scalar_check_lists_its_findings(self):
        self.open_run(1, "--suite scalar", fault="ceil_div_by_sum")
        self.assertIn("not checked", self.text("#scalar"))
        self.browser.implicitly_wait(10)
        self.addCleanup(self.browser.implicitly_wait, 0)
        self.find("#scalar summary :is(.is-failed, .is-some-failed)").click()
        self.assertIn("ceil_div", self.text("#scalar .finding pre"))

    def test_what_limits_a_verdict_is_shown(self):
        known = self.scratch / "known.toml"
        self.open_run(1, "--write-known", known, fault="always_saturates")
        report = self.open_run(0, "--tininess before --known", known, fault="always_saturates")
        self.assertIn("known deviation", self.text("header"))
        self.assertIn("tininess before rounding", self.text("#scope"))
        self.assertIn("covers", self.text("#known"))
        self.assertEqual(self.text("#pair-f32-f16"), "K")

        self.open_edited(2, {**report, "complete": False})
        self.assertIn("INCOMPLETE", self.text("h1"))
        self.open_edited(0, {**report, "shard": {"index": 1, "count": 4}})
        self.assertIn("INCOMPLETE", self.text("h1"))
        self.assertIn("shard 1/4 alone", self.text(".notice"))
        fuzzer = {"suite": "device", "executions": 12345, "seconds": 2.5, "edges": 67,
                  "corpus_files": 8, "crashes": 0}
        self.open_edited(0, {**report, "fuzz": {
            "pairs": 1, "cells": 2, "cell_classes": 3, "combinations": 4, "fuzzers": [fuzzer]}})
        self.assertIn("device 12,345 2.5 67 8 0", self.text("#fuzz"))

        self.open_run(1, "--from f32 --to f16 --known", known)
        self.assertIn("Stale", self.text(".notice"))
        self.assertIn("stale", self.text("#known"))

    def test_what_a_target_says_stays_text(self):
        script = self.scratch / "markup.py"
        script.write_text(
            f"import castcheck\n@castcheck.target('e2m1', 'f32')\ndef convert(x):\n"
            f"    raise ValueError({MARKUP!r})\ncastcheck.serve({MARKUP!r})\n")
        self.open_run(1, "--exec", shlex.join([sys.executable, str(script), MARKUP]))
        self.find("#pair-e2m1-f32").click()
        for selector in ["h1", ".cause summary", ".cause .finding", "#pair .finding", "#run"]:
            self.assertIn(MARKUP, self.text(selector))
        self.assertIn(MARKUP, self.browser.title)
        self.assertEqual(self.texts("img"), [])
        self.assertEqual(len(self.texts("script")), 2)

    def test_dark_mode_and_no_scripts(self):
        def colours(scheme):
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            return [int(self.find("body").value_of_css_property(name)[5:].split(",")[0])
                    for name in ("background-color", "color")]

        def disable_scripts(value):
            self.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": value})

        disable_scripts(True)
        self.addCleanup(disable_scripts, False)
        self.open_run(1, "", fault="double_through_float")
        self.assertEqual(self.texts("#heat-map"), [])
        self.assertIn("FAIL", self.text("h1"))
        self.assertRegex(self.text(".cause pre"), "rounds twice.*\n(.*\n)? *replay +castcheck run")
        self.assertLess(*colours("dark"))
        self.assertGreater(*colours("light"))

    def test_a_target_wrong_in_every_cell_stays_under_5_mb(self):
        report = self.open_run(1, "", fault="double_through_float")
        model = report["findings"][0] | {"mismatches": []}
        witness = {"input": "1", "expected": "1", "expected_flags": "00", "got": "0"}
        formats, classes = self.browser.execute_script(
            "return [data.sources.map((f) => f.name), data.classes]")
        counts = random.Random(1)
        report["cells"], report["findings"] = [], []
        for values in itertools.product(formats, formats,
                                        ["rint", "round", "floor", "ceil", "trunc", "odd"],
                                        ["off", "on"], ["ieee", "ascend"]):
            cell = dict(zip(["from", "to", "round", "sat", "profile"], values))
            report["cells"].append({**cell, "coverage": "sampled", "classes": {
                name: {"passed": counts.randrange(10**6), "mismatched": counts.randint(1, 10**6)}
                for name in classes}})
            report["findings"].append({**model, "cell": cell, "witness": witness, "intervals": []})
        self.open_edited(1, report)
        self.assertLess((self.out / "report.html").stat().st_size, 5_000_000)
        self.assertRegex(self.text(".notice"), "details [0-9,]+ of the 16,224 findings")
        self.assertEqual(self.text("#map-total"), "16,224 cells: 16,224 failed")
        self.assertIn("The run left out 4 standard cells", self.text("#scope"))
        self.find("#pair-bool-bool").click()
        self.assertIn("Left out of this page", self.text("#pair"))
        self.assertEqual(len(self.texts("#pair .finding")), 1)


if __name__ == "__main__":
    unittest.main()
