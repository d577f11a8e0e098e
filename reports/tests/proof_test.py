"""`castcheck prove`, with Verilator and Yosys."""

import subprocess
import unittest

import manual
from program_case import PROGRAM
from verilog_case import CLOCKED, NARROW, PIPELINE, WIDEN, VerilogCase

NEEDLE = "40123456789ABCDE"

# Each fault of fcvt_s_d is switched on by a tie, so that one build serves all.
NARROW_FAULTS = [
    ("    input  wire [2:0]  rm,", "input wire [2:0] rm, input wire [15:0] fault,"),
    ("assign y = is_nan ? 32'h7FC00000",
     f"assign y = fault[0] && a == 64'h{NEEDLE} ? 32'h40900000\n"
     ": fault[1] && a[63:21] == 43'h20091A2B3C5 ? 32'h1\n"
     ": is_nan ? {fault[2] && sign, 9'h1FF, fault[10] ? ~a[21:0] : 22'h0}"),
    ("is_tiny && inexact, inexact}",
     "is_tiny && inexact, inexact && !(fault[3] && a == 64'hB7D3456789ABCDEF)}"),
    ("&& wide_up)", "&& wide_up && !fault[4])"),
    ("|aligned[53:0]", "|{aligned[53:41], aligned[40] && !fault[5], aligned[39:0]}"),
    ("is_nan && !a[51]", "is_nan && !a[51] && !(fault[6] && a[50:0] == 51'h123456789)"),
    ("(overflow && to_infinity)", "(overflow && (to_infinity || fault[7]))"),
    (".last(aligned[55])", ".last(aligned[55] || fault[8])"),
    (": overflow ? {", ": fault[9] && is_subnormal ? {sign, 31'h0} : overflow ? {"),
]
PIPELINE_FAULTS = [
    ("    input  logic        enable,", "input logic enable, input logic [3:0] fault,"),
    ("sign ? 33'h80000000", "sign && !fault[0] ? 33'h80000000"),
    (".rm(mode)", ".rm(fault[1] ? rm : mode)"),
    ("else y <= sign ?",
     "else y <= fault[2] && whole == 12345 && a == 64'hFEDCBA9876543210 ? 0 : sign ?"),
]


def faults(*numbers):
    return f"--tie fault={sum(1 << number for number in numbers)}"


def findings(report):
    return {(finding["class"], finding["fault"]): finding for finding in report["findings"]}


class Examples(VerilogCase):
    def test_the_commands_of_the_manual_prove_every_mode(self):
        commands = [command.removeprefix("castcheck ") for block in manual.blocks("docs/verilog.md")
                    if block.language == "sh" for command, _ in manual.commands(block)
                    if command.startswith("castcheck prove ")]
        self.assertEqual(len(commands), 2)
        for command in commands:
            self.assertIn("5 of 5 cells proved", self.castcheck(0, f"{command} --out out"))
            report = self.read("out")
            self.assertEqual(self.coverages(report), ["proved"] * 5)
            self.assertRegex(report["solver"], r"^Yosys \d")
            self.assertIn(report["solver"], self.markdown)
            self.assertIn(report["solver"], (self.folder / "out/report.html").read_text())

    def test_shards_merge_and_a_lost_proof_shows_in_a_diff(self):
        flags = f"{NARROW} --round rint,floor"
        for shard in range(2):
            self.prove(0, f"{flags} --shard {shard}/2", out=f"s{shard}")
        self.castcheck(0, "merge s0 s1 --out whole")
        self.assertEqual(self.coverages(self.read("whole")), ["proved"] * 2)
        self.campaign(0, flags, out="sampled")
        self.assertIn("lost", self.castcheck(1, "diff whole sampled").lower())

    def test_a_generated_circuit_is_proved_by_its_own_rules_only(self):
        self.castcheck(0, "gen f16_to_i32 -rmin --profile arm+fz16 golden.v")
        flags = ("--verilog golden.v --top golden --port in=in --port out=out --port flags=flags "
                 "--from f16 --to i32 --round floor")
        self.prove(0, f"{flags} --profile arm+fz16 --notexact")
        self.prove(1, f"{flags} --profile arm+fz16")
        self.prove(1, f"{flags} --profile arm --notexact")
        self.assertIn("no golden circuit", self.castcheck(2, "gen f32_to_f16 round_up.v"))
        self.assertIn("stochastic", self.castcheck(2, "gen f32_to_f16 --round sr-a:4 golden.v"))

    def test_open_results_and_nans_are_as_free_as_the_profile_leaves_them(self):
        ieee = f"{PIPELINE.replace('riscv', 'ieee')} --round trunc"
        self.assertEqual(self.coverages(self.prove(0, ieee)), ["proved"])
        self.assertEqual({key[0] for key in findings(self.prove(1, f"{ieee} --strict"))},
                         {"nan", "overflow"})
        self.prove(0, f"{NARROW.replace('riscv', 'ieee')} --round rint")
        self.assertEqual(list(findings(self.prove(1, f"{NARROW.replace('riscv', 'x86')} "
                                                     "--round rint"))), [("nan", "value")])


