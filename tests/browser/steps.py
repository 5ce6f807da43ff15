"""What a person does on the pages."""

import csv
import io
from pathlib import Path

from playwright.sync_api import expect

# The page looks idle between asking for a run and hearing that it has begun, and a quick run may never show.
# Streamlit marks what an earlier run drew as stale until the new run has replaced it.
_SETTLED = """() => {
  const state = () => document.querySelector('.stApp')?.dataset.testScriptState;
  if (window.askedAt === undefined) {
    window.askedAt = 0;
    const send = WebSocket.prototype.send, RERUN = 0x5a;
    WebSocket.prototype.send = function (message) {
      if (message[0] === RERUN && Date.now() - window.askedAt > 1500) window.askedAt = Date.now();
      send.call(this, message);
    };
    new MutationObserver(() => { if (state() === 'running') window.askedAt = 0; })
      .observe(document, { subtree: true, attributeFilter: ['data-test-script-state'] });
  }
  return Date.now() - window.askedAt > 1500 && state() === 'notRunning' && document.querySelector('.stMain h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
}"""
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def settle(page):
    page.wait_for_function(_SETTLED)


def visit(page, app, path="check"):
    page.goto(f"{app.url}/{path}")
    settle(page)


def go_to(page, name, title=None):
    """Through the sidebar, which keeps the tab's session. Leaving would cut short what the page is doing."""
    settle(page)
    page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(title or name)
    settle(page)


def go_to_import(page):
    go_to(page, "Runs")
    if not page.locator("input[type=file]").count():  # Without runs, it is open already.
        button(page, "Import a file").click()
        sees(page, "Upload a file")


def button(within, name):
    return within.get_by_role("button", name=name).filter(visible=True)


def field(within, label):
    return within.get_by_role("textbox", name=label, exact=True)


def enter(within, label, text):
    box = within.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")


def choose(page, label, option):
    pick(page.get_by_role("combobox", name=label), option)


def pick(box, option):
    """A list closes when the page scrolls, and it hears of that a frame late. So the box is brought into view first."""
    settle(box.page)
    box.hover()
    box.page.evaluate(_PAINTED)
    box.click()
    box.page.get_by_role("option", name=option, exact=True).click()


def choose_provider(page, name, address=""):
    """For a moment the old address stands below the new one."""
    choose(page, "Provider", name)
    expect(field(page, "Address").last).to_have_value(address)
    settle(page)


def tick(grid):
    """All its lines. The grid is a canvas, whose corner ticks them."""
    expect(grid.locator("[role=gridcell]").first).to_be_attached()
    settle(grid.page)
    grid.hover(position={"x": 17, "y": 18})
    grid.click(position={"x": 17, "y": 18}, delay=50)


def sees(within, text):
    expect(within.get_by_text(text).filter(visible=True).first).to_be_visible()
    settle(getattr(within, "page", within))


def check(page, feedback, tags):
    field(page, "Feedback").fill(feedback)
    field(page, "Predicted tags").fill(tags)
    button(page, "Check tags").click()


def tag_card(page, tag):
    return _card(page, "tag", tag)


def run_card(page, name):
    return _card(page, "run", name)


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def download(page, name):
    """A run of the page withdraws the downloads that the last one offered."""
    settle(page)
    with page.expect_download() as started:
        button(page, name).click()
    return Path(started.value.path()).read_bytes()


def open_demo(page, app):
    visit(page, app, "runs")
    button(page, "Try the demo").click()
    sees(page, "Share of rows over time")
    settle(page)


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _card(page, kind, name):
    titled = page.locator("strong").get_by_text(name, exact=True)
    return page.locator(f"[class*='st-key-{kind}-']").filter(has=titled)
