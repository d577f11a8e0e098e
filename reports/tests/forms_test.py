"""The files of a report, read by parsers that are not ours, and the commands that read reports."""

import copy
import os
import shlex
import shutil
import unittest
from datetime import datetime, timezone
from unittest import mock
from xml.etree import ElementTree

import jsonschema
from markdown_it import MarkdownIt

from program_case import CELL, EVERY_TIE, HALF, SCHEMA, TIES, Case


class Forms(Case):
    def test_a_pass_says_what_it_left_out(self):
        report = self.campaign(0, "--from f16 --to hif8,e2m1 --suite conversion,scalar",
                               "values_only")
        self.assertEqual(self.messages("skipped"), {
            "not offered": "the target does not offer 24 of 50 selected cells; the scalar suite"})
        self.assertEqual([gap["kind"] for gap in report["gaps"]], [
            "reduced", "unselected", "unsupported", "sampled", "flags", "shared-calls", "suite",
            "suite", "suite", "open"])
        for gap in "does not offer 24 cells", "Flags were not checked in 26", "The scalar suite":
            self.assertIn(gap, self.markdown.split("### Not checked")[1])

    def test_a_fault_comes_with_its_cause_and_replay(self):
        self.campaign(1, "--from f16 --to e5m2", "add_half_and_shift")
        failure = self.junit.find(".//testcase[@name='f16 -> e5m2']/failure")
        self.assertIn("castcheck run --plugin", failure.text)
        self.assertEqual(self.messages("skipped"),
                         {"not offered": "the target does not offer 23 of 24 selected cells"})
        cause = self.read("out")["findings"][0]["cause"]["text"]
        self.assertIn(cause, failure.get("message"))
        self.assertLess(self.markdown.index(cause), self.markdown.index("### Not checked"))

    def test_device_and_scalar_suites(self):
        report = self.campaign(1, "--suite device", "int_polarity_inverted")
        self.assertEqual(set(self.messages("failure")), {f["check"] for f in report["findings"]})
        idle = [check for check in report["checks"] if list(check["counts"]) == ["unchecked"]]
        self.assertEqual(list(self.messages("skipped")), ["not offered"])
        self.assertRegex(self.messages("skipped")["not offered"],
                         rf"offer {len(idle)} whole device checks; [\d,]+ scenarios of \d+ device")
        self.campaign(0, "--suite scalar")
        self.assertEqual(self.messages("skipped"), {})

        # What a crash left undone is not the target's to withhold.
        report["findings"][0]["fault"] = "crash"
        self.store("crashed", report)
        self.castcheck(1, "report crashed")
        self.read("crashed")
        self.assertEqual(list(self.messages("skipped")),
                         ["not offered", report["findings"][0]["check"] + " (the rest)"])

    def test_a_target_with_one_cell_skips_one_case(self):
        self.campaign(1, "", "add_half_and_shift")
        self.assertEqual([case.get("name") for case in self.junit.iter("testcase")],
                         ["complete", "not offered", "f16 -> e5m2"])
        self.assertEqual(self.messages("skipped"), {"not offered": (
            "the target does not offer 16,227 of 16,228 selected cells; the device suite; "
            "the scalar suite")})

    def test_faults_of_other_kinds(self):
        for fault, cell, kind in (("aborts_on_nan", TIES, "crash"),
                                  ("nan_spreads", HALF, "position"),
                                  ("every_nan_signals", HALF, "flags")):
            self.campaign(1, cell, fault)
            self.assertEqual(self.junit.find(".//failure").get("type"), kind)

    def test_known_and_stale_deviations(self):
        self.campaign(1, f"{TIES} --write-known known.toml", "add_half_and_shift")
        report = self.campaign(0, f"{TIES} --known known.toml", "add_half_and_shift")
        self.assertGreater(report["inputs"]["known"], 0)
        self.campaign(1, f"{TIES} --known known.toml")
        self.assertEqual(list(self.messages("failure")), ["known deviation 1"])
        self.assertIn("no longer matches", self.markdown)

    def test_verify_with_answers_missing_is_never_green(self):
        self.castcheck(0, f"gen --from f16 --to e5m2,i8 {CELL} --max 16 --out v")
        self.castcheck(2, "verify v --out out")
        self.read("out")
        shutil.copy(next((self.folder / "v/expected").glob("*e5m2*")), self.folder / "v/results")
        self.castcheck(2, "verify v --out out")
        self.read("out")
        self.assertEqual(list(self.messages("error")), ["complete"])
        self.assertEqual(self.messages("skipped"), {"f16 -> i8": "1 cell not run"})
        shutil.copytree(self.folder / "v/expected", self.folder / "v/results", dirs_exist_ok=True)
        self.castcheck(0, "verify v --out out")
        self.read("out")

    def test_a_finding_in_an_incomplete_run_shows_both(self):
        self.store("cut", self.campaign(1, TIES, "add_half_and_shift") | {"complete": False})
        self.castcheck(1, "report cut")
        self.read("cut")
        self.assertEqual(list(self.messages("error")), ["complete"])
        self.assertIn("The run is incomplete", self.markdown)

    def assert_only_text(self, *texts):
        tags = {"testsuites", "testsuite", "testcase", "failure", "skipped", "system-out"}
        self.assertLessEqual({element.tag for element in self.junit.iter()}, tags)
        html = MarkdownIt("commonmark").enable("table").render(self.markdown)
        page = ElementTree.fromstring(f"<page>{html}</page>")
        for text in texts:
            self.assertIn(text, "".join(self.junit.itertext()))
            self.assertIn(text, "".join(page.itertext()))
        for code in page.iter("code"):
            code.text = ""
        self.assertNotIn(b"marker", ElementTree.tostring(page))

    def test_any_bytes_in_a_name_stay_text(self):
        name = os.fsdecode(b'```<marker>&]]>"\xff\xc3(\xed\xa0\x80\xef\xbf\xbe\x1b'
                           b"\n# marker \xc3\xa9.txt")
        (self.folder / name).write_text("3F800000 3C01\n")
        self.castcheck(1, f"verify --from f32 --to f16 {shlex.quote(name)} --out out")
        self.read("out")
        self.assert_only_text('```<marker>&]]>"\\xFF\\xC3(\\xED\\xA0\\x80\\xEF\\xBF\\xBE\\x1B', "é")

    def test_long_and_marked_up_messages_stay_short_text(self):
        text = "`` @marker | [marker](x) </details>\r\n```\n<marker>"
        report = self.campaign(1, TIES, "aborts_on_nan")
        report["target"]["name"] = report["level"] = text
        for finding in report["findings"]:
            finding["witness"]["detail"] = finding["replay"] = text + "é" * 100000
        report["findings"] += [
            {"suite": "device", "fault": "value", "count": 1, "check": f"{number}{text}",
             "script": "step\n" * 1000, "detail": text} for number in range(200)]
        self.store("odd", report)
        self.castcheck(1, "report odd")
        self.read("odd")
        self.assert_only_text("`` @marker | [marker](x) </details>")
        self.assertLess((self.folder / "odd/junit.xml").stat().st_size, 200_000)

    def test_report_renders_the_same_files_and_leaves_its_input(self):
        self.campaign(1, TIES, "add_half_and_shift")
        self.store("again", self.read("out") | {"from a later release": 1})
        stored = (self.folder / "again/report.json").read_bytes()
        self.assertIn("FAIL", self.castcheck(1, "report again"))
        self.castcheck(1, "report again/report.json --out elsewhere")
        self.assertEqual((self.folder / "again/report.json").read_bytes(), stored)
        for name in "junit.xml", "report.md":
            forms = {(self.folder / f / name).read_text() for f in ("out", "again", "elsewhere")}
            self.assertEqual(len(forms), 1)
        self.assertIn("nowhere", self.castcheck(2, "report nowhere"))


