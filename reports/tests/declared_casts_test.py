"""Profiles, user formats and stochastic rounding, through the program as a user runs it."""

import os
import re
import shlex
import sys
import unittest
from unittest import mock

import numpy as np

import manual
from program_case import Case

MINE = "--exec " + shlex.quote(f"{shlex.quote(sys.executable)} mine.py")

STOCHASTIC = """
FAULT = os.environ.get("FAULT")

def to_bf16(x, r):
    if FAULT == "15 bits":
        r = r & 0x7FFF
    if FAULT == "4 bits":
        r = r & 0xF000
    if FAULT == "8 bits":
        r = r & 0xFF00
    if FAULT == "negative":
        r = np.where(x >> 31, r // 8 * 7, r)
    if FAULT == "tail":
        r = np.where(np.arange(len(x)) >= len(x) // 4 * 4, 0, r)
    y = (x + r.astype(np.uint32)) >> 16
    if FAULT == "carry":
        y = x >> 16 & 0xFF80 | y & 0x7F
    return y if FAULT == "noise" else np.where(x & 0x7FFFFFFF > 0x7F800000, 0x7FC0, y)

@castcheck.target("f32", "bf16", round="sr-a:16", takes="codes")
def given(x, random):
    return to_bf16(x, random)

@castcheck.target("f32", "bf16", round="stochastic", takes="codes")
def own(x, generator=np.random.default_rng()):
    if FAULT == "reseeded":
        generator = np.random.default_rng(1)
    return to_bf16(x, generator.integers(0, 1 << 16, len(x), np.uint32))
"""

NAN_TO_ZERO = """
@castcheck.target("f64", "u32", round="trunc", saturate=True)
def convert(x):
    y = np.clip(np.nan_to_num(np.trunc(x)), 0, 2**32 - 1).astype(np.uint32)
    return y if os.environ.get("FAULT") else np.where(np.isnan(x), np.uint32(2**32 - 1), y)
"""

NAN_SIGN = """
@castcheck.target("f32", "bf16", takes="codes")
def convert(x):
    nan = x >> 16 & 0x8000 | 0x7FC0
    if os.environ.get("FAULT"):
        nan[:len(x) // 16 * 16] = 0x7FC0
    return np.where(x & 0x7FFFFFFF > 0x7F800000, nan, (x + 0x7FFF + (x >> 16 & 1)) >> 16)
"""

TO_I32 = """
@castcheck.target("f32", "i32", round="trunc")
def convert(x):
    x = np.trunc(x.astype(np.float64))
    return np.where((x >= -2**31) & (x < 2**31), x, {})
"""


def fault(name):
    return mock.patch.dict(os.environ, FAULT=name)


class Declared(Case):
    def write(self, name, text):
        (self.folder / name).write_text(text)

    def target(self, body):
        self.write("mine.py", f"import os, castcheck, numpy as np\n{body}\ncastcheck.serve()\n")

    def campaign(self, status, flags, **more):
        # Validating a report takes long if it lists every cell that the target lacks.
        script = (self.folder / "mine.py").read_text() if MINE in flags else ""
        pair = re.search(r'target\("(.*?)", "(.*?)"', script)
        narrowed = f"{flags} --from {pair[1]} --to {pair[2]}" if pair else flags
        return super().campaign(status, narrowed, **more)

    def causes(self, report):
        return {part["cause"]["id"] for finding in report["findings"]
                for part in finding.get("parts", [finding])}

    def assert_replays_fail(self, report):
        for finding in report["findings"][:2]:
            self.assertEqual(finding["replayed"], "confirmed")
            self.castcheck(1, finding["replay"].removeprefix("castcheck "))


