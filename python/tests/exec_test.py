"""Scripts checked by the built program, as a user checks them."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

PROGRAM = os.environ["CASTCHECK_PROGRAM"]
SOURCE = Path(__file__).resolve().parents[2]
PYTHON = shlex.quote(sys.executable)
HALF = """
@castcheck.target("f32", "f16")
def half(x):
    {}
    return x.astype(np.float16)
"""


def documented(page, language):
    return re.findall(f"```{language}\n(.*?)```", (SOURCE / "docs" / page).read_text(), re.S)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.script = self.folder / "mine.py"

    def write(self, body, before=""):
        self.script.write_text(f"{before}\nimport castcheck, ctypes, os, sys, time\n"
                               f"import numpy as np\n{textwrap.dedent(body)}\ncastcheck.serve()\n")

    def arguments(self, flags, command):
        return [PROGRAM, "run", "--exec", command, "--level", "quick", "--jobs", "1",
                "--suite", "conversion", *flags.split()]

    def expect(self, status, *texts, flags="", command=f"{PYTHON} mine.py", env=None):
        done = subprocess.run(self.arguments(flags, command), cwd=self.folder, text=True,
                              capture_output=True, env={**os.environ, **(env or {})})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        for text in texts:
            self.assertIn(text, done.stderr if status == 2 else done.stdout)
        return done


class Results(Case):
    def test_the_first_script_of_the_manual(self):
        self.script.write_text(
            next(text for text in documented("python.md", "python") if "serve()" in text))
        self.expect(1, "f32 -> bf16", "cause     rounds a NaN's bits like a number's")

    def test_the_program_of_the_protocols_page(self):
        self.script.write_text(documented("protocol.md", "python")[0])
        self.expect(0, "1 checked (1 exhaustive")

    def test_numpy_adapter(self):
        self.script.write_text((SOURCE / "examples/python/numpy_casts.py").read_text())
        self.expect(0, "NumPy", "27 checked", flags="--from f32,i64")

    def test_rare_formats_arrive_as_values(self):
        self.write("""
            @castcheck.target(["bfloat16", "e5m2", "e4m3fnuz", "e2m1", "e8m0", "hif8", "i4", "u4"],
                              "f64")
            def widen(x):
                return x.astype(np.float64)
            """)
        self.expect(0, "8 checked (7 exhaustive")

    def test_codes_of_any_integer_type(self):
        self.write("""
            @castcheck.target("bf16", "f32", takes="codes")
            def widen(codes):
                return codes.astype(np.int64) << 16
            @castcheck.target("i16", "i8", takes="codes")
            def low_byte(codes):
                return (codes & 255).astype(">u2")
            @castcheck.target("i8", "i4", saturate=True)
            def sign_extended(x):
                return np.clip(x, -8, 7).view(np.uint8)
            @castcheck.target("u8", "i4", saturate=True)
            def a_list(x):
                return [min(int(value), 7) for value in x]
            """)
        self.expect(0, "4 checked")

    def test_rounded_values_and_the_cell(self):
        self.write("""
            @castcheck.target("f32", ["int8", "u8"], round=["rne", "floor"], saturate=True)
            def to_byte(x, cell):
                limits = (-128, 127) if cell.to == "i8" else (0, 255)
                return np.clip(getattr(np, cell.round)(x), *limits)
            @castcheck.target("f16", "e5m2", round="trunc", saturate=True)
            def top_byte(x):
                cut = (np.clip(x, -57344.0, 57344.0).view(np.uint16) & 0xFF00).view(np.float16)
                return np.where(np.isnan(x), x, cut)
            """)
        self.expect(0, "5 checked")
        self.expect(1, flags="--strict --from f32 --to i8 --input nan")

    def test_a_value_outside_the_format_is_never_rounded_into_a_pass(self):
        for to, result, value in [
            ("bf16", "x", "1.001"), ("f16", "x.astype(float)", "1e-20"), ("e4m3fn", "x", "inf"),
            ("i8", "x", "1.25"), ("i8", "x.astype(int)", "257"), ("bool", "x", "2"),
            ("i4", "x.astype(np.int8)", "9"), ("e2m1", "x * np.nan", "0"), ("e8m0", "-x", "2"),
        ]:
            with self.subTest(to=to, value=value):
                self.write(f"castcheck.target('f32', '{to}', profile='ascend')(lambda x: {result})")
                self.expect(1, f"which {to} cannot hold", flags=f"--from f32 --input {value}")

    def test_a_value_outside_the_format_is_never_shown_as_a_code(self):
        self.write("castcheck.target('f32', 'u8')(lambda x: np.floor(x))")
        self.assertNotIn("giving", self.expect(0, flags="--input 1,nan,1e10").stdout)
        self.expect(1, "value 10000000000.0, which u8 cannot hold", flags="--strict --input 1e10")

    def identify(self):
        return subprocess.run(
            [PROGRAM, "identify", "--from", "f32", "--to", "u8", "--exec", f"{PYTHON} mine.py"],
            cwd=self.folder, text=True, capture_output=True)

    def test_identify_describes_values_outside_the_format(self):
        self.write("castcheck.target('f32', 'u8')(lambda x: np.floor(x))")
        done = self.identify()
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"\+overflow +gives a value that u8 cannot hold")
        self.assertRegex(done.stdout, r"\+infinity +gives the value inf, which u8 cannot hold")
        self.assertIn("FITS --from f32 --to u8 --round floor --sat off", done.stdout)
        self.write("castcheck.target('f32', 'u8')(lambda x: np.where(x == 2.5, x, np.floor(x)))")
        done = self.identify()
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertIn("1 answer that u8 cannot hold, such as 2.5 for 40200000", done.stdout)

    def test_input_takes_the_one_source_that_is_declared(self):
        self.write(HALF.format(""))
        self.assertIn("'0.1' is not a value of f32", self.expect(0, flags="--input 0.1").stderr)
        self.write("castcheck.target(['f32', 'f64'], 'f16')(lambda x: x.astype(np.float16))")
        self.expect(2, "needs --from with one format; choose from f64 f32", flags="--input 1")

    def test_a_code_is_never_cut_to_size(self):
        self.write("castcheck.target('f32', 'f16')(lambda x: np.full(x.size, 0x13C00))")
        self.expect(1, "80896 as a 2-byte code", flags="--from f32 --input 1")

    def test_flags(self):
        body = """
            @castcheck.target("i16", "i8", flags=True)
            def narrow(x):
                return x.astype(np.int8), np.where(x.astype(np.int8) != x, {}, 0)
            """
        self.write(body.format(0x10))
        self.assertNotIn("not checked in", self.expect(0).stdout)
        self.write(body.format(0x04))
        self.expect(1, "invalid")


class Declarations(Case):
    def test_bad_ones_are_named(self):
        for body, message in [
            ("castcheck.target('f32', 'e4m3')(abs)", "ambiguous"),
            ("castcheck.target('f32', 'f16', round='hybrid')(abs)", "hybrid"),
            ("castcheck.target('f32', 'f16', saturate='off')(abs)", "saturate must be"),
            (HALF.format("pass") * 2, "declared twice"),
            ("", "declares no cell"),
            ("sys.exit()", "castcheck.serve()"),
            ("import nowhere", "No module named 'nowhere'"),
        ]:
            with self.subTest(message):
                self.write(body)
                self.expect(2, message)

    def test_a_command_that_cannot_start(self):
        self.expect(2, "did not start", "127", command="./missing")
        self.expect(2, "needs a command", command=" ")
        self.expect(2, "not both", flags="--plugin mine.so")

    def test_the_users_path_comes_first(self):
        (self.folder / "lib").mkdir()
        (self.folder / "lib/castcheck.py").write_text("raise SystemExit('my own copy')")
        self.write("")
        self.expect(2, "my own copy", env={"PYTHONPATH": "lib"})

    def test_an_installed_package_comes_first(self):
        self.write(HALF.format("pass"))
        environment = {"PYTHONUSERBASE": "site"}
        site = Path(f"site/lib/python3.{sys.version_info.minor}/site-packages/castcheck")
        (self.folder / site).mkdir(parents=True)
        self.expect(0, env=environment)
        (self.folder / site / "__init__.py").write_text("from . import own")
        (self.folder / site / "own.py").write_text("raise SystemExit('my installed one')")
        self.expect(2, "my installed one", env=environment)

    def test_by_hand_it_says_how_to_run(self):
        self.write(HALF.format("pass"))
        done = subprocess.run([sys.executable, "-B", self.script], text=True, capture_output=True,
                              env={"PYTHONPATH": str(SOURCE / "python")})
        self.assertEqual(done.returncode, 2)
        self.assertIn("castcheck run --exec", done.stderr)


class Failures(Case):
    def test_each_is_a_finding_with_its_input_and_the_next_cell_is_checked(self):
        for action, message in [
            ("ctypes.string_at(0)", "signal 11"),
            ("sys.exit(3)", "exited with status 3"),
            ("time.sleep(600)", "no answer in 1 s"),
            ("os.system('sleep 600 &'); os._exit(0)", "exited with status 0"),
            ("raise KeyError('溢出')", "mine.py:7 raised KeyError: '溢出'"),
            ("return x[1:]", "returned 0 results for 1 inputs"),
            ("return None", "not None"),
        ]:
            with self.subTest(action):
                self.write(HALF.format(f"if (x == 5).any(): {action}")
                           + "castcheck.target('f32', 'f64')(lambda x: x)\n"
                           + "castcheck.target('f32', 'bf16')(lambda x: x)\n")
                self.expect(1, message, "40A00000", "3 checked", "1 failing",
                            flags="--from f32 --input 2,3,5 --timeout 1")

    def test_a_broken_reply(self):
        for reply, message in [
            ("\\211RE\\002\\377\\0\\0\\0", "answered long"),
            ("hello", "printed 'hello' on standard output"),
            ("\\211RE", "answered short: 3 bytes of a reply, then exited with status 0"),
        ]:
            with self.subTest(message):
                greeting = "\\211CASTCHK\\1\\0\\0\\0\\026\\0\\0\\0\\nf32 f16 rint off ieee"
                self.expect(1, message, flags="--from f32 --input 2", command=(
                    f"printf '{greeting}'; head -c 16 >/dev/null; printf '{reply}'"))


class Prints(Case):
    def test_none_reaches_the_exchange(self):
        self.write("print('after', end='')\n" + HALF.format(
            "print('inside'); ctypes.CDLL(None).write(1, b'from C', 6); sys.stdin.read()"),
            before="import os; print('before' * 20000); os.system('echo a child')")
        for options in ("", "-u"):
            done = self.expect(0, command=f"{PYTHON} {options} mine.py")
            for text in ("before", "a child", "after", "inside", "from C"):
                self.assertIn(text, done.stderr)
                self.assertNotIn(text, done.stdout)


class Lifetime(Case):
    def is_running(self, pid):
        with contextlib.suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        return False

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_no_process_outlives_the_program(self):
        pids = self.folder / "pids"
        self.write(HALF.format(
            "os.system(f'sleep 100 & echo {os.getpid()} $! >new; mv new pids'); time.sleep(100)"))
        for number in (signal.SIGINT, signal.SIGKILL):
            with subprocess.Popen(self.arguments("--timeout 100", f"{PYTHON} mine.py; true"),
                                  cwd=self.folder, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL) as program:
                self.wait_until(pids.exists)
                started = pids.read_text().split()
                self.assertTrue(all(map(self.is_running, started)))
                program.send_signal(number)
            self.wait_until(lambda: not any(map(self.is_running, started)))
            pids.unlink()


if __name__ == "__main__":
    unittest.main()