class Shards(Case):
    def test_shards_and_their_merge(self):
        for index in 0, 1:
            self.campaign(1, f"{EVERY_TIE} --shard {index}/2", "add_half_and_shift", f"s{index}")
            self.assertIn("other shards", self.messages("skipped"))
            self.assertIn("other shards", self.markdown)
        self.castcheck(1, "merge s0 s1 --out merged")
        self.read("merged")
        self.assertEqual(self.messages("skipped"), {})
        self.campaign(1, EVERY_TIE, "add_half_and_shift", "whole")
        self.assertIn("nothing changed", self.castcheck(0, "diff whole merged"))
        self.assertIn("no longer exhaustive", self.castcheck(1, "diff whole s0"))


class Dates(Case):
    EARLIER = "2001-02-03T04:05:06Z"

    def test_a_run_is_dated_in_utc_and_keeps_its_date(self):
        before = datetime.now(timezone.utc).replace(microsecond=0)
        with mock.patch.dict(os.environ, TZ="EAST-9"):
            report = self.campaign(0, TIES)
        started = datetime.strptime(report["started"], "%Y-%m-%dT%H:%M:%S%z")
        self.assertTrue(before <= started <= datetime.now(timezone.utc), started)
        self.store("old", report | {"started": self.EARLIER})
        self.castcheck(0, "report old")
        self.assertIn("2001-02-03 04:05 UTC", (self.folder / "old/report.html").read_text())
        self.store("old", report | {"started": "today"})
        self.assertIn("'today' is not a time", self.castcheck(2, "report old"))

    def test_a_merge_has_the_date_of_its_earliest_shard(self):
        shards = [self.campaign(0, f"{TIES} --shard {i}/2", out=f"s{i}") for i in (0, 1)]
        del shards[1]["started"]
        for date in {"started": self.EARLIER}, {}:
            self.store("s1", shards[1] | date)
            self.castcheck(0, "merge s0 s1 --out merged")
            self.assertEqual(self.read("merged").get("started"), date.get("started"))

    def test_a_resumed_run_has_the_date_of_its_journal(self):
        started = self.campaign(0, TIES)["started"]
        journal = self.folder / "out/journal.jsonl"
        journal.write_text(journal.read_text().replace(started, self.EARLIER))
        self.assertEqual(self.campaign(0, f"{TIES} --resume")["started"], self.EARLIER)
        self.assertGreaterEqual(self.campaign(0, TIES)["started"], started)


