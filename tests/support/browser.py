"""Debian's Chromium, headless and kept off the network."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from .program import run

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()


def start(profile_folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS, *as_root, "--window-size=1300,1000", f"--user-data-dir={profile_folder}"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


# Whether an element's middle is in the window, and not scrolled out of a box or covered.
IS_ON_SCREEN = """
    const box = arguments[0].getBoundingClientRect();
    const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return arguments[0].contains(hit);"""
NEXT_PAINT = "requestAnimationFrame(() => setTimeout(arguments[0]))"


class Page:
    """The report that the program makes of its arguments, open in the browser."""

    def __init__(self, driver, name, *arguments, size=(1300, 850), has_scripts=True):
        run(*arguments, "-o", name)
        self.driver = driver
        self.path = Path(name).absolute()
        self.resize(*size)
        driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not has_scripts})
        self.open()
        driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})

    def open(self, fragment=""):
        self.driver.get(self.path.as_uri() + fragment)
        if fragment:
            self.wait_for_paint()

    def wait_for_paint(self):
        self.driver.execute_async_script(NEXT_PAINT)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def back(self):
        self.driver.back()
        self.wait_for_paint()

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def nth(self, selector, index):
        script = "return document.querySelectorAll(arguments[0])[arguments[1]]"
        return self.driver.execute_script(script, selector, index)

    def with_text(self, selector, text):
        return self.nth(selector, self.texts(selector).index(text))

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def rows(self, body):
        """The texts of the cells, for each row of a table's body."""
        return self.driver.execute_script(
            "return [...arguments[0].rows].map(row => [...row.cells].map(e => e.textContent))",
            self.one(body),
        )

    def figures(self):
        return dict(zip(self.texts("dt"), self.texts("dd")))

    def names(self, selector=".frame"):
        return [title.rsplit(" (", 1)[0] for title in self.texts(f"{selector} title")]

    def box(self, name):
        return self.nth(".frame rect", self.names().index(name))

    def is_on_screen(self, element):
        return self.driver.execute_script(IS_ON_SCREEN, element)

    def shows_frame(self, name):
        return self.is_on_screen(self.box(name).find_element("xpath", ".."))
