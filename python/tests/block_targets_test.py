"""Quantizers and dequantizers as targets, in this process and as scripts."""

import shlex
import sys
import unittest

import castcheck
import numpy as np
from package_case import Case, documented

SIZES = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6], np.float32)
VALUES = np.concatenate([SIZES, -SIZES])
MXFP4 = {"block": "mx:e2m1:size=31", "level": "quick"}  # short blocks and odd rows are common


def powers(scales):
    return np.ldexp(1.0, scales.astype(int) - 127)


def spread(scales, like):
    return np.repeat(powers(scales), 31, axis=1)[:, :like.shape[1]]


def mxfp4(x, bias=127, side="left"):
    largest = np.maximum.reduceat(np.abs(x), np.arange(0, x.shape[1], 31), axis=1)
    scales = np.clip(np.frexp(largest)[1] - 3 + bias, 0, 254).astype(np.uint8)
    size = np.abs(x) / spread(scales, x)
    down, up = (np.searchsorted((SIZES[1:] + SIZES[:-1]) / 2, size, way) for way in (side, "right"))
    return scales, (np.where(down % 2, up, down) + 8 * np.signbit(x)).astype(np.uint8)


def packed(elements):
    even = np.pad(elements, ((0, 0), (0, elements.shape[1] % 2)))
    return even[:, ::2] | even[:, 1::2] << 4


def doubled(x):
    return mxfp4(x, bias=128)


def fake_ties_away(x):
    scales, elements = mxfp4(x.view(np.float32), side="right")
    return (VALUES[elements] * spread(scales, x)).astype(np.float32)


def unsigned(scales, pairs):
    elements = np.stack([pairs & 7, pairs >> 4 & 7], axis=-1).reshape(len(pairs), -1)
    return VALUES[elements] * np.where(scales == 255, np.nan, powers(scales)).repeat(32, axis=1)


class Quantizers(Case):
    def assert_passes_as(self, check, *arguments, **keywords):
        report = castcheck.assert_conforms(*arguments, **{"level": "quick", **keywords})
        self.assertEqual([each["name"] for each in report.data["checks"]], [check])

    def only_finding(self, report):
        (finding,) = report.findings
        self.assertEqual(eval(finding.replay).verdict, "fail", finding.replay)
        return finding

    def test_a_pair_may_be_codes_values_or_packed(self):
        def as_values(x):
            scales, elements = mxfp4(x)
            # What no format holds is accepted where the result is open.
            return powers(scales).ravel(), np.where(np.isfinite(x), VALUES[elements], x)

        def in_rows(x):
            scales, elements = mxfp4(x)
            return scales, packed(elements)

        def run_on(x):
            scales, elements = mxfp4(x)
            return scales, packed(elements.reshape(1, -1))

        name = "quantize f32 -> mx:e2m1:size=31"
        self.assert_passes_as(name, as_values, "f32", **MXFP4)
        self.assert_passes_as(name + " (packed)", in_rows, "f32", **MXFP4)
        self.assert_passes_as(name + " (packed)", run_on, "f32", **MXFP4, packed=True)

    def test_one_array_is_told_to_be_elements_or_values(self):
        def elements(x):
            return np.clip(np.rint(x / np.float32(0.3)), -8, 7)

        block = "scaled:i4:scale=0.3"
        self.assert_passes_as(f"quantize f32 -> {block}", elements, "f32", block=block)
        self.assert_passes_as(f"fake-quantize bf16 -> {block} -> f32",
                              lambda x: elements(x) * np.float32(0.3), "bf16", block=block)
        self.assert_passes_as("fake-quantize bf16 -> scaled:i4:scale=1 -> bf16",
                              lambda x: np.clip(np.rint(x), -8, 7), "bf16",
                              block="scaled:i4:scale=1")

    def test_a_wrong_scale(self):
        finding = self.only_finding(castcheck.check(doubled, "f32", **MXFP4))
        self.assertEqual((finding.fault, finding.got - finding.expected), ("scale", 1))
        self.assertEqual(finding.expected, (finding.input >> 23) - 2)
        self.assertIsNotNone(finding.cause)

    def test_a_wrong_fake_quantizer(self):
        finding = self.only_finding(
            castcheck.check(fake_ties_away, "f32", takes="codes", out="report", **MXFP4))
        self.assertEqual((finding.fault, finding.cause), ("value", "round:round"))
        self.assertGreater(finding.got, finding.expected)

    def test_a_wrong_packed_dequantizer(self):
        finding = self.only_finding(castcheck.check(
            unsigned, None, "f32", block="mx:e2m1", packed=True, whole_blocks=True,
            level="quick"))
        self.assertEqual(finding.expected ^ finding.got, 1 << 31)
        self.assertGreater(finding.input, 8)

    def test_what_cannot_be_read_is_a_finding(self):
        for function, fault, text in [
            (lambda x: mxfp4(x)[::-1], "crash", "a quantizer returns (scales, elements)"),
            (lambda x: (*mxfp4(x), 1.0), "crash", "under t=amax may add the tensor scale"),
            (lambda x: (mxfp4(x)[0], np.full(x.shape, 5.0)), "bad-reply", "e2m1 cannot hold, for"),
            (lambda x: (mxfp4(x)[0] * 0.0 + 3, mxfp4(x)[1]), "bad-reply", "hold, as the scale"),
        ]:
            finding = castcheck.check(function, "f32", **MXFP4).findings[0]
            self.assertEqual(finding.fault, fault)
            self.assertIn(text, finding.detail)


