"""A reviewer's tab, with a stopwatch inside the page, so that the time Playwright takes is not counted."""

import time
from statistics import median, quantiles

from playwright.sync_api import Browser, Locator, Page

from tests.browser.harness import PATIENCE_SECONDS

_FINDERS = """
const desk = () => document.querySelector(".stBidiComponentIsolated")?.shadowRoot;
window.find = (selector) => desk()?.querySelector(selector) ?? document.querySelector(selector);
window.rowOnScreen = () => find(".feedback[data-id]")?.dataset.id;

// Resolves with the time at which the first frame that meets the condition has been painted.
window.painted = (condition) => new Promise((resolve) => {
  const look = () => (condition() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look));
  requestAnimationFrame(look);
});
"""


def reviewers_tab(browser: Browser, url: str, name: str) -> Page:
    context = browser.new_context(locale="en-US", viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.add_cookies([{"name": "faithfulness_reviewer", "value": name, "url": url}])
    context.add_init_script(_FINDERS)
    return context.new_page()


def appears(target: Locator) -> None:
    """Playwright's own wait soon looks only twice a second."""
    deadline = time.monotonic() + 10 * PATIENCE_SECONDS
    while not target.count():
        if time.monotonic() > deadline:
            raise TimeoutError(target)
        time.sleep(0.03)


def median_and_p95(milliseconds: list[float]) -> tuple[float, float]:
    return median(milliseconds), quantiles(milliseconds, n=20)[-1]
