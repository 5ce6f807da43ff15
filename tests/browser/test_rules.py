"""From reasons to rules, to the judge and the tagger, and on to whether the new tagger is better."""

import csv
import io
from itertools import product

from playwright.sync_api import expect

from faithfulness.domain import RightTags
from faithfulness.review import review_import
from faithfulness.store import rules
from tests.browser.steps import (
    as_csv,
    button,
    check,
    download,
    field,
    go_to,
    run_card,
    sees,
    settle,
    tag_card,
    upload,
    visit,
)
from tests.model_server import prompt_of
from tests.support import imported, review, rows_of, taught

pytest_plugins = ["tests.browser.shared_app"]

REASON = "Waiting too long counts as a bug."
TOPICS = ["scroll", "login", "photos", "search", "export", "typing", "videos", "backup", "sharing", "payment"]


def test_a_reason_given_on_three_rows_becomes_a_rule_for_the_judge_and_the_tagger(page, site, data, llm):
    visit(page, site)
    for topic in TOPICS[:3]:
        check(page, f"Slow {topic}", "BUG")
        expect(page.locator(".tf-feedback")).to_have_text(f"Slow {topic}")
        settle(page)
        card = tag_card(page, "BUG")
        card.get_by_role("textbox").first.fill(REASON)
        button(card, "Override").click()
        expect(button(card, "Undo")).to_be_enabled()
        settle(page)

    go_to(page, "Tags")
    page.get_by_role("link", name="BUG", exact=True).click()
    sees(page, "Given on 3 rows")
    button(page, "Make it a rule").click()
    sees(page, "It is a rule now.")
    expect(button(page, "Make it a rule")).to_have_count(0)

    page.get_by_role("link", name="All tags").click()
    page.get_by_role("radio", name="The tagger's prompt").click()
    button(page, "Write the prompt").click()
    expect(page.get_by_test_id("stCode")).to_contain_text(f"Rule: {REASON}")

    go_to(page, "Check", "Are these tags right?")
    check(page, "Slow menus", "BUG")
    expect(page.locator(".tf-feedback")).to_have_text("Slow menus")
    assert f'"rule":"{REASON}"' in prompt_of(llm.verdict_requests[-1])


def test_the_prompts_test_rows_lead_to_compares_answer_with_no_further_review(page, site, data):
    complaints = {"{} lags": "Slow", "Ages for {}": "Slow", "{} broke": "BUG", "Error: {}": "BUG"}
    truth = {form.format(topic): complaints[form] for form, topic in product(complaints, TOPICS)}
    imported(data, rows_of(*((text, "BUG") for text in truth)))
    review_import.import_reviews(data, [RightTags(text, (tag,)) for text, tag in truth.items()])
    visit(page, site, "tags?view=tagger")
    button(page, "Write the prompt").click()
    prompt = download(page, "Download the prompt").decode()
    file = io.StringIO(download(page, "Download the test rows").decode("utf-8-sig"))
    texts = [row["feedback"] for row in csv.DictReader(file)]
    assert '-> {"tags": ["Slow"]}' in prompt
    assert [text for text in texts if text in prompt] == []

    for name, tagger in (("old", lambda text: "BUG"), ("new", truth.get)):
        visit(page, site, "runs?view=import")
        answers = ((text, f'{{"tags": ["{tagger(text)}"]}}') for text in texts)
        upload(page, f"{name}.csv", as_csv(("feedback", "answer"), *answers))
        button(page, "Judge all rows").click()
        expect(run_card(page, name)).to_be_visible()
    go_to(page, "Compare", "Is the new tagger")
    sees(page, "The new run's tags are better")
    sees(page, f"The runs share {len(texts)} pieces")
    expect(button(page, "Review the")).to_have_count(0)


def test_a_draft_is_priced_tested_and_only_then_used(page, site, data, llm):
    for topic in TOPICS:
        review(data, topic, "BUG", "no")
    review(data, "Everything crawls", "BUG", "yes", reason=REASON, override=True)
    for topic in TOPICS[:6]:
        review(data, topic[::-1], "BUG", "no")
    visit(page, site, "tags?tag=1")
    button(page, "Draft rules").click()
    sees(page, "Expect about: 1 request")
    assert not llm.requests
    button(page, "Send").click()
    sees(page, "Draft, not in use")
    button(page, "Test it first").last.click()
    button(page, "Test it now").click()
    sees(page, "It made no difference. Of 12 reviewed rows")
    assert not data.read(rules.in_use)

    page.keyboard.press("Escape")
    button(page, "Accept").click()
    button(page, "Reword").click()
    field(page, "Rule").fill(REASON)
    button(page, "Save rule").click()
    sees(page, "Saved.")
    [_draft, wording] = data.read(rules.history)
    assert (wording.rule.text, len(wording.rests_on)) == (REASON, 5)


def test_the_best_few_are_tested_before_the_rest_are_retired(page, site, data):
    for topic in TOPICS:
        review(data, f"It crashes on {topic}", "BUG", "yes")
    visit(page, site, "tags?tag=1&view=examples")
    button(page, "Keep the best few").click()
    expect(button(page, "Test it now")).to_be_visible()
    expect(button(page, "Retire the other")).to_have_count(0)
    button(page, "Test it now").click()
    sees(page, "Of 10 reviewed rows")
    assert len(taught(data)) == 10
    button(page, "Retire the other 6").click()
    sees(page, "Retired 6.")
    assert len(taught(data)) == 4