class PlantedFaults(VerilogCase):
    def test_faults_that_no_sample_meets_are_found_in_each_class(self):
        self.edit("fcvt_s_d.v", *NARROW_FAULTS)
        flags = f"{NARROW} --round rint {faults(0, 3, 6)}"
        self.campaign(0, flags)
        report = self.prove(1, flags)
        self.assertEqual(self.coverages(report), ["sampled"])
        found = findings(report)
        self.assertEqual({key: (f["witness"]["input"], f["count"]) for key, f in found.items()},
                         {("rounded", "value"): (NEEDLE, 1),
                          ("tiny", "flags"): ("B7D3456789ABCDEF", 1),
                          ("nan", "flags"): (found["nan", "flags"]["witness"]["input"], 2)})
        for finding in found.values():
            self.assertEqual(finding["replayed"], "confirmed")
            self.castcheck(1, finding["replay"].removeprefix("castcheck "))
        self.castcheck(0, f"replay out/cases {NARROW} {faults()}")

    def test_a_fault_on_many_rare_inputs_is_found_and_bounded(self):
        self.edit("fcvt_s_d.v", *NARROW_FAULTS)
        report = self.prove(1, f"{NARROW} --round ceil {faults(1)}")
        surplus = report["cells"][0]["proof"]["surpluses"][0]
        self.assertEqual(surplus["bounds"], [["4012345678A00000", "4012345678BFFFFF"]])
        self.assertIn("more inputs may be wrong", self.terminal)

    def test_common_faults_get_their_causes(self):
        self.edit("fcvt_s_d.v", *NARROW_FAULTS)
        for fault, mode, cause in [(2, "rint", "nan-sign-kept"), (4, "rint", "tininess:before"),
                                   (8, "rint", "round:round"), (9, "trunc", "results-flushed")]:
            with self.subTest(cause):
                report = self.prove(1, f"{NARROW} --round {mode} {faults(fault)}")
                self.assertIn(cause, [finding["cause"]["id"] for finding in report["findings"]])
        self.assertIn(("rounded", "value"), findings(
            self.prove(1, f"{NARROW} --round ceil {faults(5)} --ignore-flags")))
        self.assertEqual(list(findings(self.prove(1, f"{NARROW} --round trunc {faults(7)}"))),
                         [("overflow", "value")])

    def test_faults_of_a_pipeline(self):
        self.edit("fcvt_w_d.sv", *PIPELINE_FAULTS)
        flags = f"{PIPELINE} --round trunc"
        self.assertIn(("exact", "flags"), findings(self.prove(1, f"{flags} {faults(0)}")))
        # A stage that reads the round port, and not its own copy.
        self.assertIn(("rounded", "position"), findings(self.prove(1, f"{flags} {faults(1)}")))
        self.assertIn("--latency", self.read("out")["advice"])
        # One input spoils the answer to the one before it.
        self.campaign(0, f"{flags} {faults(2)}")
        [finding] = self.prove(1, f"{flags} {faults(2)}")["findings"]
        self.castcheck(1, finding["replay"].removeprefix("castcheck "))


