"""Block formats on files, and on arrays."""

import json
import pickle
import struct
import subprocess
import unittest
from pathlib import Path

import castcheck
import numpy as np
from package_case import PROGRAM, Case, documented

X = np.random.default_rng(1).normal(0, 3, (4, 96)).astype(np.float32)
MXFP4 = "--from f32 --block mx:e2m1"


def save(**arrays):
    for name, array in arrays.items():
        np.save(name, array)


def save_checkpoint(**tensors):
    header, data = {}, b""
    for name, (dtype, array) in tensors.items():
        header[name] = {"dtype": dtype, "shape": X.shape if dtype == "F4" else array.shape,
                        "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    text = json.dumps(header).encode()
    Path("m.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)


def in_checkpoint(words):
    return words.replace("@", "m.safetensors:")


class BlockFiles(Case):
    def assert_saved(self, name, expected):
        np.testing.assert_array_equal(np.load(name), expected, strict=True)

    def test_the_rules_examples_in_each_form(self):
        save(x=np.float32([957, -1]), y=np.float32([10, -2, 0.4]))
        self.castcheck(0, "quantize --from f32 --block mxfp8 x.npy s.txt e.csv")
        self.assertEqual(Path("s.txt").read_text(), "80\n")
        self.assertEqual(Path("e.csv").read_text(), "element\n0x7E\n0xB0\n")
        self.castcheck(0, "dequantize --to f32 --block mxfp8 s.txt e.csv v.csv")
        self.assertEqual(Path("v.csv").read_text(), "value\n0x44600000\n0xBF800000\n")
        self.castcheck(0, "verify --from f32 --block mxfp8 v.csv s.txt e.csv", "3 passed")
        Path("e.mem").write_text("7E B0\n")
        self.castcheck(0, "verify --to f32 --block mxfp8 s.txt e.mem v.csv", "2 passed")

        nvfp4 = "--block nvfp4 --packed"
        self.castcheck(0, f"quantize --from f32 {nvfp4} --engine reference y.npy s.npy e.bin")
        self.assert_saved("s.npy", np.uint8([0x3D]))
        self.assertEqual(Path("e.bin").read_bytes(), b"\xA7\x00")
        self.castcheck(0, f"verify --from f32 {nvfp4} y.npy s.npy e.bin", "4 passed")
        self.castcheck(0, f"dequantize --to f16 {nvfp4} --shape 3 s.npy e.bin v.npy")
        self.assert_saved("v.npy", np.float16([9.75, -1.625, 0]))

    def test_arrays_keep_their_shapes(self):
        x = X.reshape(2, 4, 48)
        save(x=np.asfortranarray(x))
        for block, packed, shape in [("mx:e2m1", True, (2, 4, 2)), ("scaled:i8", False, ()),
                                     ("scaled:e5m2:size=3x20", False, (2, 2, 3))]:
            options = f"--block {block}" + " --packed" * packed
            scales, elements = castcheck.quantize(x, block, packed=packed)
            self.assertEqual(scales.shape, shape)
            self.castcheck(0, f"quantize --from f32 {options} x.npy s.npy e.npy")
            self.assert_saved("s.npy", scales)
            self.assert_saved("e.npy", elements)
            self.castcheck(0, f"dequantize --to f32 {options} s.npy e.npy v.npy")
            self.assert_saved("v.npy", castcheck.dequantize(scales, elements, block, packed=packed))

    def test_a_pipe_can_take_two_passes_and_amax_tells_its_t(self):
        done = subprocess.run(
            [PROGRAM, *"quantize --from f32 --block nvfp4:t=amax --form bin - s e".split()],
            input=np.float32([-1344, 224] + [0] * 14 + [3]).tobytes(), capture_output=True)
        self.assertEqual(done.stdout, b"nvfp4:t=0.5\n")
        self.assertEqual(Path("s").read_bytes(), b"\x7E\x38")
        self.castcheck(0, "dequantize --to f32 --block nvfp4:t=0.5 s e v.npy")
        self.assert_saved("v.npy", np.float32([-1344, 224] + [0] * 14 + [3]))

    def test_checkpoints_verify_as_they_are_stored(self):
        mx = castcheck.quantize(X, "mx:e2m1", packed=True)
        nv = castcheck.quantize(X, "nvfp4:t=amax", packed=True)
        t = np.float32([nv.tensor_scale])
        rows = castcheck.quantize(X, "scaled:e4m3fn:size=row")
        static = castcheck.quantize(X, "scaled:i8:scale=0.125")
        save_checkpoint(
            x=("F32", X), f4=("F4", mx.elements), blocks=("U8", mx.elements.reshape(4, 3, 16)),
            e8m0=("F8_E8M0", mx.scales), wide=("F32", np.exp2(mx.scales - np.float32(127))),
            nv=("U8", nv.elements), nv_s=("F8_E4M3", nv.scales), t=("F32", t.reshape(())),
            g=("F32", 1 / t), other_t=("F32", t * 2), fp8=("F8_E4M3", rows.elements),
            fp8_s=("F32", rows.scales), i8=("I8", static.elements),
            i8_s=("BF16", np.uint16([0x3E00])))
        for status, words, text in [
            (0, "mx:e2m1 @x @e8m0 @f4", "396 passed"),
            (0, "mx:e2m1 --packed @x @wide @blocks", "396 passed"),
            (0, "nvfp4 --packed --tensor-scale @t @x @nv_s @nv", "408 passed"),
            (0, "nvfp4:t=amax --packed --inverse-tensor-scale @g @x @nv_s @nv", "409 passed"),
            (1, "nvfp4:t=amax --packed --tensor-scale @other_t @x @nv_s @nv", "the tensor scale"),
            (0, "scaled:e4m3fn:size=row @x @fp8_s @fp8", "388 passed"),
            (0, "scaled:i8 --tensor-scale @i8_s @x none @i8", "385 passed"),
            (0, "scaled:i8:size=row:scale=0.125 @x @i8_s @i8", "388 passed"),
            (2, "scaled:i8:size=row:scale=0.25 @x @i8_s @i8", "it has the scale 0.125"),
            (2, "scaled:e5m2:size=row @x @fp8_s @fp8", "'F8_E4M3' has the wrong kind for e5m2"),
            (2, "nvfp4 --packed --tensor-scale @fp8_s @x @nv_s @nv", "is one number, but it has 4"),
        ]:
            self.castcheck(status, in_checkpoint(f"verify --from f32 --block {words}"), text)
        self.castcheck(0, in_checkpoint("dequantize --to f32 --block mxfp4 --packed @e8m0 @blocks "
                                        "v.npy"))
        self.assert_saved("v.npy", castcheck.dequantize(*mx, "mxfp4", packed=True))

    def test_a_finding_has_its_cause_and_a_line_that_explains_it(self):
        self.castcheck(0, f"gen {MXFP4} --level quick x.npy", "rows of 32 inputs")
        x = np.load("x.npy")
        np.testing.assert_array_equal(x, castcheck.inputs("f32", block="mxfp4", level="quick"))
        scales, elements = castcheck.quantize(x[:200], "mx:e2m1:rule=ceil")
        save(x=x[:200], s=scales, e=elements)
        text = self.castcheck(1, f"verify {MXFP4} x.npy s.npy e.npy --write-known k.toml", "ceil")
        self.assertRegex(text, rf"castcheck explain {MXFP4}( 0x[0-9A-F]{{8}}){{32}}\n")
        self.castcheck(0, f"verify {MXFP4} x.npy s.npy e.npy --known k.toml", "known")

    def test_a_long_block_is_explained_by_its_fault_and_its_largest_magnitude(self):
        x = np.ones(20_000, np.float32)
        x[3], x[-1] = 448, 2
        scales, elements = castcheck.quantize(x, "scaled:e4m3fn")
        elements[-1] += 1
        save(x=x, s=scales, e=elements)
        self.castcheck(1, "verify --from f32 --block scaled:e4m3fn x.npy s.npy e.npy", "lane 19999",
                       "explain --from f32 --block scaled:e4m3fn 0x40000000 0x43E00000\n")

    def test_gen_feeds_a_dequantizer(self):
        options = "--to f32 --block mx:e2m1"
        self.castcheck(0, f"gen {options} --level quick s.npy e.npy")
        scales, elements = np.load("s.npy"), np.load("e.npy")
        self.assertEqual(len(np.unique(scales.astype(int) * 16 + elements)), 256 * 16)
        values = castcheck.dequantize(scales, elements, "mx:e2m1")
        values[scales[:, 0] == 0] = 0
        save(v=values)
        text = self.castcheck(1, f"verify {options} s.npy e.npy v.npy")
        self.assertRegex(text, f"explain {options} 0x00( 0x0[0-9A-F]){{32}}\n")

    def test_files_that_do_not_fit_are_refused(self):
        scales, elements = castcheck.quantize(X, "mx:e2m1")
        save(x=X, s=scales, e=elements, p=castcheck.quantize(X, "mxfp4", packed=True).elements,
             st=scales.T, et=elements.T, half=elements[:, :48], nan=X * np.float32("nan"),
             odd=X[:, :95])
        X.tofile("x.bin")
        Path("empty.bin").touch()
        Path("two.txt").write_text("7F 7F\n")
        Path("x.txt").write_text("7F\nxx\n")
        for words, text in [
            ("x.npy st.npy e.npy", "'st.npy': it has 12 scales, in the shape (3, 4), but mx:e2m1 "
                                   "needs 12 in the shape (4, 3) for the shape (4, 96) of 'x.npy'"),
            ("x.npy s.npy et.npy", "'et.npy': it has 384 elements, in the shape (96, 4), but"),
            ("x.npy s.npy half.npy", "two to a byte needs --packed"),
            ("--packed x.npy s.npy e.npy", "one to a byte is read without --packed"),
            ("--shape 5x96 x.bin s.npy e.npy", "it has 384 inputs, but --shape has 480"),
            ("--shape 0x96 x.bin s.npy e.npy", "--shape takes sizes from 1"),
            ("x.npy empty.bin e.npy", "the file is empty"),
            ("x.npy two.txt e.npy", "line 1: 2 fields; put one code on a line"),
            ("x.npy x.txt e.npy", "line 2: 'xx' has an unknown digit"),
            ("x.npy none e.npy", "only for a format with scale=VALUE"),
            ("nan.npy s.npy e.npy", "'nan.npy': nothing can be compared"),
            ("--round trunc x.npy s.npy e.npy", "--round does not go with --block"),
            ("--tensor-scale s.npy x.npy s.npy e.npy", "is for nvfp4 and scaled"),
            ("--to f32 x.npy s.npy e.npy", "INPUTS SCALES ELEMENTS for a quantizer"),
        ]:
            self.castcheck(2, f"verify {MXFP4} {words}", text)

        Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-1])
        before = {path: path.read_bytes() for path in Path().iterdir()}
        for words, text in [
            (f"quantize {MXFP4} cut.npy s.npy new.npy", "the file is cut"),
            (f"quantize {MXFP4} x.npy new.npy ./x.npy", "the same file as 'x.npy'"),
            (f"quantize {MXFP4} x.npy new.npy ./new.npy", "two outputs cannot go to the same"),
            (f"quantize {MXFP4} --packed odd.npy s.npy e.npy", "(4, 95) are odd"),
            (f"quantize {MXFP4} --packed x.npy s.npy e.txt", "text is never packed"),
            ("dequantize --to f32 --block mxfp4 --shape 4x96 --packed s.npy p.npy s.npy", "same"),
            ("dequantize --to f32 --block nvfp4:t=amax s.npy e.npy v.npy", "as t=VALUE"),
        ]:
            self.castcheck(2, words, text)
        self.assertEqual({path: path.read_bytes() for path in Path().iterdir()}, before)


