"""The two measurements that need Chromium, made in the same way on every tool's labelling page."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page
from playwright.sync_api import TimeoutError as NeverShown

from benchmarks.peers.client import HOST
from benchmarks.peers.tool import Annotator, Tool
from tests.browser import LAPTOP, chromium

# Between keys, so that whatever one key set off is over before the next.
PAUSE_MS = 300
WARM_UP, MOST_PRESSES = 2, 40
# Runs in every document, and keeps its state in sessionStorage, since one peer loads a new page for each comment.
STOPWATCH = """(selector) => {
  const now = () => performance.timeOrigin + performance.now();
  const text = () => document.querySelector(selector)?.textContent.trim();
  addEventListener("keydown", (event) => {
    if (!sessionStorage.armed || event.key === "Control") return;
    delete sessionStorage.armed;
    sessionStorage.pressed = JSON.stringify([performance.timeOrigin + event.timeStamp, text()]);
  }, true);
  new MutationObserver(() => {
    if (!sessionStorage.pressed) return;
    const [start, before] = JSON.parse(sessionStorage.pressed);
    if (!text() || text() === before) return;
    delete sessionStorage.pressed;
    const frame = () => requestAnimationFrame(() => {
      if (!document.querySelector(selector)?.checkVisibility({ visibilityProperty: true })) return frame();
      setTimeout(() => (sessionStorage.took = now() - start));
    });
    frame();
  }).observe(document, { childList: true, characterData: true, subtree: true });
}"""


@contextmanager
def fresh_page(tool: Tool, person: Annotator) -> Iterator[Page]:
    """Signed in, with an empty cache, and cut off from other hosts."""
    with chromium() as browser:
        # Intercepting requests instead would slow them, and turn off the cache.
        proxy = {"server": tool.setting.dead_end, "bypass": HOST}
        context = browser.chromium.new_context(viewport=LAPTOP, proxy=proxy, base_url=f"http://{HOST}:{tool.port}")
        cookies = person.client.cookies.items()
        context.add_cookies([{"name": name, "value": value, "domain": HOST, "path": "/"} for name, value in cookies])
        context.add_init_script(f"({STOPWATCH})({json.dumps(tool.text_selector)})")
        context.add_init_script(f"Object.assign(localStorage, {json.dumps(tool.local_storage)})")
        context.set_default_timeout(60_000)
        yield context.new_page()


def first_load(tool: Tool, page: Page) -> tuple[int, int]:
    """The bytes received, headers included, and the number of requests to other hosts that were refused."""
    sizes, outside = [], []
    network = page.context.new_cdp_session(page)
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    network.send("Network.enable")
    page.on("requestfailed", lambda request: outside.append(HOST not in request.url))
    page.goto(tool.labelling_path)
    page.locator(tool.text_selector).first.wait_for()
    page.wait_for_load_state("networkidle")
    network.detach()
    return int(sum(sizes)), sum(outside)


def key_presses(tool: Tool, page: Page, seconds: float) -> list[float]:
    """Milliseconds from the last of a comment's keys to the end of the first frame that shows the next comment."""
    times: list[float] = []
    *choosing, moving = tool.keys
    end, missed = time.monotonic() + seconds, 0
    while len(times) < WARM_UP + MOST_PRESSES and (time.monotonic() < end or len(times) < WARM_UP + 5):
        for key in choosing:
            page.wait_for_timeout(PAUSE_MS)
            page.keyboard.press(key)
        page.wait_for_timeout(PAUSE_MS)
        page.evaluate("delete sessionStorage.took; sessionStorage.armed = true")
        page.keyboard.press(moving)
        try:
            # Polling on every frame would itself keep the page drawing.
            times.append(float(page.wait_for_function("sessionStorage.took", polling=50, timeout=10_000).json_value()))
        except NeverShown:
            # Two comments in a row can have the same text.
            if (missed := missed + 1) > 1:
                raise RuntimeError("the keys did not bring another comment") from None
    return times[WARM_UP:]