class Stochastic(Declared):
    def setUp(self):
        super().setUp()
        self.target(STOCHASTIC)

    def test_right_converters_pass_and_the_report_says_what_would_have_shown(self):
        report = self.campaign(0, MINE)
        seen, = [cell["least_bias_seen"] for cell in report["cells"] if "least_bias_seen" in cell]
        self.assertTrue(2**-8 < seen["overall"] < 2**-7, seen)
        with fault("8 bits"):
            self.campaign(0, f"{MINE} --round stochastic")
            self.campaign(1, f"{MINE} --round stochastic --bias-bits 16 --level standard")

    def test_the_script_of_the_manual(self):
        self.write("mine.py", manual.blocks("docs/stochastic.md")[0].text)
        self.assertIn("2 checked", self.castcheck(0, f"run {MINE} --level quick"))

    def test_the_three_classic_faults_are_named_in_both_modes(self):
        for name, cause in (("15 bits", "random-bits-missing:1"), ("carry", "lost-carry"),
                            ("noise", "noise-on-specials")):
            for mode in "sr-a:16", "stochastic":
                with self.subTest(name, mode=mode), fault(name):
                    report = self.campaign(1, f"{MINE} --round {mode}")
                    self.assertEqual(self.causes(report), {cause})
                    self.assert_replays_fail(report)
                    self.castcheck(1, f"replay out/cases {MINE}")

    def test_a_bias_is_measured_where_it_lies(self):
        for name, cause, where, amount in (
                ("4 bits", "round:sr-a:4", "over all inputs", -1 / 32),
                ("negative", "bias", "over negative inputs", -1 / 16),
                ("tail", "bias", "of a call", -1 / 2), ("reseeded", "same-draws", "", None)):
            with self.subTest(name), fault(name):
                finding, = self.campaign(1, f"{MINE} --round stochastic")["findings"]
                bias = finding["witness"]["biases"][0]
                self.assertEqual((finding["fault"], finding["cause"]["id"]), ("bias", cause))
                self.assertIn(where, bias["where"])
                if amount:
                    self.assertAlmostEqual((bias["share"] - bias["due"]) / amount, 1, delta=0.1)

    def test_a_known_bias_covers_no_greater_one_and_goes_stale(self):
        run = f"run {MINE} --level quick --round stochastic"
        with fault("4 bits"):
            self.castcheck(1, f"{run} --write-known known.toml")
            self.castcheck(0, f"{run} --known known.toml")
        with fault("15 bits"):
            self.assertIn("bias of", self.castcheck(1, f"{run} --known known.toml"))
        self.assertIn("no longer matches", self.castcheck(1, f"{run} --known known.toml"))

    def test_wrong_answers_are_recorded_and_merged(self):
        with fault("noise"):
            self.castcheck(1, f"run {MINE} --level quick --write-known known.toml")
            for shard in range(2):
                self.campaign(0, f"{MINE} --known known.toml --shard {shard}/2", out=f"s{shard}")
        self.castcheck(0, "merge s0 s1 --out whole")
        self.assertIn("bias", [gap["kind"] for gap in self.read("whole")["gaps"]])
        with fault("carry"):
            self.castcheck(1, f"run {MINE} --level quick --known known.toml")


