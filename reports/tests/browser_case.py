"""Opens reports from real runs of the program in headless Chromium."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

PROGRAM = os.environ["CASTCHECK_PROGRAM"]
CATALOGUE = os.environ["CASTCHECK_CATALOGUE"]


def start_browser(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "window-size=1280,900", f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class BrowserCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("chromium") or not shutil.which("chromedriver"):
            raise RuntimeError("chromium and chromedriver must be on PATH")
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.browser = start_browser(cls.scratch / "profile")
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.out = self.scratch / self.id()

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def castcheck(self, status, *arguments, fault=""):
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True,
                              errors="replace", env={**os.environ, "CASTCHECK_FAULT": fault})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.terminal = done.stdout

    def open(self):
        self.browser.get((self.out / "report.html").as_uri())
        return json.loads((self.out / "report.json").read_text())

    def open_run(self, status, flags, *more, fault=""):
        target = ["--plugin", CATALOGUE] if fault else []
        self.castcheck(status, "run", "--level", "quick", "--out", self.out, *flags.split(),
                       *more, *target, fault=fault)
        return self.open()

    def open_edited(self, status, report):
        (self.out / "report.json").write_text(json.dumps(report))
        self.castcheck(status, "report", self.out)
        self.open()

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).text

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)",
            selector)

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)
        return self.browser.switch_to.active_element.get_attribute("id")

    def choose(self, selector, option):
        Select(self.find(selector)).select_by_visible_text(option)

    def assert_no_backticks(self):
        self.assertNotIn("`", "".join(self.texts("header, main")))
