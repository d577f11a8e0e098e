"""Device models and scalar helpers in Python, checked by the built program."""

import json
import subprocess
import unittest

from exec_test import PROGRAM, PYTHON, SOURCE, Case, documented

EXAMPLE = (SOURCE / "examples/python/ascend_device.py").read_text()
# Answers with what it was given, so that a script can verify how each operand travels.
PARROT = """
@castcheck.device(["ascend950", "atlas-training"], starts="*", takes={takes!r})
class Parrot:
    def astype(self, x, source, core, mask, layout=0):
        print("astype", source, x.dtype, x[:2].tolist(), layout, mask is None or mask.sum(), core)
        raise castcheck.Refused("no such path")

    def vcast(self, x, core, cast=None, shape=None, result_shape=None, transpose=None):
        print("vcast", x.dtype, shape, result_shape, transpose)
        return x if cast else [300.0] * x.size

    def add(self, x, y, type, core):
        return x + y if type == "i8" else 1 / 0

    def get_float_status(self, addr, core):
        addr[:] = addr[0]
        return [0] * 8

@castcheck.helper("overflows")
def overflows(value, source, to):
    print("overflows", value, source, to)
    return np.bool_(True)

@castcheck.helper("floor_div", "i64")
def floor_div(a, b):
    return a * b - 1
"""


class Devices(Case):
    def castcheck(self, status, *words, script=None):
        done = subprocess.run([PROGRAM, *words, "--exec", f"{PYTHON} mine.py"], cwd=self.folder,
                              text=True, capture_output=True, input=script)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def play(self, status, script, *texts):
        output = self.castcheck(status, "device", "-", script=script)
        for text in texts:
            self.assertIn(text, output)

    def test_the_example_passes_and_its_faults_get_their_causes(self):
        self.script.write_text(
            EXAMPLE
            .replace("[FIRST_CTRL[start]]", '[FIRST_CTRL[start.replace("compiled", "kernel")]]')
            .replace("-(-x // y) if y", "(x + y - 1) % 2**32 // y if y")
            .replace('["u32", "u64"]', '"u32"'))
        self.castcheck(1, "run", "--level", "quick", "--jobs", "1", "--out", "out")
        report = json.loads((self.folder / "out/report.json").read_text())
        self.assertEqual({finding["cause"]["id"] for finding in report["findings"]},
                         {"start:compiled=kernel", "sum-wraps"})
        passed = {check["name"] for check in report["checks"] if "passed" in check["counts"]}
        self.assertLess({"vcast f32 -> i16 floor", "start kernel on ascend950",
                         "kernel_ceil_align u8"}, passed)
        self.script.write_text(EXAMPLE)
        self.castcheck(0, "replay", "out/cases")

    def test_the_script_of_the_manual(self):
        self.script.write_text(documented("python-devices.md", "python")[0])
        self.play(0, "product ascend950 start=kernel\nget_ctrl_spr\nceil_div u32 7 2\n"
                     "set_ctrl_spr 53 53 1\nadd i8 [100 -100] [100 -100]", "agree on 5 values")

    def test_operands_arrive_as_values_or_codes(self):
        refused = "astype bf16 u8 [1.5 -2] layout=1 mask=0x13 core=3\nastype i4 f32 -1\n"
        self.write(PARROT.format(takes="values"))
        self.play(0, refused + "vcast bf16 u16 0x7F81 cast=bitcast\nadd i8 [100 1] [100 2]\n"
                  "overflows complex64 i8 1 imaginary=2\noverflows e4m3fn DT_STRING 448\n"
                  "vcast i16 f16 [300*6] shape=[2 3] transpose=[1 0]",
                  "astype bf16 float32 [1.5, -2.0] 1 3 3", "astype i4 int8 [-1, 0] 0 True 0",
                  "vcast uint16 None", "vcast int16 [2, 3] [3, 2] [1, 0]",
                  "overflows (1+2j) complex64 i8", "overflows 448.0 e4m3fn other", "13 values")
        self.write(PARROT.format(takes="codes"))
        self.play(0, refused, "astype bf16 uint16 [16320, 49152]", "astype i4 uint8 [15, 0]")

    def test_wrong_answers_of_every_kind_fail(self):
        self.write(PARROT.format(takes="values"))
        self.play(1, "vcast f16 i8 1\nastype f32 f16 1\nfloor_div i64 -9223372036854775808 1",
                  "got 300.0, which i8 cannot hold", "refused what must be accepted: no such path",
                  "3 with a mismatch")
        self.play(1, "product atlas-training\nget_float_status [1 2*7]", "addr element 1: expected")
        self.play(1, "add u8 1 1", "crash", "raised ZeroDivisionError")
        self.play(2, "vcast f32 f16 1 round=odd", "does not offer this operation")
        self.play(2, "product atlas-a2\nadd i8 1 1", "does not model atlas-a2")

    def test_a_bad_declaration_names_its_cause(self):
        for body, cause in (
                ("@castcheck.device()\nclass D:\n def add(self, x, y): pass", "named `core`"),
                ("@castcheck.device()\nclass D: pass", "D has none of"),
                ("@castcheck.device\nclass D: pass", "with the brackets"),
                ("@castcheck.device('x')\nclass D:\n def add(s, core): pass", "unknown product"),
                ("castcheck.helper('ceil')", "unknown helper"),
                ("castcheck.helper('ceil_div', 'i33x')(max)", "unknown format")):
            self.write(body)
            self.assertIn(cause, self.castcheck(2, "list", "targets"))


if __name__ == "__main__":
    unittest.main()