class Declaring(Case):
    def test_the_page(self):
        *parts, script = documented("docs/block-targets.md")
        names = {}
        exec("\n".join(parts).replace("print(", "len("), names)
        names["test_mxint8"]()
        names["test_dequantize"]()
        (self.folder / "mine.py").write_text("\n".join([parts[0], parts[2], script]))
        command = shlex.quote(f"{sys.executable} mine.py")
        self.castcheck(0, f"run --level quick --jobs 1 --block mxfp4 --exec {command}", "1 check")

    def test_the_program_of_the_protocols_page(self):
        (self.folder / "mine.py").write_text(documented("docs/protocol-operations.md")[0])
        command = shlex.quote(f"{sys.executable} mine.py")
        self.castcheck(0, f"run --level quick --jobs 1 --suite block --exec {command}", "1 check")

    def test_a_decorated_function_gets_its_cell_and_replays(self):
        cells = set()

        @castcheck.target(np.float32, block=["mxfp4:size=31", "mx:e2m1:size=31:rule=ceil"])
        def declared(x, cell):
            cells.add(cell)
            return mxfp4(x)

        (finding,) = castcheck.check(declared, level="quick").findings
        self.assertEqual(finding.cause, "rule:floor")
        self.assertIn(castcheck.BlockCell("quantize", "f32", "mx:e2m1:size=31", None), cells)
        self.assertEqual(eval(finding.replay).verdict, "fail")

    def test_a_tensor_scale_is_judged(self):
        def wrong(x):
            right = castcheck.quantize(x, "nvfp4:t=amax")
            return *right, np.float32(right.tensor_scale) * np.float32(2 if x.size == 1 else 1)

        report = castcheck.check(wrong, "f16", block="nvfp4:t=amax", level="quick")
        self.assertIn("tensor-scale", [finding.cause for finding in report.findings])

    def test_identify_takes_results_too(self):
        x = np.linspace(1, 9, 1024, dtype=np.float32).reshape(-1, 4)
        results = castcheck.quantize(x, "mx:e2m1:size=4:rule=ceil")
        identity = castcheck.identify(x, results, block="mx:e2m1:size=4")
        self.assertEqual(identity.block, results.block)

    def test_bad_arguments(self):
        for kind, text, formats, keywords in [
            (TypeError, "round does not go with block", ["f32"], {"round": "floor", **MXFP4}),
            (TypeError, "go with block", ["f32", "f16"], {"packed": True}),
            (ValueError, "quantized from bf16", ["f32"], {"block": "hif4"}),
            (ValueError, "four bits", ["f32"], {"block": "mxfp8", "packed": True}),
        ]:
            with self.raises(kind, text):
                castcheck.check(mxfp4, *formats, **keywords)
        with self.raises(TypeError, "name both formats"):
            castcheck.target("f32")
        with self.raises(TypeError, "name a source"):
            castcheck.target(None, block="mxfp4")


if __name__ == "__main__":
    unittest.main()