class BlockArrays(Case):
    def test_the_rules_examples(self):
        for engine in "impl", "reference":
            scales, elements = castcheck.quantize(np.float32([10, -2, 0.4]), "nvfp4", engine=engine)
            self.assert_equal(scales, [0x3D])
            self.assert_equal(elements, [7, 0xA, 0])
            values = castcheck.dequantize(scales, elements, "nvfp4", engine=engine)
            np.testing.assert_array_equal(values, np.float32([9.75, -1.625, 0]), strict=True)
        scales, elements = castcheck.quantize(np.float32([7, 1, 0, 0, 1, 0.375]), "hif4", "bf16",
                                              values=True, packed=True)
        self.assert_equal(scales, [0x000101C0])
        self.assert_equal(elements, [0x17, 0x00, 0x12])
        self.assert_equal(castcheck.dequantize(None, np.int8([-3]), "scaled:i8:scale=0.5", "bf16"),
                          [0xBFC0])

    def test_the_manual(self):
        names = {}
        exec(next(code for code in documented("docs/python-library.md") if "nvfp4" in code), names)
        self.assertEqual(names["q"].block, "nvfp4:t=0.5")
        self.assertEqual(pickle.loads(pickle.dumps(names["q"])).tensor_scale, 0.5)
        self.assert_equal(names["values"], [[9.75, -1.625, 0], [-1344, 224, 0]])
        self.assertTrue(names["report"])

    def test_any_strides_and_shape(self):
        for view in X.T, X[::2, 1::3], X[0, 0], X[:0], X[:, :0]:
            for block in "mxfp8", "scaled:i8", "scaled:i8:size=row", "scaled:i8:size=2x8":
                pair = castcheck.quantize(view, block)
                wanted = castcheck.quantize(view.copy(), block, engine="reference")
                self.assertEqual([each.tolist() for each in pair], [w.tolist() for w in wanted])
                self.assertEqual(castcheck.dequantize(*pair, block).shape, view.shape)

    def test_verify_judges_all_three(self):
        half = X.astype(np.float16)
        scales, elements = castcheck.quantize(half, "mx:e2m1", packed=True)
        values = castcheck.dequantize(scales, elements, "mx:e2m1", np.float16, packed=True)
        self.assertTrue(castcheck.verify((scales, elements), values, block="mxfp4", packed=True))
        self.assertTrue(castcheck.verify(half, values, block="mxfp4"))
        replay = castcheck.verify(half, half, block="mxfp4").findings[0].replay
        self.castcheck(0, replay.removeprefix("castcheck "), "quantize f16 -> mx:e2m1")
        report = castcheck.verify(half, (scales, elements >> 4 | elements << 4), block="mxfp4",
                                  packed=True)
        self.assertEqual([finding.cause for finding in report.findings], ["nibbles-swapped"])
        pair = castcheck.quantize(X, "nvfp4:t=0.25")
        self.assertTrue(castcheck.verify(X, pair, block="nvfp4", inverse_tensor_scale=4))
        report = castcheck.verify(X, pair, block="nvfp4:t=amax")
        self.assertIn("got 0.25", report.findings[0].detail)

    def test_a_scale_that_is_kept_in_f16_is_named(self):
        x = X.reshape(48, 8)
        scales, elements = castcheck.quantize(x, "scaled:i8:size=row")
        report = castcheck.verify(x, (scales.astype(np.float16), elements),
                                  block="scaled:i8:size=row")
        self.assertIn("scale-stored-in:f16", [finding.cause for finding in report.findings])

    def test_explain_takes_a_block(self):
        self.assertIn("7E (448.0)", castcheck.explain([957, -1], block="mxfp8"))
        for pair in (0x80, [0x7E]), (2.0, [448.0]), castcheck.quantize(np.float16([957]), "mxfp8"):
            self.assertIn("44600000 (896.0)", castcheck.explain(pair, to="f32", block="mxfp8"))

    def test_errors_name_their_cause(self):
        scales, elements = castcheck.quantize(X, "mxfp4", packed=True)
        for kind, text, call in [
            (TypeError, "x has dtype float64", lambda: castcheck.quantize([1.0], "mxfp4")),
            (ValueError, "quantized from bf16", lambda: castcheck.quantize(X, "hif4")),
            (ValueError, "four bits", lambda: castcheck.quantize(X, "mxfp8", packed=True)),
            (ValueError, "odd", lambda: castcheck.quantize(X[:, :5], "mxfp4", packed=True)),
            (ValueError, "packed=True", lambda: castcheck.dequantize(scales, elements, "mxfp4")),
            (ValueError, "scales has the shape (3, 4), but mx:e2m1 needs (4, 3)",
             lambda: castcheck.dequantize(scales.T, elements, "mxfp4", packed=True)),
            (ValueError, "needs scales", lambda: castcheck.dequantize(None, elements, "mxfp8")),
            (ValueError, "another scale",
             lambda: castcheck.dequantize(2.0, elements, "scaled:u8:scale=1")),
            (TypeError, "do not go with `block`",
             lambda: castcheck.verify(X, X, block="mxfp4", round="trunc")),
            (TypeError, "two formats", lambda: castcheck.verify(X, X, "f32")),
            (TypeError, "either a target format or", lambda: castcheck.inputs("f32")),
        ]:
            with self.raises(kind, text):
                call()


if __name__ == "__main__":
    unittest.main()
