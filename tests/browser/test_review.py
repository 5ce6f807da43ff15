"""The Review page. One app serves every test, and each test has a run, and so feedback, of its own."""

import re
from dataclasses import replace
from itertools import pairwise
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from faithfulness.domain import RightTags, Row
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.review import reviewing
from faithfulness.runs import results
from faithfulness.store import tags
from tests.browser.harness import PATIENCE_SECONDS, App
from tests.browser.steps import button, choose, enter, sees, settle, tick
from tests.model_server import FILTERED, feedback_of
from tests.support import erase, judged, query, review, rows_of, tag_id

# Lets a test slow down or cut the line to the server, and notes what each painted frame showed.
_INSTRUMENTS = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  if (!window.cut) setTimeout(() => send.call(this, message), window.lag ?? 0);
};
window.find = (selector) => document.querySelector(".stBidiComponentIsolated")?.shadowRoot?.querySelector(selector);
window.presses = [];
let painted = null;
(function frame() {
  painted = find(".feedback[data-id]")?.textContent;
  requestAnimationFrame(frame);
})();
// Added before the desk's own listener, and so called before it.
addEventListener("keydown", () => {
  if (presses.length) presses.at(-1).said = find(".toast")?.textContent;
  find(".toast")?.replaceChildren();
  presses.push({ painted });
}, { capture: true });
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("review") / "faithfulness.db") as app:
        yield app


@pytest.fixture
def project(app):
    return Project(app.db)


@pytest.fixture
def new_run(project, model, request):
    """The scripted judge rejects BUG and accepts Feed."""

    def make(count, tags="Feed,BUG"):
        rows = rows_of(*((f"{request.node.name} {number}", tags) for number in range(count)))
        return judged(project, rows)

    return make


@pytest.fixture
def desk(browser, app, project):
    contexts = []

    def open_desk(run, name="first", **params):
        context = browser.new_context(locale="en-US", viewport={"width": 1366, "height": 768})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.add_cookies([{"name": "faithfulness_reviewer", "value": name, "url": app.url}])
        context.add_init_script(_INSTRUMENTS)
        return Desk(context.new_page(), project, run).open(
            f"{app.url}/review?{urlencode({'run': run.id} | params)}"
        )

    yield open_desk
    for context in contexts:
        context.close()
    assert "Traceback" not in app.log


class Desk:
    def __init__(self, page, project, run):
        self.page, self._store, self._run = page, project, run
        self.row = page.locator(".feedback[data-id]")

    def open(self, url):
        self.page.goto(url)
        self.page.locator(".feedback[data-id], .stDataFrame canvas").first.wait_for()
        return self

    @property
    def text(self):
        return self.row.text_content()

    def press(self, *keys):
        """As a person does: once the screen has been painted."""
        for key in keys:
            self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)))")
            self.page.keyboard.press(key)

    def confirm(self, *keys):
        text = self.text
        self.press(*keys, "Enter")
        return text

    def saved(self):
        """The run's current reviews, once the page says that all is saved."""
        expect(self.page.locator(".status")).to_have_text("Saved")
        return self.stored()

    def stored(self):
        texts = {row.feedback for row, _case in results.of_rows(self._store, self._run.id)}
        return [review for review in reviewing.exported(self._store) if review.feedback in texts]


def said(reviews, tag):
    return {review.feedback: review.verdict for review in reviews if getattr(review, "tag", "") == tag}


def test_fast_presses_on_a_slow_line_save_only_rows_that_were_painted(new_run, desk):
    at = desk(new_run(55))
    at.page.evaluate("window.lag = 1500")
    for _ in range(50):
        at.page.keyboard.press("Enter")
        at.page.wait_for_timeout(80)
    at.page.evaluate("window.lag = 0")
    at.row.wait_for()
    at.page.evaluate(  # Within one frame: all but the first of these fall on a row that nobody has seen.
        """async () => {
            await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)));
            for (let n = 0; n < 5; n++) document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        }"""
    )
    at.press("Shift")
    *presses, _shift = at.page.evaluate("presses")
    taken = [press["painted"] for press in presses if not press["said"].startswith("Ignored")]
    assert len(presses) == 55
    assert 20 <= len(taken) <= 51
    assert sorted(said(at.saved(), "Feed")) == sorted(taken)


def test_a_held_key_acts_once_and_says_so(new_run, desk):
    at = desk(new_run(6))
    for focus in (at.row, button(at.page, "Confirm")):
        focus.focus()
        at.press("Shift")
        for _ in range(10):
            at.page.keyboard.down("Enter")
        expect(at.page.locator(".toast")).to_have_text("Ignored: the key is held down.")
        expect(at.page.locator(".toast")).not_to_have_css("opacity", "0")
        at.page.keyboard.up("Enter")
    assert len(said(at.saved(), "Feed")) == 2


