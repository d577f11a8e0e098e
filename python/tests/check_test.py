"""Functions and arrays checked inside the interpreter."""

import concurrent.futures
import inspect
import json
import os
import shlex
import signal
import subprocess
import sys
import textwrap
import threading
import time
import unittest
from pathlib import Path

import castcheck
import numpy as np
from package_case import Case, documented


def half(x):
    return x.astype(np.float16)


def twice(x):
    return x.astype(np.float32).astype(np.float16)


def flushing(x):
    y = x.astype(np.float16)
    return np.where(abs(y) < 2**-14, y * np.float16(0), y)


def chopped_tail(x):
    y = x.astype(np.float16)
    y[len(x) // 8 * 8:] = 0
    return y


def fragile(x):
    if np.isinf(x).any():
        raise KeyError("no infinity")
    return x.astype(np.float16)


def quick(function, source="f64", to="f16", **options):
    return castcheck.check(function, source, to, level="quick", **options)


def causes(report):
    return {finding.cause for finding in report.findings}


def descendants():
    """Each process that has our folder for its own, but us."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if os.path.samefile(folder / "cwd", ".") and int(folder.name) != os.getpid():
                found.append(folder.name)
        except OSError:
            pass
    return found


class Checks(Case):
    def serve(self, *declarations):
        functions = map(inspect.getsource, [half, twice, flushing, chopped_tail, fragile])
        Path("mine.py").write_text("\n".join(
            ["import castcheck, numpy as np", *functions, *declarations, "castcheck.serve()"]))
        return f"--exec {shlex.quote(shlex.join([sys.executable, 'mine.py']))}"

    def test_a_closure_runs_in_this_process_and_thread(self):
        callers = set()
        os.register_at_fork(before=lambda: callers.add("fork"))
        files = len(os.listdir("/proc/self/fd"))

        def closure(x):
            callers.add((os.getpid(), threading.get_ident()))
            return half(x)

        report = castcheck.assert_conforms(closure, np.float32, np.float16, level="quick")
        self.assertTrue(report and report.passed and not report.findings)
        self.assertEqual(callers, {(os.getpid(), threading.get_ident())})
        self.assertEqual((os.listdir(), descendants()), ([], []))
        self.assertEqual(len(os.listdir("/proc/self/fd")), files)

    def test_the_findings_are_those_of_run(self):
        def essence(findings):
            return [{**each, "replay": None, "witness": {**each["witness"], "detail": None},
                     "parts": essence(each.get("parts", []))} for each in findings]

        for function, source in (twice, "f64"), (chopped_tail, "i8"):
            target = self.serve(f"castcheck.target('{source}', 'f16')({function.__name__})")
            self.castcheck(1, f"run {target} --level quick --seed 5 --out theirs")
            theirs = json.loads(Path("theirs/report.json").read_text())
            report = quick(function, source, seed=5, out="ours")
            self.assertFalse(report)
            self.assertEqual(essence(report.data["findings"]), essence(theirs["findings"]))
            self.assertEqual(json.loads(Path("ours/report.json").read_text()), report.data)
            self.assertEqual(self.castcheck(1, "report ours").rstrip(), str(report))

    def test_a_failing_assertion_is_the_terminals_text(self):
        with self.assertRaises(AssertionError) as caught:
            castcheck.assert_conforms(twice, "f64", "f16", level="quick")
        self.assertRegex(str(caught.exception),
                         r"(?s)^FAIL  f64 -> f16 .*cause     rounds twice, through f32.*\nFAIL: ")

    def test_what_compares_nothing_does_not_pass(self):
        with self.raises(AssertionError, "INCOMPLETE"):
            castcheck.assert_conforms(np.rint, "f32", "i8", inputs=[np.nan])

    def test_each_replay_fails_again(self):
        def with_flags(codes):
            return codes >> 16, np.zeros(codes.size, int)

        names = {**globals(), "with_flags": with_flags}
        for report in [quick(twice, strict=True), quick(fragile), quick({"a": half, "b": twice}),
                       quick(chopped_tail, "i8"), quick(chopped_tail, "i8", out="it's here"),
                       quick(with_flags, "f32", "bf16", takes="codes", flags=True, round="trunc")]:
            finding = report.findings[0]
            again = eval(finding.replay, names)
            self.assertIn(finding.fault, [each.fault for each in again.findings], finding.replay)

    def test_known_deviations(self):
        self.assertEqual(causes(quick(twice, write_known="known.toml")), {"through:f32"})
        self.assertTrue(quick(twice, known=Path("known.toml")))
        self.assertFalse(quick(flushing, known="known.toml"))
        self.assertIn("no longer matches", str(quick(half, known="known.toml")))

    def test_exceptions_and_exits_are_findings(self):
        for function, text in [(fragile, "raised KeyError: 'no infinity'"),
                               (lambda x: sys.exit(3), "SystemExit: 3"),
                               (lambda x: x[1:], "0 results for 1 inputs")]:
            finding = quick(function, inputs=[1, np.inf]).findings[0]
            self.assertEqual((finding.fault, finding.got), ("crash", None))
            self.assertIn(text, finding.detail)

    def test_a_hang_is_a_finding(self):
        def normalising(x):
            while (x == np.inf).any():
                pass
            return half(x)

        handler = signal.getsignal(signal.SIGURG)
        finding, = quick(normalising, "f32", inputs=[1, np.inf], timeout=0.3).findings
        self.assertEqual((finding.fault, finding.input), ("hang", 0x7F800000))
        self.assertEqual(signal.getsignal(signal.SIGURG), handler)

    def test_state_is_not_taken_for_a_fault_of_position(self):
        calls = []

        def tiring(x):
            calls.append(x.size)
            return half(x) if len(calls) < 40 else flushing(x)

        self.assertEqual(causes(quick(tiring)) - {"results-flushed"}, {"unrepeatable"})

    def test_bad_arguments_are_named(self):
        for kind, text, call in [
            (ValueError, "ambiguous", lambda: quick(half, to="e4m3")),
            (ValueError, "cannot read 'none.toml'", lambda: quick(half, known="none.toml")),
            (ValueError, "level", lambda: castcheck.check(half, "f32", "f16", level="fast")),
            (ValueError, "no inputs", lambda: quick(half, inputs=[])),
            (ValueError, "no function", lambda: quick({})),
            (ValueError, "one word", lambda: quick({"a b": half})),
            (TypeError, "expected a function", lambda: quick(half(np.ones(1)))),
            (TypeError, "both formats", lambda: castcheck.check(half, "f32")),
            (TypeError, "no declaration", lambda: castcheck.check(half)),
        ]:
            with self.subTest(text), self.raises(kind, text):
                call()

    def test_given_inputs(self):
        widened = castcheck.inputs("bf16", "f64")
        self.assertEqual(len(widened), 65536)
        self.assertTrue(quick(lambda x: x, "bf16", "f64", inputs=widened))
        self.assertTrue(quick(lambda x: x.tolist(), "u64", "u64", inputs=[1, 2**64 - 1]))
        with self.raises(ValueError, "up to 65,536"):
            quick(half, inputs=np.arange(70_000.0))

    def test_the_programs_warnings_are_pythons(self):
        with self.assertWarnsRegex(UserWarning, "^'0x1.9+ap-4' is not a value of f32") as caught:
            quick(half, "f32", inputs=[0.1])
        self.assertEqual(caught.filename, __file__)

    def test_threads(self):
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            self.assertEqual([*map(bool, pool.map(quick, [half, twice]))], [True, False])

    def test_declarations_are_checked_as_they_stand(self):
        @castcheck.target("f32", "f32", round=["floor", "ceil"])
        def floor(x):
            return np.floor(x)

        @castcheck.target("bf16", "f32", takes="codes")
        def widen(codes):
            return codes.astype(np.uint32) << 16

        @castcheck.helper("ceil_div", "u8")
        def ceil_div(x, y):
            return x // y if y else x

        report = castcheck.check([floor, widen], level="quick")
        self.assertEqual({finding.cell.round for finding in report.findings}, {"ceil"})
        self.assertFalse(eval(report.findings[0].replay, {**globals(), **locals()}))
        self.assertTrue(castcheck.check(floor, round="floor", level="quick"))
        self.assertTrue(quick(widen, "bf16", "f32"))
        self.assertIn("ceil_div", castcheck.check(ceil_div, level="quick").findings[0].check)

    def test_a_report_in_a_notebook_is_only_text(self):
        page = quick(twice, name="<script>")._repr_html_()
        self.assertIn("rounds twice", page)
        self.assertIn("&lt;script&gt;", page)

    def test_identify(self):
        identity = castcheck.identify(lambda x: np.floor(x), "f32", "i16")
        self.assertEqual((identity.fits, identity.cells[0].round), (True, "floor"))
        x = castcheck.inputs("f64", "f16", level="quick")
        y = castcheck.convert(x, "f64", "f16", round="odd", saturate=True)
        self.assertEqual(castcheck.identify(x, y, "f64", "f16").cells[0][2:4], ("odd", True))
        self.assertFalse(castcheck.identify(twice, "f64", "f16"))
        self.assertFalse(castcheck.identify(fragile, "f64", "f16"))

    def test_the_manuals_examples(self):
        tests = [text for text in documented("docs/python.md")
                 if "def test_" in text and "torch" not in text]
        for text, passes in zip(tests, [False, True], strict=True):
            names = {"castcheck": castcheck, "np": np}
            exec(text.replace('16")', '16", level="quick")'), names)
            test, = [names[name] for name in names if name.startswith("test_")]
            test() if passes else self.assertRaises(AssertionError, test)


class Functions(Case):
    """Several for one cell."""

    serve = Checks.serve

    def test_each_is_checked_and_named(self):
        for named in {"a": half, "b": twice}, {"b": twice, "a": half}:
            report = quick(named)
            self.assertEqual({(each.function, each.cause) for each in report.findings},
                             {("b", "through:f32")})
        report = quick({"a": half, "b": chopped_tail}, "i8")
        self.assertEqual({each.function for each in report.findings}, {"b"})
        self.assertEqual(quick({"a": half, "b": fragile}).findings[0].function, "b")

    def test_two_faults_in_one_class_keep_their_own_causes(self):
        for named in {"a": twice, "b": flushing}, {"b": flushing, "a": twice}:
            self.assertEqual({(each.function, each.cause) for each in quick(named).findings},
                             {("a", "through:f32"), ("b", "results-flushed")})

    def test_under_exec_a_cell_has_its_own_names(self):
        target = self.serve("castcheck.target('f64', 'f16', name='eager')(half)",
                            "castcheck.target('f64', 'f16', name='compiled')(twice)",
                            "castcheck.target('f32', 'f16')(flushing)")
        self.castcheck(1, f"run {target} --level quick --out out", "on eager, compiled")
        findings = json.loads(Path("out/report.json").read_text())["findings"]
        self.assertEqual({(each["cell"]["from"], each["witness"].get("variant"))
                          for each in findings}, {("f64", "compiled"), ("f32", None)})
        self.castcheck(1, f"replay out/cases {target}", "on compiled")
        self.castcheck(1, f"identify --from f64 --to f16 {target}",
                       "--profile ieee\n\nfunction compiled\nFAIL")

    def test_names_must_differ(self):
        for second in "'eager'", "None":
            target = self.serve("castcheck.target('f64', 'f16', name='eager')(half)",
                                f"castcheck.target('f64', 'f16', name={second})(half)")
            self.castcheck(2, f"run {target}", "declared twice")

    def test_ones_known_fault_does_not_excuse_anothers(self):
        def worse(x):
            y = twice(x)
            return np.where((y != half(x)) & ~np.isnan(y), np.float16(7), y)

        def zero_for_infinity(x):
            return half(np.where(np.isinf(x), 0, x))

        inputs = [1 + 2**-11 + 2**-40, 3, np.inf]
        for faulty, changes in [
            (twice, [(twice, twice), (half, twice), (twice, worse), (worse, twice)]),
            (fragile, [(fragile, fragile), (half, fragile), (fragile, zero_for_infinity)]),
        ]:
            known = f"{faulty.__name__}.toml"
            quick({"a": faulty, "b": half}, inputs=inputs, write_known=known)
            self.assertTrue(quick({"a": faulty, "b": half}, inputs=inputs, known=known))
            for a, b in changes:
                self.assertFalse(quick({"a": a, "b": b}, inputs=inputs, known=known), (a, b))

    def test_a_sweep_tries_each(self):
        def needle(x):
            return x ^ (x == 0x23_4567)

        report = castcheck.check({"a": np.copy, "b": needle}, "u24", "u32", level="exhaustive",
                                 shard="8/64")
        finding, = report.findings
        self.assertEqual((finding.input, finding.function, finding.count), (0x23_4567, "b", 1))
        self.assertEqual(report.data["inputs"]["passed"], 2**18 - 1)


class Arrays(Case):
    def test_verify_any_strides(self):
        x = np.random.default_rng(1).normal(size=(90, 100))
        y = half(x)
        for pair in (x, y), (x.T, y.T), (x[::-2], y[::-2].copy()), (x.ravel(), y.view("u2")):
            report = castcheck.verify(*pair, "f64", "f16")
            self.assertTrue(report)
            self.assertEqual(report.data["inputs"], {"passed": pair[0].size})
        y[89, 99] = 0
        finding, = castcheck.verify(x, y, "f64", "f16").findings
        self.assertEqual(finding.detail, "element 8999 (offset 17998) of <y>")

    def test_verify_names_the_cause(self):
        x = castcheck.inputs("f64", "f16", level="quick")
        with np.errstate(all="ignore"):
            self.assertEqual(causes(castcheck.verify(x, twice(x), "f64", "f16")), {"through:f32"})

    def test_flags_random_bits_and_values(self):
        x = np.random.default_rng(1).normal(size=100).astype(np.float32)
        cell = {"source": "f32", "to": "e2m1", "round": "sr-b:8", "random": np.arange(100)}
        y, flags = castcheck.convert(x, **cell, flags=True)
        self.assertTrue(castcheck.verify(x, y, **cell, flags=flags))
        self.assertEqual(castcheck.verify(x, y, **cell, flags=flags * 0).findings[0].fault, "flags")
        self.assertTrue(castcheck.verify(x, castcheck.decode(y, "e2m1"), **cell, values=True))
        self.assertTrue(castcheck.verify(x, y[::2] | y[1::2] << 4, **cell, packed=True))

    def test_notexact(self):
        x = np.float32([1, 1.5, -2.5])
        y, flags = castcheck.convert(x, "f32", "i32", flags=True)
        self.assertTrue(castcheck.verify(x, y, "f32", "i32", flags=flags * 0, notexact=True))
        report = castcheck.verify(x, y, "f32", "i32", flags=flags, notexact=True)
        self.assertEqual(causes(report), {"exact"})
        self.assertIn("00   none", castcheck.explain(1.5, "f32", "i32", notexact=True))

        def silent(values):
            return np.rint(values).astype(np.int32), np.zeros(values.size, int)

        self.assertTrue(castcheck.check(silent, "f32", "i32", flags=True, inputs=x, notexact=True))
        self.assertFalse(castcheck.check(silent, "f32", "i32", flags=True, inputs=x))

    def test_signed_integers_are_values(self):
        x, y = np.float32([-1, -7]), np.int8([-1, -7])
        self.assertTrue(castcheck.verify(x, y, "f32", "i4"))
        self.assertTrue(castcheck.verify(x, y, "f32", "i16", values=True))
        self.assertFalse(castcheck.verify(x, y & 15, "f32", "i4", values=True))
        with self.raises(ValueError, "15, which i4 cannot hold"):
            castcheck.verify(x, y & 15, "f32", "i4")

    def test_bad_arrays(self):
        x = np.zeros((2, 3), np.float32)
        for kind, text, y in [(TypeError, "pass values=True", x), (ValueError, "shape", half(x).T),
                              (ValueError, "lengths differ", half(x)[0]),
                              (ValueError, "cannot read", "none.npy")]:
            with self.subTest(text), self.raises(kind, text):
                castcheck.verify(x, y, "f32", "f16")
        with self.raises(ValueError, "empty"):
            castcheck.verify(x[:0], half(x[:0]), "f32", "f16")


class Interruptions(Case):
    def test_no_process_is_left(self):
        script = textwrap.dedent("""
            import castcheck, sys, time
            def half(x):
                print("called", flush=True)
                time.sleep(float(sys.argv[1]))
                return x.astype("f2")
            castcheck.check(half, "f32", "f16", level="exhaustive", out="out", timeout=None)
            """)
        for seconds in "0", "600":
            for send, number in [(os.kill, signal.SIGINT), (os.killpg, signal.SIGINT),
                                 (os.kill, signal.SIGKILL)]:
                with subprocess.Popen([sys.executable, "-c", script, seconds], text=True,
                                      stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                      start_new_session=True) as python:
                    self.assertEqual(python.stdout.readline(), "called\n")
                    self.assertGreater(len(descendants()), 2)
                    send(python.pid, number)
                    errors = python.communicate()[1]
                self.assertEqual(errors.endswith("KeyboardInterrupt\n"), number == signal.SIGINT)
                deadline = time.monotonic() + 60
                while descendants():
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.02)
                self.castcheck(2, "report out", "INCOMPLETE")


if __name__ == "__main__":
    unittest.main()
