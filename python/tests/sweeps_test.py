"""Sweeps of scripts, which go through shared memory in long calls."""

import json
import unittest

from exec_test import Case

BF16 = """
@castcheck.target("f32", "bf16")
def to_bf16(x):
    bits = x.view(np.uint32)
    y = np.where(np.isnan(x), 0x7FC00000, (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000)
    y = y.astype(np.uint32)
    {}
    return y.view(np.float32)
"""
# 2^21 inputs from 3F800000. Three long calls start at 3F880000.
SHARD = "--shard 508/2048"


class Sweeps(Case):
    def arguments(self, flags, command):
        words = super().arguments(f"{flags} {SHARD} --out out", command)
        return ["exhaustive" if word == "quick" else word for word in words]

    def findings(self):
        return json.loads((self.folder / "out/report.json").read_text())["findings"]

    def lengths(self):
        return set(map(int, (self.folder / "lengths").read_text().split()))

    def test_pipes_serve_where_the_memory_is_out_of_reach_or_is_another(self):
        self.write(BF16.format("print(x.size, file=open('lengths', 'a'))"))
        self.expect(0, "2,097,152 passed")
        self.assertIn(1 << 19, self.lengths())
        another = ("import os; memory = os.memfd_create('castcheck'); os.ftruncate(memory, 1 << 24)"
                   "; os.environ['CASTCHECK_MEMORY'] = f'/proc/self/fd/{memory}'")
        for before in ["import os; os.environ['CASTCHECK_MEMORY'] = '/proc/0/fd/3'", another]:
            (self.folder / "lengths").unlink()
            self.write(BF16.format("print(x.size, file=open('lengths', 'a'))"), before)
            self.expect(0, "2,097,152 passed")
            self.assertNotIn(1 << 19, self.lengths())

    def test_a_limit_on_files_leaves_the_pipes(self):
        self.write(BF16.format(""))
        arguments = self.arguments
        self.arguments = lambda *given: ["sh", "-c", 'ulimit -f 24000; exec "$@"', "sh",
                                         *arguments(*given)]
        self.expect(0, "2,097,152 passed")

    def test_a_function_may_keep_and_change_its_inputs(self):
        self.write(BF16.format("assert all((a == b).all() for a, b in kept[-2:]); x[:] = 7; "
                               "kept.append((x, x.copy()))"), "kept = []")
        self.expect(0, "2,097,152 passed")

    def test_one_wrong_value_is_found(self):
        self.write(BF16.format("y[bits == 0x3F9ABCDE] += 0x10000"))
        self.expect(1, "3F9ABCDE", "2,097,151 passed, 1 mismatched")

    def test_one_value_beside_the_format_is_not_rounded_into_it(self):
        self.write(BF16.format("y[bits == 0x3F900123] += 1"))
        self.expect(1, "3F900123", "which bf16 cannot hold", "2,097,151 passed, 1 mismatched")

    def test_a_fault_of_the_long_calls_alone_is_found(self):
        for fault, statement in [("position", "y[-1] *= x.size != 1 << 19"),
                                 ("crash", "assert x.size != 1 << 19")]:
            self.write(BF16.format(statement))
            self.expect(1)
            self.assertEqual({finding["fault"] for finding in self.findings()}, {fault})
            self.assertLess(max(case.stat().st_size for case in self.folder.glob("out/cases/*")),
                            100_000)

    def test_a_known_fault_of_the_calls_hides_no_wrong_answer_of_a_long_one(self):
        known = "y[-1] *= x.size not in (1 << 16, 1 << 19)"
        self.write(BF16.format(known))
        self.expect(1, flags="--write-known known.toml")
        self.expect(0, flags="--known known.toml")
        self.write(BF16.format(known + "; y[300000:] = 0"))
        self.expect(1, flags="--known known.toml")


if __name__ == "__main__":
    unittest.main()
