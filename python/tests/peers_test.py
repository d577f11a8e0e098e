"""Arrays and dtypes of PyTorch and ml_dtypes. `./dev check-python` runs it where they are."""

import shlex
import subprocess
import sys
import unittest
from pathlib import Path

import castcheck
import ml_dtypes
import numpy as np
import safetensors.torch
import torch
from package_case import Case, documented

X = torch.randn(6, 50, generator=torch.Generator().manual_seed(1)) * 3
TORCH_TYPES = [torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2,
               torch.float8_e4m3fnuz, torch.float8_e5m2fnuz]


class Peers(Case):
    def test_block_formats_take_typed_scales_and_elements(self):
        x = X.to(torch.bfloat16)
        scales, elements = castcheck.quantize(x, "mx:e2m1", packed=True)
        pair = (torch.from_numpy(scales).view(torch.float8_e8m0fnu),
                torch.from_numpy(elements).view(torch.float4_e2m1fn_x2))
        self.assertTrue(castcheck.verify(x, pair, block="mx:e2m1"))
        values = castcheck.dequantize(*pair, "mx:e2m1", ml_dtypes.bfloat16)
        nibbles = np.stack([elements & 15, elements >> 4], axis=-1).reshape(6, 50)
        factors = np.repeat(pair[0].float().numpy(), 32, axis=1)[:, :50]
        self.assert_equal(values.astype(np.float32),
                          (nibbles.view(ml_dtypes.float4_e2m1fn) * factors).tolist())
        self.assertTrue(castcheck.verify(x, values, block="mx:e2m1"))

    def test_tensors_go_in_as_they_are(self):
        for dtype in TORCH_TYPES:
            y = X.to(dtype)
            for view in y, y.T, y[::2, 1::3], y[0, 0], y[:0], torch.nn.Parameter(y):
                self.assert_equal(castcheck.decode(view, dtype), view.double().tolist())
            self.assertEqual(castcheck.convert(X, X.dtype, dtype).tobytes(),
                             y.view(torch.uint8).numpy().tobytes())
            self.assertTrue(castcheck.verify(X.T, y.T, X.dtype, dtype))
            with self.raises(TypeError, f"has dtype {str(dtype)[6:]}, and e8m0 needs"):
                castcheck.convert(y, "e8m0", "f32")
        self.assertTrue(castcheck.verify(X, y.bfloat16(), "f32", dtype, values=True))

    def test_packed_fp4(self):
        pairs = torch.tensor([[0x21, 0xF7]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
        self.assert_equal(castcheck.decode(pairs, pairs.dtype), [[0.5, 1, 6, -6]])

        def pack(x):
            codes = np.append(castcheck.convert(x, "f32", "e2m1"), np.uint8([0] * (len(x) % 2)))
            return torch.from_numpy(codes[::2] | codes[1::2] << 4).view(pairs.dtype)

        castcheck.assert_conforms(pack, "f32", pairs.dtype, level="quick")

    def test_every_type_of_ml_dtypes(self):
        names = [name for name in ml_dtypes.__all__
                 if name.startswith(("b", "float", "int", "uint"))]
        self.assertGreater(len(names), 15)
        for dtype in (getattr(ml_dtypes, name) for name in names):
            x = castcheck.inputs(dtype, "f64", level="quick")
            self.assertEqual(x.dtype, dtype)
            with np.errstate(all="ignore"):
                values = x.astype(np.float64)
            for _ in range(2):
                np.testing.assert_array_equal(castcheck.convert(x, dtype, "f64").view("f8"), values)
                with self.assertRaises(TypeError):
                    castcheck.convert(x, "hif8", "f64")
            self.assertTrue(castcheck.verify(x, values, dtype, "f64"))

    def test_a_function_gets_the_dtype_that_names_its_source(self):
        for source, keywords, dtype in [
            (torch.bfloat16, {}, torch.bfloat16), (ml_dtypes.bfloat16, {}, ml_dtypes.bfloat16),
            ("bf16", {"takes": "tensors"}, torch.bfloat16), ("bf16", {}, np.float32),
            ("e5m2", {"device": "cpu"}, torch.float8_e5m2), ("i4", {"device": "cpu"}, torch.uint8),
            ("e2m1", {"takes": "values", "device": "cpu"}, torch.float32),
        ]:
            seen = []
            castcheck.check(lambda x: seen.append(x.dtype) or x, source, "f32", inputs=[1],
                            **keywords)
            self.assertEqual(seen, [dtype] * max(len(seen), 1))

    def test_tensors_go_to_the_device(self):
        seen = set()

        def on_meta(x, random):
            seen.update([x.device.type, random.device.type])
            return x

        self.assertFalse(castcheck.check(on_meta, "f32", "f16", round="sr-a:8", device="meta",
                                         inputs=[1]))
        self.assertEqual(seen, {"meta"})
        with self.assertRaises(RuntimeError):
            castcheck.check(on_meta, "f32", "f16", device="nowhere")

    def test_casts_of_pytorch(self):
        for dtype in TORCH_TYPES:
            castcheck.assert_conforms(lambda x: x.to(dtype), torch.float32, dtype, level="quick")
        report = castcheck.check(torch.Tensor.bfloat16, torch.float64, "bf16", level="quick")
        self.assertEqual({finding.cause for finding in report.findings}, {"through:f32"})
        for wrong in torch.Tensor.half, lambda x: x, lambda x: x.to(torch.float8_e5m2):
            self.assertFalse(castcheck.check(wrong, torch.float32, "bf16", level="quick"))

    def test_tensors_under_exec(self):
        script, = [text for text in documented("docs/python.md") if "torch.compile" in text]
        # Its usual back end needs a C++ compiler.
        Path("mine.py").write_text(script.replace("compile(cast", "compile(cast, backend='eager'"))
        command = shlex.quote(shlex.join([sys.executable, "mine.py"]))
        self.castcheck(0, f"run --exec {command} --level quick --jobs 1", "on eager, compiled")

    def test_the_manuals_examples(self):
        tests = [text for text in documented("docs/python.md")
                 if "def test_" in text and "torch" in text]
        self.assertTrue(tests)
        for text in tests:
            names = {"castcheck": castcheck, "torch": torch}
            exec(text, names)
            test, = [names[name] for name in names if name.startswith("test_")]
            test()

    def test_a_quantizer_and_a_dequantizer_on_tensors(self):
        def quantize(x):
            scales, pairs = castcheck.quantize(x, "mxfp4", packed=True)
            return (torch.from_numpy(scales).view(torch.float8_e8m0fnu),
                    torch.from_numpy(pairs).view(torch.float4_e2m1fn_x2))

        def dequantize(scales, elements):
            return (scales.float().repeat_interleave(32, 1) * elements.float()).bfloat16()

        options = {"whole_blocks": True, "level": "quick"}
        report = castcheck.assert_conforms(quantize, torch.bfloat16, block="mxfp4", **options)
        self.assertIn("(packed, ", report.data["checks"][0]["name"])
        castcheck.assert_conforms(dequantize, None, torch.bfloat16, block="mxfp8", **options)

    def test_the_line_that_converts_a_pickle(self):
        for saved, y in [({"x": X.T, "y": X.T.bfloat16(), "same": X, "step": 1}, ":y"),
                         (X.bfloat16(), "")]:
            torch.save(saved, "my model.pt")
            error = self.castcheck(2, "convert --from f32 --to f16 'my model.pt' y.npy")
            line = error.partition("convert it with: python3")[2]
            subprocess.run(shlex.quote(sys.executable) + line, shell=True, check=True)
            x = X.T if y else X
            self.assertTrue(castcheck.verify(x, f"my model.safetensors{y}", "f32", "bf16"))

    def test_files_of_the_safetensors_library(self):
        fp4 = castcheck.convert(X, "f32", "e2m1")
        pairs = torch.from_numpy(fp4[:, ::2] | fp4[:, 1::2] << 4).view(torch.float4_e2m1fn_x2)
        tensors = {str(dtype)[6:]: X.to(dtype) for dtype in TORCH_TYPES} | {"e2m1": pairs}
        safetensors.torch.save_file({**tensors, "x": X}, "d.safetensors")
        for name in tensors:
            self.assertTrue(
                castcheck.verify("d.safetensors:x", f"d.safetensors:{name}", "f32", name))


if __name__ == "__main__":
    unittest.main()
