import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

LAPTOP, PHONE = {"width": 1280, "height": 760}, {"width": 360, "height": 700}
HERE = re.compile(r"(blob:)?http://(127\.0\.0\.1|localhost)[:/]|data:")
PASSWORD = "correct horse battery"
# Training runs at a low priority, and so is slow beside other tests.
expect.set_options(timeout=150_000)


class Browser:
    def __init__(self, chromium):
        self.chromium, self.errors = chromium, []

    def person(self, viewport=LAPTOP, **options):
        """A page with cookies and storage of its own."""
        page = self.chromium.new_context(viewport=viewport, **options).new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and self.errors.append(line.text))
        page.on("request", lambda request: HERE.match(request.url) or self.errors.append(f"Asked for {request.url}"))
        return page

    def join(self, link, **options):
        page = self.person(**options)
        page.goto(link)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Continue").click()
        return page


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("MANDRAM_TEST_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not on PATH or at MANDRAM_TEST_CHROMIUM")
    quiet = [f"--disable-{each}" for each in ("background-networking", "component-update", "sync", "quic", "gpu")]
    with sync_playwright() as playwright:
        browser = Browser(playwright.chromium.launch(executable_path=program, args=quiet))
        yield browser
        browser.chromium.close()
    assert browser.errors == []


def check_page(page, name):
    """The page fits its width on a laptop in light and a phone in dark, and passes axe.

    axe is slow, so only annotators' main pages have it in both, and the rest in one that their name picks.
    If MANDRAM_TEST_SHOTS names a folder, all have it in both, and screenshots go there.
    """
    # A page looks the same on either database.
    if settings.POSTGRES:
        return
    before = page.viewport_size
    for turn, (size, scheme, viewport) in enumerate([("laptop", "light", LAPTOP), ("phone", "dark", PHONE)]):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("MANDRAM_TEST_SHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{size}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], (name, size)
        if folder or name in ("label", "session-annotator", "consent") or len(name) % 2 == turn:
            if not page.evaluate("'axe' in window"):
                page.evaluate(Axe().axe_script)
            violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((found) => found.violations)")
            assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == [], (name, size)
    page.set_viewport_size(before)
    page.emulate_media(color_scheme="light")