class RandomFiles(Declared):
    CELL = "--from f32 --to e2m1 --round sr-b:2"

    def write_bits(self, name, *randoms):
        self.write(name, "".join(f"{random:08X}\n" for random in randoms))

    def test_convert_and_explain_take_each_inputs_bits(self):
        np.save(self.folder / "x.npy", np.float32([2.625] * 4))
        self.write_bits("r.txt", 0, 1, 2, 3)
        for engine in "impl", "reference":
            self.castcheck(0, f"convert {self.CELL} --engine {engine} --random r.txt x.npy y.bin")
            self.assertEqual((self.folder / "y.bin").read_bytes(), bytes([4, 5, 5, 5]))
        self.assertIn("R >= 1", self.castcheck(0, f"explain {self.CELL} 2.625"))
        self.assertIn("result    04", self.castcheck(0, f"explain {self.CELL} --random 0 2.625"))

    def test_bad_bits_are_refused_and_nothing_is_written(self):
        np.save(self.folder / "x.npy", np.float32([1, 2]))
        for bits, cause in ([0], "ends after 1"), ([0, 4], "line 2"), ([0, 1, 2], "goes on"):
            self.write_bits("r.txt", *bits)
            refusal = self.castcheck(2, f"convert {self.CELL} --random r.txt x.npy y.bin")
            self.assertIn(cause, refusal)
        self.assertIn("needs --random", self.castcheck(2, f"convert {self.CELL} x.npy y.bin"))
        self.assertIn("only judges", self.castcheck(
            2, "convert --from f32 --to f16 --round stochastic x.npy y.bin"))
        self.assertFalse((self.folder / "y.bin").exists())

    def test_verify_judges_each_r(self):
        self.castcheck(0, f"gen {self.CELL} --level quick --random r.npy x.npy y.npy")
        self.castcheck(0, f"verify {self.CELL} --random r.npy x.npy y.npy")
        self.castcheck(0, "convert --from f32 --to e2m1 --round sr-a:2 --random r.npy x.npy z.npy")
        told = self.castcheck(1, f"verify {self.CELL} --random r.npy x.npy z.npy")
        self.assertIn("rounds by sr-a:2", told)

    def test_verify_measures_bias(self):
        cell = "--from f32 --to bf16 --round stochastic"
        self.castcheck(0, f"gen {cell} --level quick x.npy y.npy")
        self.assertIn("least bias", self.castcheck(0, f"verify {cell} x.npy y.npy"))
        self.castcheck(0, "convert --from f32 --to bf16 --round trunc x.npy z.npy")
        self.assertIn("is not random", self.castcheck(1, f"verify {cell} x.npy z.npy"))

    def test_a_folder_carries_its_bits_and_profiles(self):
        self.write("p.toml", 'version = 1\n[chip]\nbase = "arm"\nnan = "ones"\n')
        self.castcheck(0, "gen --from f32 --to e3m4,int3 --round rint,sr-c:5,stochastic --sat off "
                          "--profiles p.toml --profile chip --form txt --out v")
        for expected in (self.folder / "v/expected").iterdir():
            (self.folder / "v/results" / expected.name).write_bytes(expected.read_bytes())
        self.castcheck(0, "verify v")
        self.write("q.toml", 'version = 1\n[chip]\nnan = "zero"\n')
        self.assertIn("chip", self.castcheck(2, "verify v --profiles q.toml"))
        self.write_bits("v/inputs/f32-e3m4-sr-c:5-random.txt", 0)
        self.assertIn("have changed", self.castcheck(2, "verify v"))


class Profiles(Declared):
    def test_a_platform_binds_what_ieee_leaves_open(self):
        self.target(NAN_TO_ZERO)
        self.campaign(0, f"{MINE} --profile riscv")
        with fault("on"):
            self.assertIn("castcheck identify", self.campaign(0, MINE)["advice"])
            report = self.campaign(1, f"{MINE} --profile riscv")
        self.assertEqual(self.causes(report), {"nan-to-zero"})
        self.assertIn("--profile", report["advice"])

    def test_three_lines_bind_the_sign_of_nan(self):
        self.target(NAN_SIGN)
        self.write("p.toml", 'version = 1\n[chip]\nnan = "signed"\n')
        run = f"{MINE} --profiles p.toml --profile chip"
        self.campaign(0, run)
        with fault("on"):
            report = self.campaign(1, run)
            self.assert_replays_fail(report)
            self.castcheck(1, f"replay out/cases {MINE}")
        self.assertEqual(report["profiles"], [{"name": "chip", "nan": "signed"}])

    def test_work_under_another_definition_is_refused(self):
        self.target(NAN_SIGN)
        run = f"{MINE} --profiles p.toml --profile chip"
        for shard, rule in enumerate(("signed", "positive")):
            self.write("p.toml", f'version = 1\n[chip]\nnan = "{rule}"\n')
            self.campaign(shard, f"{run} --shard {shard}/2", out=f"s{shard}")
        self.assertIn("chip", self.castcheck(2, "merge s0 s1 --out whole"))
        self.assertIn("cannot resume", self.castcheck(
            2, f"run {run} --from f32 --to bf16 --level quick --shard 0/2 --resume --out s0"))
        self.write("p.toml", 'version = 1\n[chip]\nnan = "zero"\n')
        self.assertIn("chip", self.castcheck(2, f"replay s1/cases {MINE} --profiles p.toml"))

    def test_another_platform_is_a_cause_and_identify_names_it(self):
        self.target(TO_I32.format("-2**31"))
        for flags in "--profile riscv", "--strict":
            report = self.campaign(1, f"{MINE} {flags}")
            self.assertEqual(report["entries"][0]["title"], "behaves as x86")
        self.assertIn("castcheck identify", report["advice"])
        self.assertRegex(self.castcheck(0, f"identify --from f32 --to i32 {MINE}"),
                         r"platforms +x86\n")

    def test_identify_writes_a_profile_that_passes_and_binds(self):
        self.target(TO_I32.format("np.where(np.isnan(x), 0, -2**31)"))
        told = self.castcheck(0, f"identify --from f32 --to i32 {MINE}")
        self.write("mine.toml", re.search(r"version = 1.*?(?=FITS)", told, re.S)[0])
        report = self.campaign(0, f"{MINE} --profiles mine.toml --profile mine")
        self.assertNotIn("open", report["inputs"])

    def test_bad_files_name_the_cause(self):
        for body, cause in (('[a]\nnans = "any"', "nans"), ('[a]\nnan = "some"', "some"),
                            ("[x86]", "in use"), ('[a]\nbase = "b"\n[b]\nbase = "a"', "cycle"),
                            ('[a]\nbase = "z80"', "z80"), ('[a]\nflags = "no"', "line 3"),
                            ('[a]\nrules = [{to = ["f31"], nan = "zero"}]', "f31")):
            self.write("p.toml", f"version = 1\n{body}\n")
            self.assertIn(cause, self.castcheck(2, "list profiles --profiles p.toml"))
        self.assertIn("fz", self.castcheck(2, "run --profile x86+fz"))


