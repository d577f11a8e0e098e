"""What report.html says."""

import itertools
import math
import random
import re
import shlex
import struct
import sys
import unittest
from pathlib import Path

from selenium.webdriver.common.keys import Keys

from browser_case import CATALOGUE, BrowserCase

STORED = Path(__file__).resolve().parent / "version-1"
MARKUP = "</script><!--<script></pre><img src=x onerror=alert(1)>&amp;\"'{{data}}é"
TIES = "--from f16 --to e5m2 --round rint --sat off --profile ieee"


class Page(BrowserCase):
    def open_stored(self, name):
        self.castcheck(1, "report", STORED / name, "--out", self.out)
        self.browser.get((self.out / "report.html").as_uri())

    def assert_says_what_the_terminal_does(self, *sections):
        *rows, last = self.terminal.splitlines()
        verdict, reason = re.fullmatch(r"([A-Z]+)[:,]? ?(.*)", last.replace("`", "")).groups()
        first = next(i for i, row in enumerate(rows) if row.startswith("  gaps  "))
        gaps = [row[12:].replace("`", "") for row in rows[first:]]
        self.assertEqual(self.text("h1 strong"), verdict)
        banner = [f"{reason[0].upper()}{reason[1:]}."] if reason else []
        banner += [gap for gap in gaps if gap.startswith("Known deviations")]
        self.assertEqual(self.text("header p"),
                         " ".join([*banner, f"{len(gaps)} gaps in what was checked."]))
        self.assertEqual(self.texts("#gaps li"), gaps)
        self.assertEqual("seed" in self.text("header"), ", seed " in self.terminal)
        self.assertEqual(self.texts("nav a"), self.texts("h2"))
        self.assertEqual([title for title in self.texts("h2") if title != "Causes"],
                         ["What the verdict covers", *sections, "Run"])
        self.assert_no_backticks()

    def test_a_pass_shows_what_was_not_checked(self):
        report = self.open_run(0, "--from f32,e5m2 --to e4m3fn --round rint")
        self.assertEqual(self.text("h1"), "PASS built-in")
        self.assert_says_what_the_terminal_does("Conversions")
        day, time = report["started"].split("T")
        self.assertEqual(self.texts("header dd"), [
            f"{day} {time[:5]} UTC", ", ".join(report["target"]["variants"]), "quick, seed 1"])
        for text in ("8 of 16,228 cells, 4 exhaustively", "left out 16,220", "reduced run",
                     "device suite was not checked", "summed over all cells"):
            self.assertIn(text, self.text("#scope"))
        self.find("#pair-f32-e4m3fn").click()
        self.assertEqual(self.texts("#pair h4"),
                         ["Cells", "Coverage by class, summed over 4 cells"])
        self.assertEqual(self.texts("#heat-map th"), ["from \\ to", "e4m3fn", "f32", "e5m2"])
        self.assertEqual(self.texts("#heat-map button"), ["○", "●"])
        self.choose("#map-sat", "on")
        self.choose("#map-profile", "ascend")
        self.assertEqual(self.text("#map-total"),
                         "2 cells (only sat=on, profile=ascend): "
                         "1 passed, every input; 1 passed, sampled")

    def test_each_kind_of_report_says_what_the_terminal_does(self):
        for index in 0, 1:
            self.open_run(0, f"{TIES} --shard {index}/2")
            self.out = self.out.rename(self.scratch / f"shard-{index}").with_name("kinds")
            self.assertIn("pass in shard", self.browser.title)
            self.assertEqual(self.text("header code"), "castcheck merge")
            self.assert_says_what_the_terminal_does("Conversions")
        self.castcheck(0, "merge", *self.scratch.glob("shard-?"), "--out", self.out)
        self.open()
        self.assert_says_what_the_terminal_does("Conversions")
        self.castcheck(1, "replay", STORED / "script.txt", "--plugin", CATALOGUE, "--out", self.out,
                       fault="int_polarity_inverted")
        self.open()
        self.assert_says_what_the_terminal_does("Device")
        self.assertRegex(self.text("header"), r"Date 2\d\d\d-.*\n.* not stated by the target")

        self.open_stored("verified")
        self.assert_says_what_the_terminal_does("Conversions")
        self.assertEqual(self.texts("header dd"), [
            "not recorded", "not known: the answers came from files", "given inputs"])
        self.open_stored("device")
        self.assert_says_what_the_terminal_does("Device")
        self.assertIn("9 failed", self.text("#device"))
        self.assertNotIn("0 failing", self.text("#device"))
        self.open_stored("fuzz")
        self.assert_says_what_the_terminal_does("Conversions", "Fuzzing")
        self.assertEqual(self.texts(".reach td"), ["1 of 1", "1 of 1", "8 of 8", "8 of 8"])

    def test_a_hole_among_a_reports_own_cells_is_not_a_pass(self):
        report = self.open_run(0, "--from f32,e5m2 --to f16,e4m3fn --round rint,odd")
        report["cells"] = [cell for cell in report["cells"] if cell["round"] == "rint"
                           and cell["to"] == "f16" or cell["from"] == "e5m2"]
        self.open_edited(0, report)
        self.assertEqual(self.texts("#heat-map button"), ["◐", "·", "●", "●"])
        self.choose("#map-round", "rint")
        self.assertEqual(self.texts("#heat-map button"), ["○", "·", "●", "●"])
        self.open_run(0, "--suite scalar")
        self.assert_says_what_the_terminal_does("Scalar helpers")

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
        self.assert_no_backticks()
        self.assertTrue(self.texts("#pair svg .wrong") and self.texts("#pair svg .right"))
        self.choose("#map-round", "floor")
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
        self.assertEqual(self.texts("#pair .open-cases tr:first-child td:nth-child(n+4)"),
                         ["7F800001 (NaN)", "80000000 (-2147483648)", "00000000 (0)"])
        self.assertIn("into 80000000, and the built-in implementation into 00000000",
                      self.text("#scope"))
        self.assertEqual(self.press(Keys.ESCAPE), "pair-f32-i32")

    def test_bit_fields_give_the_values_of_the_reference(self):
        self.open_run(0, "--to f32 --round rint --sat off --profile ieee")
        self.check_bit_fields()
        self.open_run(0, "--from ue4m3,e3m4,int2,e3m2:nan=ones:inf=yes:low=zero:pad=2,"
                         "ue4m2:nan=ieee:low=normal,e4m0:nan=negzero:inf=yes --to f32 --round rint")
        self.check_bit_fields()

    def check_bit_fields(self):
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
        # As from a target that refuses the disputed argument.
        for check in report["checks"]:
            if "F" in check.get("settings", ""):
                check["settings"] = check["settings"][:32] + "r" * 64
        self.open_edited(1, report)
        self.assertTrue(self.texts("#device-matrix tbody tr:first-child td.is-some-failed"))
        path = self.text("#device-matrix button")
        self.find("#device-matrix button").click()
        marks = "".join(check["settings"] for check in report["checks"]
                        if check["name"].startswith(path + " "))
        self.assertIn("F", marks)
        self.assertEqual("".join(self.texts("#path .settings td")),
                         marks.translate(str.maketrans("pF-", "✓✕·")))
        self.assertIn("set_ctrl", self.text("#path .finding"))
        self.assertIn("CTRL[60] = 0", self.text("#path .finding"))
        self.assertIn("53 INT integer arithmetic wraps it clamps", self.text(".bit-key"))
        self.assertEqual(self.texts("#device-matrix thead th[scope=row]"), [
            "FLOAT CTRL[48]", "FLOAT8 CTRL[50]", "INT CTRL[53]", "CAST CTRL[59]", "mode CTRL[60]"])

        self.choose("#device-mode", "floor")
        self.choose("#device-argument", "on")
        self.assertEqual(self.texts("#path .settings tbody th"), ["floor, saturate on"])
        self.assertEqual(self.texts("#path .counts tbody th"), [f"{path} floor"])
        self.assertEqual(self.texts("#path > details"), [], "it is rightly refused there")
        self.choose("#device-argument", "all")
        self.assertEqual(self.texts("#path > details > summary b"), [f"{path} floor"])
        self.choose("#device-instruction", "vcast")
        self.assertEqual({path.split()[0] for path in self.texts("#device-matrix button")},
                         {"vcast"})
        self.choose("#device-mode", "odd")
        self.assertEqual(self.texts("#device-matrix button"), ["vcast f32 -> f16"])
        self.assertIn("The filters hide all", self.text("#path"))

    def test_failing_arithmetic_shows_its_settings(self):
        report = self.open_run(1, "--suite device", fault="int_polarity_inverted")
        self.assertIn("11 rows, 8 failing; and 1 failing check below", self.text("#device-total"))
        self.assertIn("every setting tried (32): ascend950", self.text(".cause .finding"))
        self.find("#device-matrix button").click()
        self.assertEqual(self.text("#path h3"), "add i16")
        self.assertEqual("".join(self.texts("#path .settings tr:first-child td")), "✕" * 32)

        # These can write bits 48 and 59, or none; bit 60 stays 1.
        add = next(check for check in report["checks"] if check["name"] == "add i16")
        self.assertEqual(add["product_settings"]["atlas-a2"], "." * 16 + "--......" * 2)
        self.assertEqual(add["product_settings"]["atlas-training"], "." * 16 + "-" + "." * 15)
        add["product_settings"]["ascend950"] = "ppppFFFF" * 4
        self.open_edited(1, report)
        self.find("#device-matrix button").click()
        self.assertIn("CTRL[53] = 1 (16 of 32 settings): ascend950", self.text("#path .finding"))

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
        self.assert_says_what_the_terminal_does("Known deviations", "Conversions")
        self.assertIn("Known deviations excuse", self.text("header"))
        self.assertIn("tininess before rounding", self.text("#scope"))
        self.assertIn("covers", self.text("#known"))
        self.assertEqual(self.text("#pair-f32-f16"), "K")

        self.open_edited(2, {**report, "complete": False})
        self.assertIn("INCOMPLETE", self.text("h1"))
        self.open_edited(0, {**report, "shard": {"index": 1, "count": 4}})
        self.assertEqual(self.find("header").get_attribute("class"), "verdict-provisional")
        self.assertIn("shard 1/4 alone", self.text(".notice"))
        fuzzer = {"suite": "device", "executions": 12345, "seconds": 2.5, "edges": 67,
                  "corpus_files": 8, "crashes": 0}
        self.open_edited(0, {**report, "fuzz": {
            "pairs": 1, "cells": 2, "cell_classes": 3, "combinations": 4, "fuzzers": [fuzzer]}})
        self.assertIn("device 12,345 2.5 67 8 0", self.text("#fuzz"))
        self.assertEqual(self.texts(".reach td")[2:], ["3 of 8", "4 of 8"])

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
        self.assert_no_backticks()
        self.assertRegex(self.text(".cause pre"), "rounds twice.*\n(.*\n)? *replay +castcheck run")
        self.assertLess(*colours("dark"))
        self.assertGreater(*colours("light"))

    def test_a_block_is_plotted_by_lane(self):
        def heights(selector, attribute):
            return self.browser.execute_script(
                "return [...document.querySelectorAll(arguments[0])].map("
                "(n) => +n.getAttribute(arguments[1]))", f".cause svg {selector}", attribute)

        report = self.open_run(1, "--suite block", fault="first_nearest_wins")
        self.assert_says_what_the_terminal_does("Blocks")
        self.assertIn(f"{report['checks'][0]['blocks']:,} blocks", self.text(".overview"))
        facts = dict(zip(self.texts(".cause dt"), self.texts(".cause dd")))
        for label in "block", "largest", "scale", "element":
            self.assertIn(f"  {label:<10}{facts[label]}\n", self.terminal)
        self.assertEqual(len(self.texts(".cause .wrong")), 1)
        self.assertEqual(len(self.texts(".cause .right")), 31)

        ascending = ["-inf", "-3.4e+38", "-0.0", "0.0", "1.4e-45", "6.0", "inf", "nan"]
        report["findings"][0]["block"]["lanes"] = [
            [MARKUP if text == "nan" else "0.0", text, "6.0", text != "6.0"] for text in ascending]
        self.open_edited(1, report)
        places = heights(".expected", "cy")
        self.assertEqual(places, sorted(set(places), reverse=True))
        self.assertEqual(heights(".right", "cy"), [places[5]])
        self.assertIn("8 lanes: 7 wrong", self.find(".cause svg").get_attribute("aria-label"))
        self.assertEqual(self.texts("img"), [])

        self.find("#block-checks button").click()
        self.assertIn("#block=quantize-f32-mx%3Ae2m1", self.browser.current_url)
        self.choose("#blocks-family", "mx")
        self.browser.refresh()
        self.assertEqual(self.text("#blocks-total"), "1 check (only family=mx): 1 failed")
        self.assertEqual(len(self.texts("#block svg .wrong")), 7)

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