def test_typing_fires_no_key_and_a_reason_outlives_a_second_confirmation(new_run, desk):
    run = new_run(3)
    at = desk(run)
    text = at.text
    at.page.get_by_role("textbox", name="Your name").press_sequentially("1sz")
    at.page.get_by_role("textbox", name="Your name").fill("first")
    at.row.click()
    at.press("2", "t")
    at.page.keyboard.type("s b z 1 ")
    ime = at.page.context.new_cdp_session(at.page)
    ime.send("Input.imeSetComposition", {"text": "shantui", "selectionStart": 7, "selectionEnd": 7})
    for key in ("1", "Enter", "Escape"):
        ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})
    ime.send("Input.insertText", {"text": "闪退"})
    expect(at.page.get_by_label("Reason: BUG")).to_be_focused()
    at.press("Enter", "Enter")
    wanted = [(text, "Feed", "yes", ""), (text, "BUG", "yes", "s b z 1 闪退")]
    assert [(r.feedback, r.tag, r.verdict, r.reason) for r in at.saved()] == wanted

    again = desk(run, state="reviewed")
    again.confirm()
    assert [(r.feedback, r.tag, r.verdict, r.reason) for r in again.saved()] == wanted


def test_back_undo_and_skip_leave_each_row_as_it_was_last_shown(new_run, desk):
    at = desk(new_run(4))
    first, second, third = at.confirm("2"), at.confirm(), at.confirm()
    at.press("b", "b")
    assert at.confirm("2") == second
    assert said(at.saved(), "BUG") == {first: "yes", second: "yes", third: "no"}

    at.press("z")
    assert (at.text, said(at.saved(), "BUG")) == (second, {first: "yes", second: "no", third: "no"})
    at.press("z", "z")
    assert (at.text, said(at.saved(), "BUG")) == (second, {first: "yes"})

    at.press("s", "z")
    assert (at.text, said(at.saved(), "BUG")) == (second, {first: "yes"})
    at.press("s")
    assert at.confirm() == third
    at.confirm()
    button(at.page, "Show the skipped rows").click()
    assert at.confirm() == second
    sees(at.page, "All done here.")
    sees(at.page, "4 of 4 reviewed")


def test_an_added_tag_reaches_the_export_and_not_the_score_and_can_be_taken_back(project, new_run, desk):
    judged(project, rows_of(("Sorting is missing", "Order")))
    order = project.read(tags.by_id)[tag_id(project, "Order")]
    project.write(tags.update, replace(order, aliases=("Sorting",)))
    run = new_run(1)
    at = desk(run)
    at.page.get_by_text("History of this feedback").click()
    at.press("f")
    at.page.keyboard.type("sorti")
    at.confirm("Enter")
    at.saved()
    [(_row, case)] = results.of_rows(project, run.id)
    assert (case.supported_tags, case.score) == (["Feed", "Order"], 0.5)

    at.press("b")
    button(at.page, "✓ Order").click()
    at.page.get_by_text("History of this feedback").click()
    at.confirm()
    assert [review.tag for review in at.saved()] == ["Feed", "BUG"]


def test_a_tenth_tag_keeps_the_focus(new_run, desk):
    at = desk(new_run(1, ",".join(f"Part {n}" for n in range(12))))
    last = at.page.locator(".verdict").last
    last.focus()
    at.press("Enter")
    expect(last).to_contain_text("Wrong")
    expect(last).to_be_focused()


def test_similar_rows_are_settled_only_once_seen_and_undone_together(project, model, desk):
    texts = [
        f"The app crashes whenever I open the editor{ending}"
        for ending in ("", " now", " again", " today", "!?")
    ]
    at = desk(judged(project, rows_of(*((text, "BUG") for text in texts))))
    at.page.locator(".others button").first.wait_for()  # The local judge has read the run.
    at.page.set_viewport_size({"width": 1366, "height": 420})
    overridden = at.confirm("1")
    offered = at.page.locator(".offer label")
    expect(offered).to_have_count(3)  # Not the row on screen.
    at.press("a")
    sees(at.page, "Ignored: read these rows first.")

    at.page.set_viewport_size({"width": 1366, "height": 1000})
    offered.last.get_by_role("checkbox").uncheck()
    *ticked, spared = offered.all_text_contents()
    at.press("Shift", "a")
    assert said(at.saved(), "BUG") == dict.fromkeys([overridden, *ticked], "yes")
    expect(offered).to_have_count(0)

    at.press("z")
    assert said(at.saved(), "BUG") == {overridden: "yes"}
    assert {at.confirm() for _ in range(4)} > {*ticked, spared}
    assert list(said(at.saved(), "BUG").values()).count("yes") == 1


