"""--verilog as a target, and its errors."""

import os
import unittest
from unittest import mock

from verilog_case import CLOCKED, NARROW, PIPELINE, WIDEN, VerilogCase


class Simulation(VerilogCase):
    def test_a_pipeline_passes_at_its_own_latency_alone(self):
        flags = f"{PIPELINE} --round floor"
        [cell] = self.campaign(0, flags)["cells"]
        self.assertTrue(cell["flags_checked"])
        self.assertIn("Check --latency", self.castcheck(
            1, f"run {flags.replace('latency 2', 'latency 1')} --input 2.5"))
        self.assertIn("riscv", self.castcheck(0, f"identify {flags}"))

    def test_a_define_reaches_the_module_and_the_finding_replays(self):
        flags = ("--from f32 --to bf16 --verilog f32_to_bf16.v --top f32_to_bf16 "
                 "--port in=operand,out=result,flags=flags --define TIES_AWAY")
        finding = self.campaign(1, flags)["findings"][0]
        self.assertEqual((finding["cause"]["id"], finding["replayed"]),
                         ("round:round", "confirmed"))
        self.castcheck(1, finding["replay"].removeprefix("castcheck "))
        self.assertIn("FITS --from f32 --to bf16 --round round",
                      self.castcheck(0, f"identify {flags}"))


class Mistakes(VerilogCase):
    def test_each_is_named(self):
        for words, flags in [
            ("unknown port 'x'", NARROW.replace("in=a", "in=x")),
            ("port y is an output", NARROW.replace("in=a --port out=y", "in=y --port out=a")),
            ("untied input: rm", NARROW.replace("--port round=rm", "")),
            ("port a has a width of 64 bits, and f32 has 32", NARROW.replace("f64", "f32")),
            ("port y has a width of 32 bits, and f16 has 16", NARROW.replace("f32", "f16")),
            ("port rm is wired twice", f"{NARROW} --tie rm=0"),
            ("too narrow for the value 8", NARROW.replace("--port round=rm", "--tie rm=8")),
            ("too narrow for rint's code 9", f"{NARROW} --round-codes rint=9"),
            ("the mode odd has no code", f"{NARROW} --round odd"),
            ("serves one mode", NARROW.replace("--port round=rm", "--tie rm=0 --round rint,ceil")),
            ("needs --from and --to", NARROW.replace("--to f32", "")),
            ("needs --latency", f"{NARROW} --port clock=rm"),
            ("needs --port clock", f"{NARROW} --latency 2"),
            ("missing.v", NARROW.replace("round_up.v", "missing.v")),
            ("fcvt_s_d.v:", NARROW.replace(" round_up.v", "")),
            ("nothing", NARROW.replace("--top fcvt_s_d", "--top nothing")),
            ("WIDTH", f"{NARROW} --parameter WIDTH=3"),
            ("needs a Verilog name", NARROW.replace("--top fcvt_s_d", "--top 'm; shell'")),
            ("--parameter takes", f"{NARROW} --parameter 'N=1)); shell'"),
            ("cannot go with --verilog", f"{NARROW} --exec true"),
            ("conversion alone", f"{NARROW} --suite device"),
            ("--top goes with --verilog", "--top m"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.castcheck(2, f"run {flags} --level quick"))
        self.widen("assign y = r +;")
        self.assertIn("m.sv:3:", self.castcheck(2, f"run {WIDEN}"))
        self.assertIn("cannot be proved", self.castcheck(
            2, f"prove {NARROW} --round-codes stochastic=1"))

    def test_a_missing_tool_is_named(self):
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("verilator is not on PATH", self.castcheck(2, f"run {NARROW}"))

    def test_any_path_is_read_and_a_change_to_an_included_file_is_seen(self):
        odd = self.folder / 'a $HOME; "b" `c` *'
        odd.mkdir()
        (odd / "-bias.c").write_text(
            '`include "bias.vh"\n'
            "module m #(parameter N = 1) (input [31:0] \\a.b , output [63:0] delete);\n"
            "`ifdef VERILATOR\n  assign delete = 0;\n`else\n"
            "  assign delete = $signed(\\a.b ) + `BIAS + N;\n`endif\nendmodule\n")
        flags = (f"--from i32 --to i64 --verilog '{odd}/-bias.c' --top m --port in=a.b "
                 "--port out=delete --parameter N=-3")
        (odd / "bias.vh").write_text("`define BIAS 3\n")
        self.prove(0, flags)
        (odd / "bias.vh").write_text("`define BIAS 4\n")
        resumed = f"prove {flags} --level quick --out out --resume"
        self.assertIn("target", self.castcheck(2, resumed))
        self.castcheck(1, f"run {flags} --input 1")

    def test_a_second_run_builds_nothing(self):
        self.widen("reg [63:0] q; always @(posedge clk) q <= rst ? 0 : r; assign y = q;",
                   ", input clk, input rst")
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "a cache")):
            self.castcheck(0, f"run {WIDEN} {CLOCKED} --port reset=rst --input 5")
            [library] = (self.folder / "a cache").glob("**/*.so")
            built = library.stat().st_mtime_ns
            (self.folder / "m.sv").touch()
            self.castcheck(1, f"run {WIDEN} {CLOCKED} --tie rst=1 --input 5")
            self.assertEqual([file.stat().st_mtime_ns for file in library.parent.glob("*.so")],
                             [built])

    def test_random_bits_round_codes_and_a_format_without_its_padding(self):
        (self.folder / "m.v").write_text(
            "module m(input [31:0] a, input [12:0] r, input mode, output [18:0] y);\n"
            "  wire [30:0] sum = a[30:0] + (mode ? r : 13'd0);\n"
            "  assign y = {a[31], &a[30:23] ? {a[30:23], |a[22:0], 9'b0} : sum[30:13]};\n"
            "endmodule\n")
        flags = ("--from f32 --to tf32 --verilog m.v --top m --port in=a,out=y,round=mode,random=r")
        self.assertEqual(len(self.campaign(0, f"{flags} --round-codes trunc=0,sr-a:13=1")["cells"]),
                         2)
        self.campaign(1, f"{flags} --round-codes sr-a:13=0")
        self.prove(0, f"{flags} --round-codes trunc=0")
        self.prove(1, f"{flags} --round-codes floor=0")


if __name__ == "__main__":
    unittest.main()