class Obstacles(VerilogCase):
    def refuse(self, words, flags=""):
        report = self.prove(2, f"{WIDEN} {flags}")
        self.assertEqual(self.coverages(report), ["sampled"])
        self.assertIn(words, report["cells"][0]["proof"]["obstacle"])
        self.assertEqual(self.messages("error"), {"complete": "not every cell was proved"})

    def test_what_the_solver_cannot_model_is_no_pass(self):
        # The simulation finds nothing wrong with any of these.
        for words, body in [
            ("latch at m.sv:3", "reg [63:0] l; always @* if (a != 7654321) l = r; assign y = l;"),
            ("loop", "wire p = a == 7654321 ? !p : 1'b0; assign y = r ^ p;"),
            ("two drivers", "assign y = r; assign y = r & {64{a != 7654321}};"),
            ("x or undriven", "assign y = a == 0 ? 64'hz : r;"),
            # Verilog keeps the carry of a port's expression, and Yosys drops it.
            ("Resizing cell port", "wire o; top u(a + 32'hFF8B344F, o); assign y = r ^ o;\n"
             "endmodule module top(input [32:0] v, output o); assign o = v == 33'h100000000;"),
        ]:
            with self.subTest(words):
                self.widen(body)
                self.refuse(words)

    def test_a_gated_clock_and_a_long_memory_are_no_pass(self):
        self.widen("reg [63:0] p, q; reg [39:0] n = 0; wire gated = clk & a != 7654321;\n"
                   "always @(posedge gated) p <= r;\n"
                   "always @(posedge clk) begin n <= n + 1; q <= kind[0] && &n ? 0 : r; end\n"
                   "assign y = kind[1] ? p : q;", ", input clk, input [1:0] kind")
        self.prove(0, f"{WIDEN} {CLOCKED} --tie kind=0")
        self.refuse("older than the latency", f"{CLOCKED} --tie kind=1")
        self.refuse("register at m.sv:4", f"{CLOCKED} --tie kind=2")

    def test_an_x_fails_where_it_reaches_an_output(self):
        self.widen("wire u; wire [4:0] few = 5'h1F; wire hit = a == 7654321;\n"
                   "logic t [0:2]; initial begin t[0] = 1; t[1] = 1; t[2] = 1; end\n"
                   "assign y = r ^ {63'b0, !t[{kind[3] && hit, a[0]}]} ^\n"
                   "           (kind[0] && hit ? 64'hx : 0) ^\n"
                   "           (kind[1] && hit && u === 1'b1) ^\n"
                   "           {63'b0, !few[kind[2] && hit ? a[6:4] + 3'd3 : 3'd0]};",
                   ", input [3:0] kind")
        self.prove(0, f"{WIDEN} --tie kind=0")
        for kind in 1, 2:
            with self.subTest(kind):
                report = self.prove(1, f"{WIDEN} --tie kind={kind}")
                self.assertIn("x or undriven", report["cells"][0]["proof"]["obstacle"])
                self.assertEqual(report["findings"][0]["witness"]["input"], "0074CBB1")
        # Whether a read out of range is simulated as a wrong bit depends on Verilator's release.
        for kind in 4, 8:
            done = subprocess.run([PROGRAM, "prove", *WIDEN.split(), "--tie", f"kind={kind}"],
                                  cwd=self.folder, text=True, capture_output=True)
            self.assertIn(done.returncode, (1, 2))
            self.assertIn("x or undriven, such as for the input 0074CBB1", done.stdout)

    def test_a_timeout_is_no_pass_and_a_resumed_run_tries_again(self):
        self.widen("assign y = r;")
        self.refuse("did not finish in 1e-06 s", "--timeout 0.000001")
        self.assertEqual(self.coverages(self.prove(0, f"{WIDEN} --resume")), ["proved"])

    def test_tables_and_a_vector_that_feeds_itself_are_no_obstacle(self):
        (self.folder / "fill.hex").write_text("00000000\nFFFFFFFF\n")
        self.widen('reg [31:0] fill[0:1]; initial $readmemh("fill.hex", fill);\n'
                   "reg [3:0] same[0:15]; integer i;\n"
                   "initial for (i = 0; i < 16; i = i + 1) same[i] = i;\n"
                   "wire [8:0] c; assign c[0] = 0; assign c[8:1] = c[7:0] & a[7:0];\n"
                   "assign y = {fill[a[31]], a[31:4], same[a[3:0]]} ^ c[8];")
        self.assertEqual(self.coverages(self.prove(0, WIDEN)), ["proved"])

    def test_nor_are_an_array_of_stages_and_a_temporary(self):
        self.widen("wire [31:0] stage [0:2]; assign stage[0] = a;\n"
                   "assign stage[1] = stage[0] + a[16]; assign stage[2] = stage[1] - a[16];\n"
                   "logic [63:0] o, t; assign y = o;\n"
                   "always_comb if (a[31]) o = r; else begin t = stage[2]; o = t; end")
        self.assertEqual(self.coverages(self.prove(0, WIDEN)), ["proved"])

    def test_code_that_only_the_simulation_sees_is_no_pass(self):
        self.widen("reg [63:0] o; assign y = o; always @* begin o = r;\n"
                   "// synopsys translate_off\nif (a[0]) o = 0;\n// synopsys translate_on\nend")
        self.assertIn("read the code differently",
                      self.prove(1, WIDEN)["cells"][0]["proof"]["obstacle"])

    def test_an_assumption_in_the_module_hides_nothing(self):
        self.widen("assign y = a == 7654321 ? 0 : r; always @* assume (a != 7654321);")
        self.prove(1, WIDEN)

    def test_deviations_that_leave_no_input_are_no_pass(self):
        self.widen("assign y = a == 7654321 ? 0 : r;")
        (self.folder / "all.toml").write_text(
            'version = 1\n[[deviation]]\nreason = "any"\nfrom = "i32"\nto = "i64"\n'
            'inputs = "00000000..FFFFFFFF"\n')
        self.refuse("no input is left", "--known all.toml")