def test_two_reviewers_lose_nothing_and_do_nothing_twice(new_run, desk):
    run = new_run(30)
    desks = {name: desk(run, name) for name in ("first", "second")}
    confirmed, finished = [], re.compile("All done here|Other reviewers have")
    while busy := [name for name, at in desks.items() if not at.page.get_by_text(finished).count()]:
        confirmed += [(desks[name].confirm(), name) for name in busy if desks[name].row.count()]
    desks["first"].saved()
    stored = [(r.feedback, r.reviewer) for r in desks["second"].saved() if r.tag == "Feed"]
    assert sorted(stored) == sorted(confirmed)
    assert len(stored) == len(dict(stored)) == 30
    assert {name for _text, name in stored} == desks.keys()


def test_a_dispute_and_an_unjudged_tag_wait_for_a_decision(project, model, new_run, desk):
    model.misbehave = lambda request: FILTERED if feedback_of(request).endswith(" 1") else None
    run = new_run(2, "Feed")
    disputed, unjudged = (row.feedback for row, _case in results.of_rows(project, run.id))
    review(project, disputed, "Feed", "yes", "second")
    review(project, disputed, "Feed", "no", "third")
    at = desk(run)
    assert at.confirm() == unjudged
    sees(at.page, "Ignored: decide each tag")
    at.confirm("1", "1")
    at.page.get_by_role("link", name="Settle 1 disputed row").click()
    expect(at.row).to_have_text(disputed)
    at.confirm("1")
    assert [(r.feedback, r.reviewer, r.verdict) for r in at.saved()] == [
        (disputed, "first", "yes"),
        (unjudged, "first", "no"),
    ]


def test_a_verdict_that_comes_while_its_row_is_on_screen_changes_nothing_there(project, model, desk):
    rows = rows_of(*((f"still being judged {number}", "BUG") for number in range(3)))
    at = desk(judged(project, rows, name="going", limit=1))
    first = at.confirm()
    at.saved()
    judged(project, rows, name="going")
    at.press("1", "b")
    at.confirm("1")  # Its answer brings a new hand.
    at.saved()
    expect(at.page.locator(".card")).to_contain_text("Not judged yet.")
    second, third = at.confirm(), at.confirm()
    assert said(at.saved(), "BUG") == {first: "yes", second: "yes", third: "no"}


def test_an_erasure_empties_the_desk_and_rows_in_hand_survive_a_merge(project, new_run, desk):
    run = new_run(3, "Feed,Timeline")
    at = desk(run)
    erased = int(at.row.get_attribute("data-id"))
    at.page.evaluate("window.cut = true")  # Or the news might come before the key that clears it.
    settle(at.page)
    at.press("s")
    erase(project, erased)
    at.press("b")
    at.page.evaluate("window.cut = false")
    sees(at.page, "Feedback has been erased")
    expect(at.row).not_to_have_attribute("data-id", str(erased))
    project.write(tag_list.merge, tag_id(project, "Timeline"), tag_id(project, "Feed"))
    first = at.confirm()
    at.row.wait_for()
    kept = sorted([first, at.confirm()])
    assert sorted((r.feedback, r.tag) for r in at.saved()) == [(text, "Feed") for text in kept]


def test_the_audit_takes_complete_reviews_and_deals_again_what_was_rubber_stamped(project, model, desk):
    rows = rows_of(("stamped", "Feed,BUG"), ("no tag at all", ""), ("a tag is missing", ""))
    run = judged(project, rows)
    review(project, "stamped", "BUG", "no", "second", reason="as the judge said", blind=False)
    drawn = [row.feedback for row in audit.draw(project, run.id, 3)]
    at = desk(run, state="audit")
    sees(at.page, "0 of 3 reviewed · 3 rows left, about 1 minute")
    for text in drawn:
        expect(at.row).to_have_text(text)
        expect(at.page.locator(".card")).not_to_contain_text(re.compile("Wrong|second"))
        if text == "a tag is missing":
            at.press("f")
            at.page.keyboard.type("feed")
            at.press("Enter")
        at.confirm()
    button(at.page, "Settle the differences").click()
    sees(at.page, "as the judge said")
    at.confirm("2")
    sees(at.page, "All done here.")
    assert len(project.read(audit.progress, run.id).complete) == 3
    assert {r.feedback: r.right_tags for r in at.saved() if isinstance(r, RightTags)} == {
        "stamped": ("Feed", "BUG"),
        "no tag at all": (),
        "a tag is missing": ("Feed",),
    }


