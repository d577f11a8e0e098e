"""The example converters, and small modules to spoil."""

import os
import shutil
from pathlib import Path

from program_case import PROGRAM, SOURCE, Case

# Beside the program, so that the tests share their builds and leave the user's cache alone.
CACHE = str(Path(PROGRAM).parent / "test-cache")
os.environ["XDG_CACHE_HOME"] = CACHE

RISCV = "--profile riscv --port in=a --port out=y --port flags=fflags --port round=rm"
NARROW = f"--from f64 --to f32 {RISCV} --verilog fcvt_s_d.v round_up.v --top fcvt_s_d"
PIPELINE = (f"--from f64 --to i32 {RISCV} --verilog fcvt_w_d.sv round_up.v --top fcvt_w_d "
            "--port clock=clk --port reset_n=rst_n --latency 2 --tie enable=1")
WIDEN = "--from i32 --to i64 --verilog m.sv --top m --port in=a --port out=y"
CLOCKED = "--port clock=clk --latency 1"


class VerilogCase(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCE / "examples/verilog", self.folder, dirs_exist_ok=True)

    def edit(self, name, *changes):
        text = (self.folder / name).read_text()
        for old, new in changes:
            self.assertEqual(text.count(old), 1, old)
            text = text.replace(old, new)
        (self.folder / name).write_text(text)

    def widen(self, body, ports=""):
        """Writes a module of i32 to i64, in which r is the right answer."""
        (self.folder / "m.sv").write_text(
            f"module m(input [31:0] a, output [63:0] y{ports});\n"
            f"  wire [63:0] r = {{{{32{{a[31]}}}}, a}};\n  {body}\nendmodule\n")

    def prove(self, status, flags, out="out"):
        level = "" if "--level" in flags else "--level quick"
        self.terminal = self.castcheck(status, f"prove {flags} {level} --out {out}")
        report = self.read(out)
        for gap in report["gaps"]:
            self.assertIn(gap["text"], self.terminal)
        return report

    def coverages(self, report):
        return [cell["coverage"] for cell in report["cells"]]