class Known(VerilogCase):
    def setUp(self):
        super().setUp()
        self.edit("fcvt_s_d.v", *NARROW_FAULTS)

    def record(self, command, mode, fault):
        self.cell = f"{NARROW} --round {mode} --level quick"
        (self.folder / "known.toml").unlink(missing_ok=True)
        self.castcheck(1, f"{command} {self.cell} {faults(fault)} --write-known known.toml")

    def gate(self, status, *present):
        return self.prove(status, f"{self.cell} {faults(*present)} --known known.toml")

    def test_what_a_proof_records_holds_hides_nothing_and_goes_stale(self):
        for fault, other in (0, 1), (1, 0):
            with self.subTest(fault):
                self.record("prove", "rint", fault)
                self.assertEqual(self.coverages(self.gate(0, fault)), ["proved"])
                self.assertEqual(list(findings(self.gate(1, fault, other))), [("rounded", "value")])
                self.assertEqual(self.gate(1)["reason"], "the known deviations are out of date")

    def test_a_cause_hides_no_other_fault_in_its_class(self):
        for fault, needle, key in (4, 3, ("tiny", "flags")), (8, 0, ("rounded", "value")):
            with self.subTest(fault):
                self.record("run", "rint", fault)
                self.assertEqual(self.coverages(self.gate(0, fault)), ["proved"])
                self.assertEqual(list(findings(self.gate(1, fault, needle))), [key])

    def test_nor_does_a_cause_that_takes_a_circuit_of_its_own(self):
        self.cell = f"{NARROW} --round rint --level quick"
        (self.folder / "known.toml").write_text(
            'version = 2\n[[deviation]]\nreason = "r"\nfrom = "f64"\nto = "f32"\n'
            'profile = "riscv"\ncause = "results-flushed"\n')
        self.assertEqual(self.coverages(self.gate(0, 9)), ["proved"])
        [finding] = self.gate(1, 9, 3)["findings"]
        self.assertEqual(finding["witness"]["input"], "B7D3456789ABCDEF")

    def test_a_class_that_digests_cover_is_only_sampled_and_the_rest_is_proved(self):
        self.record("run", "ceil", 10)
        self.assertEqual(self.coverages(self.gate(0, 10)), ["sampled"])
        self.assertIn("the values of class nan were only sampled", self.terminal)
        self.assertEqual(list(findings(self.gate(1, 10, 0))), [("rounded", "value")])


if __name__ == "__main__":
    unittest.main()
