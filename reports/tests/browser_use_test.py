"""report.html in use: its address, the keyboard, the clipboard, a narrow screen, and paper."""

import base64
import json
import re
import subprocess
import unittest
from urllib.parse import quote

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from browser_case import CATALOGUE, BrowserCase

CAUSES = 23
PAPERS = {"A4": (8.27, 11.69), "Letter": (8.5, 11)}
REPLAY = "castcheck run --exec 'echo `id`  \"é\"' --input 0x"

# Whether the middle and the corners of the focused element are what a reader sees there.
FOCUS_IS_VISIBLE = """
const node = document.activeElement, box = node.getClientRects()[0];
const [x, y] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
const points = [[(box.left + x) / 2, (Math.max(box.top, 0) + y) / 2]];
if (node.matches("button")) {
  points.push([box.left + 2, box.top + 2], [box.right - 2, box.bottom - 2]);
}
return points.every((point) => node.contains(document.elementFromPoint(...point)));"""


class PageInUse(BrowserCase):
    """All tests share one report, with every format, the device matrix and many causes."""

    page = None

    def setUp(self):
        super().setUp()
        if not self.page:
            self.make_report()

    def make_report(self):
        reports = []
        for flags, fault in (("--suite conversion", "double_through_float"),
                             ("--suite device", "always_global_mode")):
            self.castcheck(1, "run", "--level", "quick", "--plugin", CATALOGUE, *flags.split(),
                           "--out", self.out, fault=fault)
            reports.append(json.loads((self.out / "report.json").read_text()))
        report, device = reports
        model = report["findings"][0]
        report["findings"] = device["findings"] + [
            model | {"class": name, "cell": model["cell"] | {"round": mode},
                     "replay": f"{REPLAY}{mode}{name}",
                     "cause": model["cause"] | {"id": mode + name, "text": f"{mode} in `{name}`",
                                                "story": mode + name, "alike": []}}
            for mode in ("rint", "floor", "ceil") for name in
            ("nan", "infinity", "zero", "overflow", "tiny", "tie", "rounded", "exact")][:CAUSES - 1]
        report["checks"] = device["checks"]
        # As wide as the counts of an exhaustive campaign.
        cell = next(cell for cell in report["cells"] if "classes" in cell)
        cell["classes"]["exact"] = dict.fromkeys(["passed", "mismatched", "open"], 10**12)
        cell["classes"]["exact"]["known"] = 987_654_321
        self.open_edited(1, report)
        type(self).page = (self.out / "report.html").as_uri()
        type(self).report = report

    def visit(self, address=""):
        self.browser.get("about:blank")
        self.browser.get(self.page + address)

    def script(self, text, *arguments):
        return self.browser.execute_script(text, *arguments)

    def devtools(self, command, undo=None, **parameters):
        if undo is not None:
            self.addCleanup(self.browser.execute_cdp_cmd, command, undo)
        return self.browser.execute_cdp_cmd(command, parameters)

    def resize(self, width):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=700,
                      deviceScaleFactor=1, mobile=False)
        self.addCleanup(self.devtools, "Emulation.clearDeviceMetricsOverride")

    def wait_for(self, condition):
        WebDriverWait(self.browser, 10, poll_frequency=0.02).until(lambda _: condition())

    def view(self):
        return self.script("""
            const all = (query, key) => [...document.querySelectorAll(query)].map((n) => n[key]);
            return [all("select", "value").filter(Boolean), all(".panel h3", "textContent"),
                    all(".cause[open]", "id"), all("#map-total, #device-total", "textContent")]""")

    def is_in_view(self, selector):
        return self.script("""
            const {top} = document.querySelector(arguments[0]).getBoundingClientRect();
            return top > -1 && top < innerHeight""", selector)

    def test_a_link_reload_and_back_restore_the_view(self):
        self.visit()
        views = [self.view()]
        for step in (lambda: self.choose("#map-round", "rint"),
                     lambda: self.find("#pair-f64-bf16").click(),
                     lambda: self.choose("#device-mode", "floor"),
                     lambda: self.find("#device-matrix button").click(),
                     lambda: self.find(".cause summary").click(),
                     lambda: self.find(".cause:last-of-type summary").click()):
            step()
            self.assertNotIn(self.view(), views)
            views.append(self.view())
        link = self.browser.current_url
        self.find("nav a[href='#run']").click()
        self.assertTrue(self.is_in_view("#run"))
        self.browser.refresh()
        self.wait_for(lambda: self.is_in_view("#run"))
        self.assertEqual(self.view(), views[-1])
        for view in reversed(views):
            self.browser.back()
            self.assertEqual(self.view(), view)

        self.visit(link[link.index("#"):])
        self.assertEqual(self.view(), views[-1])
        self.assertTrue(self.is_in_view(".cause:last-of-type"))
        self.browser.get(self.page + "#pair=f64-bf16")
        self.assertEqual(self.view()[:2], [[], ["f64 → bf16"]])
        self.assertTrue(self.is_in_view("#pair"))
        self.find("#pair > button").click()
        self.assertEqual((self.view(), self.press()), (views[0], "pair-f64-bf16"))

    def test_a_stale_or_hostile_address_is_named_and_ignored(self):
        self.visit()
        plain = self.view()
        for address in ("pair=f32-f99&round=up&cause=gone&path=__proto__", "%E0%A4%A", "nowhere",
                        "constructor=x&at=data", "cause=<img src=x onerror=alert(1)>"):
            self.browser.get(f"{self.page}#{quote(address, safe='=&%')}")
            self.assertEqual(self.view(), plain)
            self.assertIn(address.replace("&", ", "), self.text("#stale-address"))
            self.assertTrue(self.is_in_view("#stale-address"))
        self.assertEqual(self.texts("img"), [])
        self.browser.get(self.page + "#device")
        self.assertEqual(self.texts("#stale-address"), [])
        self.assertTrue(self.is_in_view("#device"))

    def pasted(self):
        self.script("document.body.appendChild(document.createElement('textarea')).focus()")
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys("v").key_up(
            Keys.CONTROL).perform()
        return self.script("const area = document.activeElement; area.remove(); return area.value")

    def copy_by_keyboard(self, cause):
        self.script("document.querySelector(arguments[0]).focus()", f"{cause} summary")
        if self.find(cause).get_attribute("open") is None:
            self.press(Keys.ENTER)
        self.press(Keys.TAB, Keys.ENTER)
        self.wait_for(lambda: "Copied" in self.texts(f"{cause} [role=status]"))
        return self.pasted()

    def test_the_keyboard_copies_commands_and_scripts_exactly(self):
        self.visit()
        cast, script = "[id^='cause=f64'][id*='-rint-'][id*='-nan-']", ".cause:has(.copyable pre)"
        scripts = {finding.get("script") for finding in self.report["findings"]}
        self.assertEqual(self.copy_by_keyboard(cast), f"{REPLAY}rintnan")
        self.script("navigator.clipboard.writeText = () => Promise.reject(new Error('refused'))")
        self.assertIn(self.copy_by_keyboard(script), scripts)
        self.script("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
        self.assertEqual(self.copy_by_keyboard(cast), f"{REPLAY}rintnan")

    def test_at_400_px_the_focus_and_the_row_names_stay_in_view(self):
        self.resize(400)
        self.visit("#pair=f64-bf16&path=vcast-f32-f16")
        self.assertEqual(len(self.texts(".panel h3")), 2)
        self.assertLessEqual(self.script("return document.documentElement.scrollWidth"), 400)

        def walk(*keys):
            for key in keys:
                ActionChains(self.browser).send_keys(key).perform()
                self.assertTrue(self.script(FOCUS_IS_VISIBLE), key.encode("unicode_escape"))

        def is_in(matrix):
            return self.script("return !!document.activeElement.closest(arguments[0])", matrix)

        for matrix, before, keys in (
                ("#heat-map", "#map-profile", [Keys.END, *[Keys.LEFT] * 12, Keys.DOWN, Keys.HOME]),
                ("#device-matrix", "#device-product", [Keys.END, *[Keys.UP] * 4, Keys.HOME])):
            self.script("document.querySelector(arguments[0]).focus()", before)
            walk(Keys.TAB, *keys)
            self.assertTrue(is_in(matrix))
            walk(Keys.TAB)
            self.assertFalse(is_in(matrix))
            walk(*[Keys.TAB] * 5)

        offsets = self.script("""
            return [...document.querySelectorAll(".scroll")].filter((box) => {
              box.scrollLeft = 10000;
              return box.scrollLeft > 0;
            }).map((box) => {
              const name = box.querySelector("tbody th").getBoundingClientRect();
              return [name.left - box.getBoundingClientRect().left, name.width / box.clientWidth];
            })""")
        self.assertGreater(len(offsets), 5)
        for left, share in offsets:
            self.assertTrue(0 <= left <= 2 and share < 0.5, offsets)

    def print_to(self, paper):
        width, height = PAPERS[paper]
        pdf = self.devtools("Page.printToPDF", paperWidth=width, paperHeight=height)
        path = self.scratch / f"{paper}.pdf"
        path.write_bytes(base64.b64decode(pdf["data"]))
        return path

    def test_paper_has_every_column_and_cause_in_light_colours(self):
        dark = [{"name": "prefers-color-scheme", "value": "dark"}]
        self.devtools("Emulation.setEmulatedMedia", undo={}, features=dark)
        # The second print is as by a browser that tells the page nothing.
        listener = self.devtools("Page.addScriptToEvaluateOnNewDocument", source="""
            addEventListener("beforeprint", (event) =>
              window.untold && event.stopImmediatePropagation())""")
        self.addCleanup(self.devtools, "Page.removeScriptToEvaluateOnNewDocument", **listener)
        self.visit("#round=rint&pair=f64-bf16&mode=rint&path=vcast-f32-f16")
        before = self.view()
        formats = self.texts("#heat-map tbody th")
        self.assertEqual((len(formats), len(self.texts(".cause"))), (26, CAUSES))
        for paper in PAPERS:
            pdf = self.print_to(paper)
            self.assertEqual(self.view(), before)
            text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
            self.assertGreater(len(re.findall(r"^cause\b", text, re.M)), CAUSES)
            for finding in self.report["findings"][1 - CAUSES:]:
                self.assertIn(finding["replay"].split()[-1], text)
            self.assertRegex(text, r"Known Unchecked\s+conversion(.|\n){1,200} 987,654,321 0\n")
            self.assertIn("(only round=rint)", text)
            self.assertNotIn("Copy", text)
            rows = re.findall(r"INT CTRL\[53\]([ 01]+)", text)
            self.assertEqual({row.replace(" ", "") for row in rows}, {"00001111" * 4})
            self.assertRegex(text, r"(?m)^bool( ?–){26}$")
            grey = subprocess.check_output(["pdftoppm", "-gray", "-r", "20", "-l", "1", pdf])
            self.assertGreater(sum(grey) / len(grey), 220)
            self.script("window.untold = true")

        # Chromium shrinks a page that is too wide, so the text alone does not show that it fits.
        self.devtools("Emulation.setEmulatedMedia", media="print", features=dark)
        self.resize(round((min(PAPERS.values())[0] - 24 / 25.4) * 96))
        self.assertEqual(self.find("body").value_of_css_property("color"), "rgba(27, 32, 38, 1)")
        self.assertEqual(self.script("""
            return [...document.querySelectorAll("table, dl, svg")].filter((node) =>
              node.getBoundingClientRect().right > node.parentNode.getBoundingClientRect().right + 1
              || node.getBoundingClientRect().right > innerWidth + 1
            ).map((node) => node.textContent.slice(0, 40))"""), [])


if __name__ == "__main__":
    unittest.main()