def test_an_audit_and_a_comparison_hide_the_judge(project, new_run, desk):
    run, retagged = new_run(5), new_run(5, "Feed,Praise")
    drawn = [row.feedback for row in audit.draw(project, run.id, 2)]
    for shown, params, count in ((run, {"state": "audit"}, 2), (retagged, {"against": run.id}, 3)):
        at = desk(shown, **params)
        expect(at.page.locator(".verdict")).to_have_text([re.compile("Right")] * count)
        expect(at.page.locator(".card")).not_to_contain_text(re.compile("scripted|Wrong|unsure"))
        expect(at.page.get_by_text("History of this feedback")).to_have_count(0)
        if count == 2:
            assert [at.confirm() for _ in drawn] == drawn
        else:
            at.confirm()
            sees(at.page, "3 of 5 reviewed")
        at.saved()


def test_a_link_reopens_the_view_and_the_table_undoes_in_one_step(project, model, desk):
    rows = [
        Row(
            str(n),
            f"{'排序' if n % 2 else '搜索'}不对 {n}",
            ("Feed", "BUG"),
            {"channel": "web" if n < 6 else "app"},
        )
        for n in range(10)
    ]
    at = desk(judged(project, rows), column="channel", value="web")
    choose(at.page, re.compile("Tag$"), "BUG")
    settle(at.page)
    enter(at.page, "Text", "排序")
    sees(at.page, "0 of 3 reviewed")
    at.page.get_by_text("Table", exact=True).click()
    sees(at.page, "3 distinct feedback")

    at.open(at.page.url)
    sees(at.page, "3 distinct feedback")
    tick(at.page.get_by_test_id("stDataFrame"))
    sees(at.page, "3 selected")
    button(at.page, "Mark right").click()
    sees(at.page, "Saved 3 reviews.")
    assert [(r.feedback[-1], r.tag, r.verdict) for r in at.stored()] == [(n, "BUG", "yes") for n in "135"]
    button(at.page, "Undo").click()
    sees(at.page, "Undone.")
    assert at.stored() == []


def test_a_stale_table_saves_nothing_and_an_untagged_row_is_reviewed_in_the_queue(project, model, desk):
    run = judged(project, rows_of(("seen by another", "Feed"), ("has no tags", "")))
    at = desk(run, view="table")
    settle(at.page)
    review(project, "seen by another", "Feed", "no", "second")
    tick(at.page.get_by_test_id("stDataFrame"))
    sees(at.page, "2 selected")
    button(at.page, "Mark right").click()
    sees(at.page, "Nothing was saved")
    assert said(at.stored(), "Feed") == {"seen by another": "no"}

    at.page.get_by_text("One at a time").click()
    sees(at.page, "The tagger gave this row no tag.")
    at.confirm()
    sees(at.page, "2 of 2 reviewed")
    assert [(r.right_tags, r.blind) for r in at.saved() if isinstance(r, RightTags)] == [((), False)]


def test_a_step_left_unsent_arrives_later_and_yields_to_a_newer_review(project, new_run, desk):
    at = desk(new_run(3, "BUG"))
    at.page.evaluate("window.cut = true")
    kept, revised = at.confirm("1"), at.confirm("1")
    url, context = at.page.url, at.page.context
    at.page.close()
    review(project, revised, "BUG", "no", "first")
    at.page = context.new_page()
    at.open(url)
    assert said(at.saved(), "BUG") == {kept: "yes", revised: "no"}


def test_a_saved_review_survives_a_kill_and_an_unsent_one_follows_the_restart(app, project, new_run, desk):
    at = desk(new_run(5))
    saved = at.confirm()
    at.saved()
    app.kill()
    assert said(at.stored(), "BUG") == {saved: "no"}
    unsent = at.confirm("2")
    in_hand = at.text
    at.press("2")
    expect(at.page.locator(".status")).to_have_text("Saving…")
    app.start()
    assert said(at.saved(), "BUG") == {saved: "no", unsent: "yes"}
    assert at.confirm() == in_hand
    assert said(at.saved(), "BUG")[in_hand] == "yes"
    assert query(project, "PRAGMA integrity_check") == [("ok",)]


_SENT_WHILE_PRESSING = """async () => {
  const send = WebSocket.prototype.send, times = [];
  WebSocket.prototype.send = () => times.push(Date.now());
  for (let presses = 0; presses < 6; presses++) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    await new Promise((done) => setTimeout(done, 500));
  }
  WebSocket.prototype.send = send;
  return times;
}"""


def test_a_server_that_has_not_answered_is_given_time_and_then_gets_every_review(new_run, desk):
    at = desk(new_run(9, "BUG"))
    times = at.page.evaluate(_SENT_WHILE_PRESSING)
    assert all(later - earlier > 1_500 for earlier, later in pairwise(times))
    assert len(at.saved()) == 6