class Schema(Case):
    def test_broken_reports_are_rejected(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        validator = jsonschema.Draft7Validator(SCHEMA)
        report = self.campaign(1, TIES, "add_half_and_shift")
        validator.validate(report | {"from a later release": 1})
        for *path, key, value in (
                ("version", 2), ("format", "other"), ("verdict", "pass"), ("verdict", "fine"),
                ("seed", 1), ("cells", None), ("target", "name", None), ("shard", {"index": 0}),
                ("inputs", "passed", -1), ("cells", 0, "coverage", "most"),
                ("cells", 0, "classes", "other", {}), ("cells", 0, "classes", "tie", "passed", 0.5),
                ("findings", 0, "witness", None), ("findings", 0, "witness", "input", 15360),
                ("findings", 0, "witness", "got", "0x3C"), ("findings", 0, "suite", "device"),
                ("findings", 0, "intervals", [["00"]]), ("findings", 0, "cause", "fits", None)):
            broken = part = copy.deepcopy(report)
            for step in path:
                part = part[step]
            part[key] = value
            if value is None:
                del part[key]
            self.assertFalse(validator.is_valid(broken), (path, key))


class Diff(Case):
    def diff(self, status, old, new):
        """The lines of each kind."""
        self.store("old", old)
        self.store("new", new)
        kinds = {}
        for line in self.castcheck(status, "diff old new").splitlines()[:-1]:
            kinds[line[:10].strip()] = kinds.get(line[:10].strip(), "") + line[12:]
        return kinds

    def expect(self, status, old, new, texts):
        kinds = self.diff(status, old, new)
        if "uncompared" not in texts and texts:
            kinds.pop("uncompared", None)
        self.assertEqual(set(kinds), set(texts), kinds)
        for kind, text in texts.items():
            self.assertIn(text, kinds[kind])

    def right(self, flags):
        """The built-in implementation, standing in for a mended plug-in."""
        report = self.campaign(0, flags)
        report["target"]["variants"] = []
        report["policy"]["strict"] = False
        for cell in report["cells"]:
            cell.pop("flags_checked", None)
        return report

    def test_new_fixed_and_known(self):
        wrong = self.campaign(1, f"{TIES} --write-known k.toml", "add_half_and_shift")
        right = self.right(TIES)
        self.expect(0, wrong, wrong, {})
        self.expect(1, right, wrong, {"new": "f16 -> e5m2", "changed": "NaN codes"})
        self.expect(0, wrong, right, {"fixed": "tie value", "changed": "NaN codes"})
        known = self.campaign(0, f"{TIES} --known k.toml", "add_half_and_shift")
        self.expect(0, wrong, known, {"known": "tie value"})
        stale = self.campaign(1, f"{TIES} --known k.toml")
        self.expect(1, known, stale, {"stale": "known deviation 1"})
        self.expect(0, stale, stale, {})

    def test_a_finding_that_was_not_rerun_is_not_fixed(self):
        wrong = self.campaign(1, EVERY_TIE, "add_half_and_shift")
        for flags, loss in (HALF, "no longer run"), (TIES, "no longer exhaustive"):
            self.expect(1, wrong, self.right(flags), {"not rerun": "tie value", "lost": loss})
        flags = self.campaign(1, HALF, "every_nan_signals")
        ignored = self.campaign(0, f"{HALF} --ignore-flags", "every_nan_signals")
        self.expect(1, flags, ignored, {"not rerun": "nan flags", "lost": "flags no longer"})
        strict = self.campaign(1, f"{HALF} --strict", "other_open_answers")
        lenient = self.campaign(0, HALF, "other_open_answers")
        self.expect(1, strict, lenient, {"not rerun": "nan value", "lost": "--strict"})

    def test_lost_coverage_and_an_incomplete_run(self):
        quick, standard = self.right(HALF), self.right(f"{HALF} --level standard")
        self.expect(0, quick, standard, {"uncompared": "inputs are not known to be the same"})
        self.expect(1, standard, quick, {"lost": "fewer inputs"})
        self.expect(1, quick, quick | {"complete": False}, {"incomplete": ""})
        wide = quick | {"target": quick["target"] | {"variants": ["avx2"]}}
        self.expect(1, wide, quick, {"lost": "instruction set avx2"})
        other = self.campaign(1, f"--from f32,f16 --to f16,e5m2 {CELL}", "add_half_and_shift")
        self.expect(1, quick, other, {"new": "not checked before", "lost": "no longer supported"})

    def test_another_seed_is_no_change(self):
        for flags, fault in ((f"{HALF} --level standard", "flush_to_zero"),
                             ("--suite scalar", "ceil_div_by_sum")):
            old, new = (self.campaign(1, f"{flags} --seed {seed}", fault) for seed in (1, 2))
            self.assertNotEqual([f["count"] for f in old["findings"]],
                                [f["count"] for f in new["findings"]])
            self.expect(0, old, new, {"uncompared": "inputs are not known to be the same"})

    def test_a_partial_device_meets_few_random_scenarios(self):
        one, two = (self.campaign(1, f"--suite device --seed {seed}", "int_polarity_inverted")
                    for seed in (1, 2))
        self.expect(0, one, two, {"changed": "an old cause, met by another seed"})
        self.expect(0, two, one, {"not rerun": "random sequences"})
        mended = copy.deepcopy(two) | {"findings": []}
        for counts in (check["counts"] for check in mended["checks"]):
            counts["passed"] = counts.get("passed", 0) + counts.pop("mismatched", 0)
        self.expect(0, two, mended, {"fixed": "add i16"})
        self.expect(1, mended | {"seed": "1"}, two, {"new": "add i16"})

    def test_changed_findings(self):
        old = self.campaign(1, EVERY_TIE, "add_half_and_shift")
        old["findings"] = [old["findings"][0] | {"count": 100, "intervals": [["0080", "0080"]]}]
        finding = old["findings"][0]
        finding["witness"]["input"] = "0080"
        del finding["mismatches"], finding["digest"]

        def edited(**fields):
            return old | {"findings": [finding | fields]}

        self.expect(1, old, edited(count=101), {"worse": "101 wrong, was 100"})
        self.expect(0, old, edited(count=99), {"changed": "99 wrong, was 100"})
        self.expect(1, old, edited(intervals=[["0080", "0081"]]), {"worse": "0081 was right"})
        self.expect(0, old, edited(cause=finding["cause"] | {"id": "ties-up"}),
                    {"changed": "cause ties-up, was round:round"})
        old["cells"][0]["enumerated"] = False
        del old["cells"][0]["inputs_hash"]
        self.expect(0, old, edited(count=130) | {"seed": "2"}, {"uncompared": ""})
        self.expect(1, old, edited(count=300) | {"seed": "2"}, {"worse": "300 wrong"})

    def test_bad_input(self):
        self.store("odd", {"format": "other"})
        self.assertIn("odd/report.json", self.castcheck(2, "diff odd odd"))


if __name__ == "__main__":
    unittest.main()
