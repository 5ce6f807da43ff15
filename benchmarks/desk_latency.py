"""From a key press to the next row painted, beside a plain Streamlit page; and how soon each view opens.

    python -m benchmarks.desk_latency [--rows 100000] [--presses 200]

Each press comes 80 ms after the row before was painted, so the desk must be dealt many hands to keep up.
Exits 1 if its median is over half the plain page's, its p95 over 200 ms, or a view takes over a second.
"""

import argparse
import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.data import database
from benchmarks.desk_browser import median_and_p95, reviewers_tab
from tests.browser.harness import App, chromium

MOST_P95_MS, MOST_OPENING_MS = 200, 1_000
PLAIN = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("desk_plain_page.py"))),
    *("--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"),
    *("--browser.serverAddress=localhost", "--browser.gatherUsageStats=false"),
    *("--server.fileWatcherType=none", "--runner.postScriptGC=false"),  # As the app is tuned.
)
VIEWS = (
    "state=to review",
    "state=all",
    "state=reviewed",
    "state=overridden",
    "state=disputed",
    "state=outdated",
    "state=over limit",
    "state=audit",
    "tag=1",
    "verdict=no",
    "verdict=unjudged",
    "text=排序",
    "column=channel&value=E-mail",
    "column=date&since=2026-11-01&until=2026-11-07",
    "tag=2&verdict=no&text=crashes&column=version&value=4.1",
    "view=table",
    "view=table&state=all&tag=1",
)

_TIME_PRESSES = """
addEventListener("keydown", ({ timeStamp }) => {
  const before = rowOnScreen();
  window.press = painted(() => rowOnScreen() && rowOnScreen() !== before).then((time) => time - timeStamp);
}, { capture: true });
"""

# From the page's first request to the server. Before it, the browser is starting Streamlit's own scripts.
_TIME_OPENING = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  const asked = performance.now();
  const shown = () => rowOnScreen() || find(".ending")?.textContent.endsWith(".") || find(".stDataFrame canvas");
  window.opening ??= painted(shown).then((time) => [time - asked, time]);
  send.call(this, message);
};
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--presses", type=int, default=200)
    options = parser.parse_args()

    db = database(options.rows)
    with chromium() as browser:
        with App(db, command=PLAIN) as app:
            plain = presses(reviewers_tab(browser, app.url, "plain"), app.url, options.presses // 2)
        with App(db) as app:
            page = reviewers_tab(browser, app.url, "desk")
            page.add_init_script(_TIME_OPENING)
            page.goto(f"{app.url}/review?verdict=no")
            # Suggestions come once the local judge is ready. It then relearns behind every press, as in real use.
            page.locator(".others button").first.wait_for()
            opened = {view: opening(page, f"{app.url}/review?{view}") for view in VIEWS}
            ours = presses(page, f"{app.url}/review", options.presses)
    shutil.rmtree(db.parent)

    print(f"{'key press to next row, ms':58} {'median':>7} {'p95':>7}")
    for name, (middle, p95) in {"plain Streamlit page": plain, "review desk": ours}.items():
        print(f"{name:58} {middle:7.0f} {p95:7.0f}")
    print(f"\n{'opening, median of 3, ms':58} {'page':>7} {'new tab':>7}")
    for view, (asked, loaded) in opened.items():
        print(f"{view:58} {asked:7.0f} {loaded:7.0f}")
    quick = ours[0] <= plain[0] / 2 and ours[1] <= MOST_P95_MS
    sys.exit(not quick or max(asked for asked, _loaded in opened.values()) > MOST_OPENING_MS)


def presses(page: Page, url: str, count: int) -> tuple[float, float]:
    page.add_init_script(_TIME_PRESSES)  # Before the desk listens, or the row would have changed.
    page.goto(url)
    page.get_by_role("button", name="Confirm").wait_for()
    page.evaluate("painted(rowOnScreen)")
    times = []
    for _ in range(count):
        page.wait_for_timeout(80)
        page.keyboard.press("Enter")
        times.append(page.evaluate("press"))
    page.context.close()
    return median_and_p95(times)


def opening(page: Page, url: str) -> tuple[float, float]:
    times = []
    for _ in range(3):
        page.goto(url)
        page.wait_for_function("'opening' in window")
        times.append(page.evaluate("opening"))
    asked, loaded = map(median, zip(*times, strict=True))
    return asked, loaded


if __name__ == "__main__":
    main()