class Formats(Declared):
    def test_padding_is_compared_only_when_strict(self):
        self.target("""
@castcheck.target("f32", "tf32", round="round", takes="codes")
def convert(x):
    return np.where(x & 0x7FFFFFFF > 0x7F800000, np.uint32(0x7FC00000), x + 0x1000)
""")
        self.campaign(0, MINE)
        finding, = self.campaign(1, f"{MINE} --strict --input 1.0")["findings"]
        self.assertEqual(finding["witness"]["got"], "3F801000")

    def test_a_fault_in_a_descriptor_gets_its_cause(self):
        self.target("""
@castcheck.target("f16", "e5m6:nan=ieee", takes="codes")
def convert(x):
    return np.where(x & 0x7FFF > 0x7C00, 0x7E0, x >> 4)
""")
        report = self.campaign(1, f"{MINE} --level exhaustive")
        self.assertEqual(self.causes(report), {"round:trunc"})
        self.assert_replays_fail(report)

    def test_results_do_not_depend_on_the_order_of_names(self):
        names = ["e5m6:nan=ieee", "int5", "ue3m2:nan=none"]
        first, second = (self.campaign(0, "--from f32 --round rint --to " + ",".join(order))
                         for order in (names, names[::-1]))
        self.assertEqual((first["plan_digest"], first["cells"]),
                         (second["plan_digest"], second["cells"]))

    def test_stray_bits_are_refused_and_sign_extension_is_not(self):
        np.save(self.folder / "x.npy", np.int16([-2048, 2047]))
        self.castcheck(0, "convert --from i12 --to f32 x.npy y.npy")
        self.assertEqual(list(np.load(self.folder / "y.npy")), [-2048, 2047])
        np.save(self.folder / "x.npy", np.int16([4096]))
        self.assertIn("stray", self.castcheck(2, "convert --from i12 --to f32 x.npy y.npy"))

    def test_list_prints_limits(self):
        self.assertRegex(self.castcheck(0, "list formats e5m6:nan=ieee:bias=12"),
                         r"largest +07BF +520192")

    def test_the_platform_suite_has_every_shipped_name(self):
        cells = self.campaign(0, "--suite platform")["cells"]
        used = {cell[key] for cell in cells for key in ("to", "round", "profile")}
        for name in ("x86+daz+ftz arm+dn+fz+fz16 riscv wasm rust java ptx+ftz onnx19 onnx24 tf32 "
                     "e4m3ieee e3m4 e4m3b11fnuz ue4m3 ue5m3 dlfloat16 sr-a:16 sr-b:16 sr-c:16 "
                     "stochastic").split():
            self.assertIn(name, used)


if __name__ == "__main__":
    unittest.main()
