"""The package's reference values."""

import csv
import inspect
import itertools
import re
import sys
import threading
import tracemalloc
import typing
import unittest
from pathlib import Path

import castcheck
import numpy as np
from package_case import SOURCE, Case, documented


def vectors(file):
    lines = (SOURCE / "corpus" / file).read_text().splitlines()
    return csv.DictReader(line for line in lines[1:] if not line.startswith("#"))


class Conversions(Case):
    def test_the_curated_vectors_by_both_engines(self):
        rows = list(vectors("curated.csv"))
        self.assertGreater(len(rows), 40)
        for row, engine in itertools.product(rows, ["impl", "reference"]):
            x = np.array([int(row["input"], 16)], f"u{castcheck.formats()[row['from']].size}")
            codes, flags = castcheck.convert(
                x, row["from"], row["to"], round=row["round"], saturate=row["sat"] == "on",
                profile=row["profile"], engine=engine, flags=True)
            self.assertEqual((codes.item(), flags.item()),
                             (int(row["expected"], 16), int(row["flags"], 16)), row)

    def test_every_format_as_the_program_converts_it(self):
        names = [*castcheck.formats(), "e5m6:nan=ieee", "i3"]
        for source, to in zip(names, names[5:] + names[:5]):
            x = castcheck.inputs(source, to, level="quick", takes="codes")
            x.tofile("x.bin")
            self.castcheck(0, f"convert --from {source} --to {to} --round odd --sat on x.bin y.bin")
            for _ in ("first", "repeated"):
                codes = castcheck.convert(x, source, to, round="odd", saturate=True)
                self.assertEqual(codes.tobytes(), Path("y.bin").read_bytes(), (source, to))

    def test_any_shape_and_strides(self):
        whole = np.random.default_rng(1).normal(0, 300, (4, 6, 10)).astype(np.float32)
        unaligned = np.frombuffer(b"x" + whole.tobytes(), np.float32, offset=1)
        for x in [whole, whole.T, whole.transpose(1, 2, 0), whole[::-1, 1::2, ::3], whole[:0],
                  whole[1, 2, 3], np.array(whole[0, 0, 0]), whole.astype(">f4"), unaligned,
                  np.broadcast_to(whole[0, 0], (3, 10)), np.ma.array(whole[0])] * 2:
            expected = np.asarray(x).astype(np.float16).view(np.uint16)
            codes, flags = castcheck.convert(x, "f32", "f16", flags=True)
            for got in codes, castcheck.convert(x, np.float32, np.dtype("f2")):
                np.testing.assert_array_equal(got, expected, strict=True)
            np.testing.assert_array_equal(flags, expected.view(np.float16) != x)

    def test_a_dense_array_is_not_copied(self):
        whole = np.zeros((100, 100, 100), np.float64)
        whole.flags.writeable = False
        for x in whole, whole.T, whole.transpose(1, 0, 2):
            tracemalloc.start()
            castcheck.convert(x, "f64", "e5m2")
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            self.assertTrue(whole.size <= peak < 2 * whole.size, peak)

    def test_other_threads_run_meanwhile(self):
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)  # so only a release of the GIL lets another thread in
        x = np.ones(1 << 16, np.float32)
        castcheck.convert(x, "f32", "f16")
        turns = []

        def convert_until_overtaken():
            for _ in range(100_000):
                if not turns:
                    castcheck.convert(x, "f32", "f16")
            turns.append("converter")

        thread = threading.Thread(target=convert_until_overtaken)
        thread.start()
        turns.append("main")
        thread.join()
        self.assertEqual(turns, ["main", "converter"])

    def test_a_wrong_dtype_is_never_converted(self):
        castcheck.convert(np.zeros(2, np.float32), "f32", "f16")
        for x, source in [(np.zeros(2), "f32"), (np.zeros(2, np.float32), "f64"), ([1.5], "f32"),
                          (np.zeros(2, np.float16), "bf16"), (np.zeros(2, np.float32), "bf16"),
                          (np.zeros(2, np.int32), "f32"), (np.zeros(2, np.int8), "u8"),
                          (np.zeros(2, np.uint16), "e4m3fn"), (np.zeros(2, bool), "u8"),
                          (np.zeros(2, np.complex64), "f64"), (np.array(["a"]), "f32"),
                          (np.zeros(2, "V4"), "f32"), (None, "f64"), (np.zeros(2, "M8[s]"), "i64")]:
            with self.subTest(x=x, source=source), self.raises(TypeError, f"and {source} needs"):
                castcheck.convert(x, source, "f16")

    def test_values_on_request(self):
        x = np.float32([1, -448, np.nan])
        for _ in range(2):
            self.assert_equal(castcheck.convert(x, "e4m3fn", "e5m2", values=True), [60, 223, 126])
            with self.raises(TypeError, "pass values=True"):
                castcheck.convert(x, "e4m3fn", "e5m2")
        with self.raises(ValueError, "element 1 is 17.0, which e4m3fn cannot hold"):
            castcheck.convert(np.float32([1, 17]), "e4m3fn", "f16", values=True)

    def test_stray_bits(self):
        self.assert_equal(castcheck.convert(np.int8([-8, 7]), "i4", "i8"), [248, 7])
        with self.raises(ValueError, "9, which i4 cannot hold"):
            castcheck.convert(np.int8([9]), "i4", "i8")
        for place in 0, 70, 200, 299:
            codes = np.zeros(300, np.uint8)
            codes[place] = 0x21
            with self.raises(ValueError, f"element {place} is 0x21, which is no code of e2m1"):
                castcheck.convert(codes, "e2m1", "f32")
        with self.raises(ValueError, "no code of e5m6"):
            castcheck.convert(np.uint16([0] * 33 + [0x1000] + [0] * 40), "e5m6:nan=ieee", "f32")

    def test_bad_arguments_are_named(self):
        for kind, text, keywords in [
            (ValueError, "ambiguous", {"to": "e4m3"}), (TypeError, "name or a dtype", {"to": 16}),
            (TypeError, "name or a dtype", {"to": ["f16"]}), (ValueError, "mode", {"round": "up!"}),
            (TypeError, "no format", {"to": np.complex64}), (ValueError, "engine", {"engine": "x"}),
            (ValueError, "saturate must", {"saturate": "off"}),
            (ValueError, "hybrid", {"round": "hybrid"}),
            (ValueError, "stochastic", {"round": "stochastic"}),
            (ValueError, "saturation off", {"round": "truncwithoverflow", "saturate": True}),
            (ValueError, "needs `random`", {"round": "sr-a:4"}),
            (ValueError, "goes with", {"random": [1, 2]}),
            (ValueError, "from 0 to 15", {"round": "sr-a:4", "random": [1, 16]}),
            (ValueError, "shape", {"round": "sr-a:4", "random": [1]}),
            (TypeError, "integers", {"round": "sr-a:4", "random": [.5, .5]}),
        ]:
            with self.subTest(keywords), self.raises(kind, text):
                castcheck.convert(np.float32([1, 2]), "f32", **{"to": "f16", **keywords})

    def test_random_bits_stay_with_their_elements(self):
        x = np.full((2, 8), 1 + 2**-9, np.float32).T  # a quarter of the way up
        random = np.arange(16).reshape(8, 2)
        for engine in "impl", "reference":
            codes = castcheck.convert(x, "f32", "bf16", round="sr-a:4", random=random,
                                      engine=engine)
            self.assert_equal(codes.ravel(), [0x3F80] * 12 + [0x3F81] * 4)

    def test_profiles(self):
        nan = np.float32([np.nan])
        self.assert_equal(castcheck.convert(nan, "f32", "i32", profile="riscv"), [0x7FFFFFFF])
        for comment in "", "# edited":
            Path("mine.toml").write_text(f'version = 1\n[ours]\nbase = "x86"\n{comment}')
            codes = castcheck.convert(nan, "f32", "i32", profile="ours", profiles="mine.toml")
            self.assert_equal(codes, [1 << 31])
        Path("mine.toml").write_text('version = 1\n[ours]\nbase = "arm"\n')
        with self.raises(ValueError, "mine.toml: line 2: the profile name ours has another"):
            castcheck.convert(nan, "f32", "i32", profile="ours", profiles="mine.toml")

    def test_decode(self):
        self.assert_equal(castcheck.decode([[0x7E], [0x81]], "e4m3fn"), [[448], [-2**-9]])
        self.assert_equal(castcheck.decode(np.float64([1.5]).view("u8"), "f64"), [1.5])
        self.assert_equal(castcheck.decode([2**64 - 1, 1], "u64"), [2.0**64, 1])
        self.assertEqual(castcheck.decode(0xF, "i4"), -1)
        every = np.arange(1 << 16, dtype=np.uint16)
        np.testing.assert_array_equal(castcheck.decode(every, "f16"), every.view(np.float16))
        with self.raises(ValueError, "256 is no code"):
            castcheck.decode([256], "e5m2")
        with self.assertRaises(TypeError):
            castcheck.decode([1.0], "e5m2")

    def test_inputs_are_those_of_gen(self):
        self.castcheck(0, "gen --from f64 --to f16 --level quick --seed 7 x.npy")
        x = castcheck.inputs("f64", "f16", level="quick", seed=7)
        self.assertEqual((x.dtype, x.tobytes()), (np.float64, np.load("x.npy").tobytes()))
        self.assertEqual(castcheck.inputs("bf16", "f16").dtype, np.float32)
        self.assert_equal(castcheck.inputs("i4", "f16"), [*range(8), *range(-8, 0)])
        with self.raises(ValueError, "quick or standard"):
            castcheck.inputs("f32", "f16", level="exhaustive")

    def test_explain(self):
        terminal = self.castcheck(0, "explain --from f32 --to e4m3fn 464").rstrip()
        for value in 464, 464.0, "0x43E80000", np.float32(464):
            self.assertEqual(repr(castcheck.explain(value, "f32", "e4m3fn")), terminal)
        self.assertIn("result    80   -128", castcheck.explain(-np.inf, "f32", "i8"))
        for value, source, bits in [(2.0**62, "i64", "4000000000000000"), (-np.nan, "f16", "FE00"),
                                    (1 + 2**-24, "f32", "3F800000")]:
            self.assertIn(f"input     {bits} ", castcheck.explain(value, source, "f64"))
        with self.raises(ValueError, "one value"):
            castcheck.explain(np.float32([1, 2]), "f32", "f16")

    def test_formats(self):
        half, limits = castcheck.formats()["f16"], np.finfo(np.float16)
        self.assertEqual((half.largest, half.least_normal, half.least_positive),
                         (limits.max, limits.tiny, limits.smallest_subnormal))
        self.assertEqual(castcheck.formats(np.int64)["i64"][4:6], (2**63 - 1, -2**63))
        self.assertEqual(list(castcheck.formats("e8m7:nan=ieee", "int2")), ["e8m7:nan=ieee", "i2"])

    def test_overflows(self):
        x = np.float32([[65504, 65505], [-1, np.inf]])
        self.assert_equal(castcheck.overflows(x.T, "f32", "f16"), [[False, False], [True, False]])
        self.assertIs(castcheck.overflows(128, "i32", np.int8), True)
        self.assertIs(castcheck.overflows(1 + 1e300j, "complex128", "complex64"), True)
        self.assert_equal(castcheck.overflows(np.complex128([1e300, 1]), complex, np.complex64),
                          [True, False])
        with self.assertRaises(TypeError):
            castcheck.overflows(x, "f64", "f16")

    def test_every_function_is_annotated(self):
        for function in filter(inspect.isfunction, map(vars(castcheck).get, castcheck.__all__)):
            self.assertEqual(set(typing.get_type_hints(function)),
                             {*inspect.signature(function).parameters, "return"})

    def test_the_version_is_the_same_everywhere(self):
        self.castcheck(0, "--version", f"castcheck {castcheck.__version__}\n")
        for file in "pyproject.toml", "python/packaging/recipe.yaml":
            versions = re.findall(r'\sversion(?:: | = ")([\d.]+)', (SOURCE / file).read_text())
            self.assertEqual(versions, [castcheck.__version__])

    def test_the_manuals_examples(self):
        names = {}
        for example in documented("docs/python-library.md"):
            exec(example, names)
        self.assertTrue(names["report"].passed)


