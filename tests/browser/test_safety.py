"""Text stays text, and the local judge keeps everything on this machine."""

import re
import sys

from playwright.sync_api import expect

from faithfulness.domain import Review, Row, Tag
from faithfulness.judges.encoder import Encoder
from faithfulness.library import tag_list
from faithfulness.quality import audit
from faithfulness.review import review_import
from faithfulness.store import rules
from tests.browser.harness import App
from tests.browser.shared_app import model_of
from tests.browser.steps import (
    as_csv,
    button,
    check,
    download,
    enter,
    go_to,
    go_to_import,
    run_card,
    sees,
    tag_card,
    tick,
    upload,
    visit,
)
from tests.model_server import asked, completion, error, feedback_of
from tests.support import DESIGN_CASE, judged

pytest_plugins = ["tests.browser.shared_app"]

# The addresses are the app's own, so that nothing leaves the machine even if the test fails.
MARKUP = "![i](/bait) [a](/bait) <img src=/bait>"
TOOK_EFFECT = "[src*=bait], [href*=bait], [href*=bait] *"

# Notes and refuses whatever the process would send out, to this machine too, where a proxy may listen.
WITHOUT_A_NETWORK = """
import sys

def refuse(event, args):
    looks_up = event in ("socket.getaddrinfo", "socket.gethostbyname") and args[0] not in ("127.0.0.1", "localhost")
    if looks_up or event in ("socket.connect", "socket.sendto"):
        print("REACHED OUT", event, args, flush=True)
        raise OSError("The network is unreachable")

sys.addaudithook(refuse)
from faithfulness.cli import main
main()
"""


def marked(what):
    return f"{what} {MARKUP}"


def set_scene(data, llm):
    """Two audited runs in which every name and text is markup."""

    def reply(request):
        step = "verdicts" if feedback_of(request) else "statements"
        answer = {
            "statement": marked("statement"),
            "reason": marked("reply"),
            "verdict": "no",
            "kind": marked("k"),
        }
        return completion({step: [answer | {"id": item["id"]} for item in asked(request)["items"]]})

    llm.misbehave = reply
    wrong, right = marked("tag"), marked("other")
    tag_list.import_tags(
        data, [Tag(name, marked("kind"), marked("definition"), one_a_row=True) for name in (wrong, right)]
    )
    data.write(rules.add, marked("rule"), 1, marked("author"))
    for name, tags in (("old", (wrong, right)), ("new", (wrong,))):
        rows = [
            Row(marked(n), marked(f"feedback {n}"), tags, {marked("column"): marked("cell")})
            for n in range(12)
        ]
        run = judged(data, rows, model_of(llm), name=marked(name))
        audit.draw(data, run.id, len(rows))
    said = [(row.feedback, tag, verdict) for row in rows for tag, verdict in ((wrong, "no"), (right, "yes"))]
    review_import.import_reviews(
        data, [Review(*review, marked("why"), marked("reviewer")) for review in said]
    )
    review_import.import_reviews(
        data, [Review(marked("disputed"), wrong, v, marked("why"), marked(v)) for v in ("yes", "no")]
    )


def test_markup_in_any_name_text_or_reply_takes_no_effect(page, site, data, llm):
    set_scene(data, llm)
    requested = []
    page.context.on("request", lambda request: requested.append(request.url))

    def stays_text(what):
        sees(page, marked(what))
        for folded in page.locator("details:not([open]) > summary").filter(visible=True).element_handles():
            folded.dispatch_event("click")
        expect(page.locator(TOOK_EFFECT)).to_have_count(0)

    visit(page, site)
    enter(page, "Your name", marked("me"))
    check(page, marked("pasted"), f'["{marked("tag")}", "{marked("other")}"]')
    button(page, "Override").first.click()
    stays_text("me")
    stays_text("reply")
    llm.misbehave = lambda request: error(403, marked("error"))
    check(page, marked("refused"), "BUG")
    stays_text("error")

    go_to_import(page)
    upload(
        page,
        "![i](bait) <img src=bait>.csv",
        as_csv(("feedback", "tags", marked("column")), (marked("row"), "BUG", MARKUP)),
    )
    stays_text("row")
    button(page, "Back to the runs").click()
    button(run_card(page, marked("new")), "More").click()
    enter(page, "New name", marked("old"))
    stays_text("Another run is named old")
    page.keyboard.press("Escape")

    go_to(page, "Quality", "How good")
    stays_text("reviewer")
    chart = page.get_by_test_id("stVegaLiteChart")
    chart.locator(".mark-symbol path").first.hover(force=True)
    sees(page.locator("#vg-tooltip-element"), marked("old"))
    stays_text("tag")
    report = download(page, "Download the report").decode()

    go_to(page, "Counts", "What are the true counts?")
    stays_text("tag")
    button(page, "Share").first.click()
    sees(page, "Largest")
    expect(page.locator(TOOK_EFFECT)).to_have_count(0)
    page.keyboard.press("Escape")

    go_to(page, "The judge", "Can the judge")
    expect(page.locator(TOOK_EFFECT)).to_have_count(0)
    go_to(page, "Compare", "Is the new tagger")
    stays_text("other")
    go_to(page, "Tags")
    button(page, "One tag a row").click()
    stays_text("kind")
    page.keyboard.press("Escape")
    go_to(page, "Examples")
    enter(page, "Search", "pasted")
    sees(page, "1 example.")
    tick(page.get_by_test_id("stDataFrame"))
    button(page, "Edit").click()
    expect(page.get_by_role("dialog")).to_contain_text("History")
    stays_text("pasted")
    for path, what in (
        ("tags", "tag"),
        ("tags?tag=1", "rule"),
        ("tags?tag=1&view=prompt", "definition"),
        ("tags?view=rules", "why"),
        ("examples?view=problems", "disputed"),
        ("review?run=1&state=all", "tag"),
    ):
        visit(page, site, path)
        stays_text(what)

    page.set_content(report)
    expect(page.locator("blockquote").first).to_contain_text(MARKUP)
    expect(page.locator("a, img, script, link")).to_have_count(0)
    assert [url for url in requested if "bait" in url or not url.startswith((site.url, "blob:"))] == []


def test_with_the_local_judge_the_app_starts_and_works_without_a_network(page, tmp_path):
    Encoder().load()  # On a new machine, this puts it on disk.
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    command = (sys.executable, "-c", WITHOUT_A_NETWORK, "serve", "--no-browser", "--port={port}")
    with App(tmp_path / "offline.db", {"OPENAI_API_KEY": "sk-lying-around"}, command=command) as app:
        visit(page, app)
        check(page, DESIGN_CASE, "关注列表, BUG")
        button(tag_card(page, "BUG"), "Override").click()
        sees(page, re.compile("^override$"))
        go_to_import(page)
        upload(page, "week.csv", as_csv(("feedback", "tags"), ("打开文章就闪退", "BUG")))
        button(page, "Judge all rows").click()
        expect(page.get_by_text("Judged", exact=True)).to_be_visible()
        go_to(page, "Quality", "How good")
        sees(page, "The judge supports")
        assert "REACHED OUT" not in app.log
        assert [url for url in requested if not url.startswith((app.url, "blob:"))] == []
