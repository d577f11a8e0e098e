"""The block suite in stored reports: what diff says of them."""

import copy
import unittest

from program_case import SOURCE, Case

MXFP4 = "--block mx:e2m1 --from f32"
CHECK = "quantize f32 -> mx:e2m1"


def edited(report, **fields):
    """With these fields in its first check."""
    report = copy.deepcopy(report)
    report["checks"][0] |= fields
    return report


class Blocks(Case):
    def diff(self, status, old, new):
        self.store("old", old)
        self.store("new", new)
        return self.castcheck(status, "diff old new")

    def test_findings_that_come_go_and_change(self):
        right = self.campaign(0, MXFP4, "loses_the_sign_of_zero")
        wrong = self.campaign(1, MXFP4, "first_lane_skipped")
        self.assertIn("nothing changed", self.diff(0, wrong, wrong))
        self.assertRegex(self.diff(1, right, wrong), f"new +{CHECK}  scale: [0-9,]+ wrong scales")
        mended = self.diff(0, wrong, right)
        self.assertRegex(mended, f"fixed +{CHECK}  scale")
        self.assertRegex(mended, f"changed +{CHECK}: [0-9,]+ zeros of the wrong sign, was 0")
        fewer = copy.deepcopy(wrong)
        fewer["findings"][0]["count"] -= 1
        self.assertRegex(self.diff(1, fewer, wrong), f"worse +{CHECK}  scale: [0-9,]+ wrong, was")
        other = edited(right, open_hash="0000002A")
        self.assertIn("other open answers", self.diff(0, right, other))
        swept = edited(right, sweep_parts=1, swept_parts=1) | {"level": "exhaustive"}
        self.assertIn("not rerun", self.diff(0, wrong, swept))
        strict = wrong | {"policy": wrong["policy"] | {"strict": True}}
        self.assertIn("not rerun", self.diff(1, strict, edited(right, counts={"passed": 10**9})))

    def test_lost_coverage(self):
        whole = self.campaign(0, "--block mx:e2m1 --to f32", "loses_the_sign_of_zero")
        [check] = whole["checks"]
        self.assertEqual(check["coverage"], "exhaustive")
        fewer = edited(whole, counts={"passed": check["counts"]["passed"] // 2})
        for new, loss in ((edited(whole, swept_parts=0), "no longer exhaustive"),
                          (edited(whole, name="dequantize nvfp4 -> f32"), "no longer run"),
                          (fewer, "fewer inputs"), (fewer | {"seed": "2"}, "fewer inputs")):
            self.assertRegex(self.diff(1, whole, new), f"lost +dequantize mx:e2m1 -> f32: .*{loss}")
        first_release = SOURCE / "reports/tests/version-1/device"
        self.assertIn("only the new run has answers in 1 check, such as dequantize",
                      self.castcheck(1, f"diff {first_release} out"))


if __name__ == "__main__":
    unittest.main()