class Device(Case):
    def test_ctrl_decides_saturation_on_each_core(self):
        for engine in "reference", "impl":
            device = castcheck.Device(cores=2, start="kernel", engine=engine)
            device.set_saturation_flag("CAST", False, core=1)
            x = np.float32([[1.5], [40000]])
            self.assert_equal(device.vcast(x, "f32", "i16").view("i2"), [[2], [32767]])
            self.assert_equal(device.vcast(x, "f32", "i16", core=1).view("i2"), [[2], [-25536]])
            self.assertEqual([device.get_saturation_flag("CAST", core=i) for i in (0, 1)],
                             [True, False])

    def test_registers(self):
        device = castcheck.Device()
        self.assertEqual(device.get_ctrl_spr(), 0x1000000000000008)
        device.set_ctrl_spr(48, 48, 1)
        self.assertEqual(device.get_ctrl_spr(48, 48), 1)
        device.reset_ctrl_spr(48, 48)
        self.assertEqual(device.get_ctrl_spr(48, 48), 0)

    def test_attributes(self):
        device, x = castcheck.Device(), np.float32([1.5, 2.5, 3.5])
        for mask in 0x101, "0x101", [bit in (0, 8) for bit in range(256)]:
            register = device.astype(x, "f32", "i16", round="floor", layout=1, mask=mask)
            self.assert_equal(register, [0, 1, 0, 0, 0, 3] + [0] * 122)
        self.assert_equal(device.vcast(np.float32([[1, 2]]), "f32", "i32", transpose=[1, 0]),
                          [[1], [2]])
        self.assert_equal(device.vcast(np.int8([-1]), "i4", "f16"), [0xBC00])

    def test_arithmetic_and_status(self):
        device, large = castcheck.Device("atlas-training"), np.float16([[60000, 1]])
        addr = device.alloc_float_status()
        self.assert_equal(device.sub(large, large), [[0, 0]])
        self.assertFalse(device.peek_status())
        device.add(large.view("u2"), large.view("u2"), "f16")
        self.assertTrue(device.peek_status())
        device.get_float_status(addr)
        self.assertEqual(addr[0], 1)
        device.clear_float_status()
        self.assertFalse(device.peek_status())

    def test_refusals_and_errors(self):
        device, x = castcheck.Device(cores=1), np.float32([1])
        for call in [lambda: device.get_ctrl_spr(core=1), lambda: device.set_ctrl_spr(0, 0, 1),
                     lambda: device.astype(x, "f32", "f16", merge="MERGING"),
                     lambda: device.add(x, np.float32([1, 2]))]:
            self.assertRaises(castcheck.Refused, call)
        for call in [lambda: device.get_saturation_flag("CAST core=0"),
                     lambda: device.vcast(x, "f32", "tf32"), lambda: castcheck.Device("gpu"),
                     lambda: device.astype(np.zeros(65, np.float32), "f32", "f16"),
                     lambda: castcheck.Device(cores=0)]:
            self.assertRaises(ValueError, call)
        self.assertRaises(TypeError, device.vcast, x, "f16", "f32")


if __name__ == "__main__":
    unittest.main()
