"""Tensor files, as `verify` and `convert` read them."""

import json
import struct
import unittest.mock
import zipfile
from pathlib import Path

import castcheck
import numpy as np
from package_case import Case

X = np.random.default_rng(1).normal(0, 3, (30, 20, 10)).astype(np.float32)
FP8 = castcheck.convert(X, "f32", "e4m3fn")
FP4 = castcheck.convert(X, "f32", "e2m1")
PACKED = FP4[..., ::2] | FP4[..., 1::2] << 4
TO_FP8 = "verify --from f32 --to e4m3fn"
TO_FP4 = "verify --from f32 --to e2m1"


def safetensors(tensors, change=lambda header: None):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (dtype, array) in tensors.items():
        header[name] = {"dtype": dtype, "shape": X.shape if dtype == "F4" else array.shape,
                        "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    change(header)
    text = json.dumps(header).encode() + b"  "
    return struct.pack("<Q", len(text)) + text + data


class Dumps(Case):
    def test_safetensors(self):
        Path("d.safetensors").write_bytes(safetensors({
            "x": ("F32", X), "layer.0/y:1": ("F8_E4M3", FP8), "other": ("F6_E2M3", FP8),
            "fp4": ("F4", PACKED), "bytes": ("U8", PACKED), "none": ("U8", FP8[:0])}))
        self.castcheck(0, f"{TO_FP8} d.safetensors:x d.safetensors:layer.0/y:1", "6,000 passed")
        self.castcheck(1, f"{TO_FP8} --round ceil d.safetensors:x d.safetensors:layer.0/y:1")
        self.castcheck(0, f"{TO_FP4} d.safetensors:x d.safetensors:fp4", "6,000 passed")
        self.castcheck(0, f"{TO_FP4} --packed d.safetensors:x d.safetensors:bytes", "6,000 passed")
        self.castcheck(0, "convert --from f32 --to e4m3fn d.safetensors:x y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), FP8, strict=True)
        for words, text in [
            ("f32 d.safetensors y.npy", "6 tensors; name one as d.safetensors:NAME, from 'x'"),
            ("f32 d.safetensors:z y.npy", "no tensor named 'z'"),
            ("e5m2 d.safetensors:layer.0/y:1 y.npy", "'F8_E4M3' has the wrong kind for e5m2"),
            ("e4m3fn d.safetensors:fp4 y.npy", "wrong kind"),
            ("e2m3 d.safetensors:other y.npy", "'F6_E2M3' is not read"),
            ("u8 d.safetensors:none y.npy", "empty"),
            ("f32 d.safetensors:x y.safetensors", "to write one, use .bin"),
            ("f32 --form bin d.safetensors:x d.safetensors", "the same file"),
        ]:
            self.castcheck(2, f"convert --to f16 --from {words}", text)

    def test_a_safetensors_file_must_add_up(self):
        tensors = {"x": ("F32", X), "y": ("F8_E4M3", FP8)}
        whole = safetensors(tensors)

        def changed(**fields):
            return safetensors(tensors, lambda header: header["y"].update(fields))

        for content, text in [
            (b"", "empty"), (whole[:5], "cut"), (whole[:40], "cut"), (whole[:-1], "cut"),
            (whole + b"x", "too long"), (b"\xff" * 8 + whole[8:], "claims"),
            (whole.replace(b"[", b"(", 1), "not valid JSON"), (b"\x93NUMPY" * 9, "not a"),
            (changed(shape=[2**40, 2**40]), "limit"), (changed(shape=[5]), "needs 5 bytes"),
            (changed(shape=[-1]), "needs a dtype"), (changed(dtype=1), "needs a dtype"),
            (changed(data_offsets=[0, 6000]), "overlaps"),
            (changed(data_offsets=[24001, 30000]), "gap"),
            (changed(data_offsets=[24000, 2**64 - 1]), "cut"),
        ]:
            Path("d.safetensors").write_bytes(content)
            with self.subTest(text):
                self.castcheck(2, f"{TO_FP8} d.safetensors:x d.safetensors:y", text)

    def test_npz(self):
        for save in np.savez, np.savez_compressed:
            save("d.npz", x=X, y=FP8, turned=np.asfortranarray(X.astype(">f4")), fp4=PACKED)
            for x in "x", "turned":
                self.castcheck(0, f"{TO_FP8} d.npz:{x} d.npz:y", "6,000 passed")
            self.castcheck(0, f"{TO_FP4} --packed d.npz:x d.npz:fp4", "6,000 passed")
            self.castcheck(2, f"{TO_FP8} d.npz d.npz:y", "from 'x', 'y', 'turned', 'fp4'")
            save("one.npz", X)
            self.assertTrue(castcheck.verify(Path("one.npz"), FP8, "f32", "e4m3fn"))

    def test_the_wide_fields_of_a_large_npz(self):
        with unittest.mock.patch("zipfile.ZIP64_LIMIT", 100):
            np.savez_compressed("d.npz", x=X, y=FP8)
        self.assertIn(b"PK\6\6", Path("d.npz").read_bytes())
        self.castcheck(0, f"{TO_FP8} d.npz:x d.npz:y", "6,000 passed")

    def test_a_damaged_npz_is_refused(self):
        np.save("x.npy", X)
        np.save("y.npy", FP8)
        for save in np.savez, np.savez_compressed:
            save("d.npz", FP8)
            whole = Path("d.npz").read_bytes()
            flipped = whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:]
            for content, flags, text in [(flipped, "", "damaged"), (whole[:-30], "", "cut"),
                                         (flipped, "--count 5", "damaged"), (b"", "", "empty")]:
                Path("d.npz").write_bytes(content)
                self.castcheck(2, f"{TO_FP8} {flags} x.npy d.npz", text)
        for name, content, method, text in [
            ("y.npy", Path("y.npy").read_bytes()[:-1], zipfile.ZIP_STORED, "needs 6,128 bytes"),
            ("y.npy", Path("y.npy").read_bytes(), zipfile.ZIP_LZMA, "another way"),
            ("notes.txt", b"", zipfile.ZIP_STORED, "no tensors"),
        ]:
            with zipfile.ZipFile("d.npz", "w", method) as archive:
                archive.writestr(name, content)
            self.castcheck(2, f"{TO_FP8} x.npy d.npz", text)

    def test_values(self):
        values = castcheck.decode(FP8, "e4m3fn").astype(np.float32)
        np.save("x.npy", X)
        np.save("y.npy", values)
        self.castcheck(2, f"{TO_FP8} x.npy y.npy", "give --values")
        self.castcheck(0, f"{TO_FP8} --values x.npy y.npy", "6,000 passed")
        self.castcheck(0, "convert --from e4m3fn --to e4m3fn --values y.npy codes.npy")
        np.testing.assert_array_equal(np.load("codes.npy"), FP8)
        # What a converter has left unrounded is never rounded for it.
        self.castcheck(1, f"{TO_FP8} --values x.npy x.npy", "which e4m3fn cannot hold, at element")
        self.castcheck(1, "identify --from f32 --to e4m3fn --values x.npy x.npy", "cannot hold")
        for command in "convert x.npy z.npy", "verify x.npy x.npy":
            self.castcheck(2, f"{command} --from bf16 --to f32 --values",
                           "offset 128: it has the f32 value")
        X.tofile("x.bin")
        self.castcheck(2, f"{TO_FP8} --values x.bin x.bin", "needs a file with a dtype")

    def test_an_open_result_may_be_any_value(self):
        np.save("x.npy", np.float32([1, np.nan]))
        self.castcheck(0, "verify --from f32 --to i8 --values x.npy x.npy", "1 open")
        self.castcheck(1, "verify --from f32 --to i8 --values --strict x.npy x.npy", "value nan")

    def test_packed_npy(self):
        for x, y in [(X, PACKED), (X, np.asfortranarray(PACKED)), (np.zeros_like(X), PACKED * 0),
                     (X.ravel()[:3], np.uint8([PACKED.flat[0], FP4.flat[2]])), (X, FP4)]:
            np.save("x.npy", x)
            np.save("y.npy", y)
            self.castcheck(0, f"{TO_FP4} --packed x.npy y.npy", f"{x.size:,} passed")
        for y, note in (PACKED, ""), (FP4, "one code to a byte"):
            np.save("y.npy", y)
            self.castcheck(0, "convert --from e2m1 --to f64 --packed y.npy z.npy", note)
            np.testing.assert_array_equal(np.load("z.npy"), castcheck.decode(FP4, "e2m1"))
        np.save("y.npy", PACKED)
        self.castcheck(2, f"{TO_FP4} x.npy y.npy", "needs --packed")

    def test_a_pickle_is_refused(self):
        for name in "model.pt", "model.bin", "model.npz":
            with zipfile.ZipFile(name, "w") as archive:
                archive.writestr("model/data.pkl", b"")
        for name in "model.pt", "model.pt:weight", "model.bin", "model.npz":
            text = self.castcheck(2, f"convert --from f32 --to f16 {name} y.npy", "torch.load")
            self.assertEqual(text.count("\n"), 1)


if __name__ == "__main__":
    unittest.main()
