import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from faithfulness.cli import main
from faithfulness.domain import Review, RightTags, Row, Tag
from faithfulness.library import tag_list
from faithfulness.quality import advice, audit, comparison, precision, report, succession, trend, trust
from faithfulness.review import review_import
from faithfulness.store import feedback, quoted, runs
from tests.support import imported, judged, review, rows_of

MONDAY = date(2026, 11, 16)
# BUG is right on one row in four, and Editor on all. So five tags in eight are right.
ROWS = [
    Row(str(n), f"feedback {n}", ("BUG", "Editor"), {"when": str(MONDAY + timedelta(n // 15))})
    for n in range(200)
]


def is_right(feedback, tag):
    return tag != "BUG" or int(feedback.split()[1]) % 4 == 0


def label(project, rows):
    review_import.import_reviews(
        project,
        [
            Review(row.feedback, tag, "yes" if is_right(row.feedback, tag) else "no", reviewer="first")
            for row in rows
            for tag in row.tags
        ],
    )


def test_reviews_outside_an_audit_give_no_precision(project, model):
    run = judged(project, ROWS)
    label(project, ROWS[:100])
    found = precision.of_run(project, run.id)
    assert (found.precision, found.supported) == (None, 0.5)
    assert all(tag.precision is None for tag in found.by_tag)


def test_drawing_again_extends_the_audit(project):
    run = imported(project, [*ROWS[:30], Row("x", "", ("BUG",)), Row("y", "no tags", ())])
    first = audit.draw(project, run.id, 10)
    assert audit.draw(project, run.id, 5) == first == audit.draw(project, run.id, 20)[:10]
    assert {row.id for row in audit.draw(project, run.id, 999)} == {"y", *(row.id for row in ROWS[:30])}


def test_only_the_unbroken_start_of_an_audit_counts(project):
    run = imported(project, ROWS)
    drawn = audit.draw(project, run.id, 80, seed=1)
    label(project, drawn[:5] + drawn[6:])
    assert precision.of_run(project, run.id).precision is None

    label(project, [drawn[5]])
    found = precision.of_run(project, run.id)
    assert found.precision.low < 5 / 8 < found.precision.high
    assert [tag.tag.name for tag in found.by_tag] == ["BUG", "Editor"]

    review(project, drawn[40].feedback, "Editor", "no", "second")
    assert len(precision.of_run(project, run.id).audit.usable) == 40


def test_a_full_audit_is_exact_and_counts_repeats(project):
    rows = rows_of(*[("feedback 1", "BUG")] * 3, ("feedback 4", "BUG"))
    run = imported(project, rows)
    label(project, audit.draw(project, run.id, 4))
    assert report.as_record(report.of_run(project, run.id))["precision"] == {
        "estimate": 0.25,
        "low": 0.25,
        "high": 0.25,
    }


def test_a_report_is_narrowed_with_probabilities_that_have_learned_the_audit(project, model):
    # BUG is always wrong here and Editor always right, which a judge can learn.
    run = judged(project, [replace(row, tags=("BUG" if n % 2 else "Editor",)) for n, row in enumerate(ROWS)])
    label(project, audit.draw(project, run.id, 60, seed=2))
    plain, narrowed = (made(project, run.id).quality.precision for made in (report.of_run, report.up_to_date))
    assert narrowed.width < plain.width
    assert narrowed.low < 1 / 2 < narrowed.high
    assert not report.can_be_narrowed(project, run.id)


def test_trends_follow_the_files_dates_and_earlier_runs(project):
    earlier, run = imported(project, ROWS[:100], "earlier"), imported(project, ROWS, "later")
    for each in (earlier, run):
        label(project, audit.draw(project, each.id, 100, seed=3))
    by_date, by_run = trend.of_run(project, run.id)
    assert (by_date.by, [point.label for point in by_date.points]) == ("week", ["2026-11-16", "2026-11-23"])
    assert [point.label for point in by_run.points] == ["earlier", "later"]
    assert by_run.points[0].precision.estimate == 5 / 8


def test_added_tags_show_confusions_and_misses(project):
    tag_list.import_tags(project, [Tag("BUG", "type"), Tag("Wish", "type"), Tag("Search", "module")])
    run = imported(project, rows_of(("slow", "BUG")))
    review(project, "slow", "BUG", "no")
    review(project, "slow", "Wish", "yes", added=True)
    review(project, "slow", "Search", "yes", added=True)
    found = precision.of_run(project, run.id)
    assert list(map(advice.mistake, found.mistakes)) == ["BUG, should be Wish", "Search was missed"]


def test_a_wrong_tag_is_counted_whole_when_its_swaps_are_too_rare_to_list(project):
    run = imported(project, rows_of(*((f"row {n}", "BUG") for n in range(12))))
    for n in range(12):
        review(project, f"row {n}", "BUG", "no")
        if n > 3:
            review(project, f"row {n}", f"Other {n}", "yes", added=True)
    found = precision.of_run(project, run.id).mistakes
    assert advice.mistake(found[0]) == "BUG does not belong"
    assert sum(len(mistake.feedback_ids) for mistake in found if mistake.wrong) == 12


def test_the_html_report_quotes_as_text_and_fetches_nothing(project):
    run = imported(project, rows_of(*((f"<img/src=x> {4 * n + 1}", "BUG") for n in range(30))), "<script>")
    label(project, audit.draw(project, run.id, 30))
    html = report.as_html(report.of_run(project, run.id))
    assert "&lt;img/src=x&gt;" in html
    assert not any(live in html for live in ("<img", "<script", "<link", "href="))


def test_agreement_keeps_the_audit_apart(project, model):
    run = judged(project, ROWS)
    drawn = audit.draw(project, run.id, 20)
    label(project, drawn + [row for row in ROWS if row.id not in {d.id for d in drawn}][:7])
    in_audit, elsewhere = trust.agreement_in(project, run.id)
    assert (in_audit.tags, elsewhere.tags, in_audit.caught.estimate) == (40, 14, 1)


def test_a_comparison_queues_only_differing_rows_and_reuses_reviews(project):
    better = [replace(row, tags=("Editor",)) if n % 4 == 1 else row for n, row in enumerate(ROWS)]
    old, new = imported(project, ROWS, "old"), imported(project, better, "new")
    label(project, ROWS[:8])
    found = comparison.compare(project, old.id, new.id)
    assert (found.shared, found.differing, len(found.unreviewed), found.precision.change) == (
        200,
        50,
        48,
        None,
    )

    label(project, ROWS[1::4])
    found = comparison.compare(project, old.id, new.id)
    [change] = found.by_tag
    assert (change.tag.name, change.lost.total, change.better.total, change.worse.total) == ("BUG", 50, 50, 0)
    assert 0 < found.precision.change.low <= 250 / 350 - 250 / 400 <= found.precision.change.high

    label(project, audit.draw(project, old.id, 200))
    assert comparison.compare(project, old.id, new.id).precision.change.estimate == pytest.approx(
        250 / 350 - 250 / 400
    )


def test_a_comparison_counts_each_repeat_with_its_own_tags(project):
    old = imported(project, rows_of(*[("闪退", "Crash")] * 49, ("闪退", "Crash,Billing")), "old")
    new = imported(project, rows_of(*[("闪退", "Crash")] * 50), "new")
    review(project, "闪退", "Crash", "yes")
    review(project, "闪退", "Billing", "no")
    found = comparison.compare(project, old.id, new.id)
    assert found.precision.change.estimate == pytest.approx(1 - 50 / 51)
    assert [(change.tag.name, change.lost.total) for change in found.by_tag] == [("Billing", 1)]


def test_a_report_says_what_undermines_its_figure(project):
    run = imported(project, ROWS)
    drawn = audit.draw(project, run.id, 40)
    label(project, drawn)
    review(project, drawn[30].feedback, "Editor", "no", "second")
    tag_list.import_tags(project, [Tag("BUG", definition="Only crashes.")])
    made = report.of_run(project, run.id)
    for text in (report.as_text(made), report.as_html(made)):
        assert all(
            said in text
            for said in ("400 tags are unjudged", "disagree on 1 audit row", "40 audit rows were")
        )


def complete(project, rows, **more):
    right = [tuple(tag for tag in row.tags if is_right(row.feedback, tag)) for row in rows]
    review_import.import_reviews(
        project, [RightTags(row.feedback, tags, **more) for row, tags in zip(rows, right, strict=True)]
    )


def test_complete_reviews_answer_a_comparison_at_once_but_for_rows_that_a_prompt_quoted(project):
    imported(project, ROWS, "week")
    complete(project, ROWS[:84], blind=False)
    project.write(quoted.add, [project.read(feedback.find, row.feedback) for row in ROWS[80:84]])
    better = [replace(row, tags=("Editor",)) if n % 4 == 1 else row for n, row in enumerate(ROWS[:84])]
    old, new = imported(project, ROWS[:84], "old"), imported(project, better, "new")
    imported(project, rows_of(("next week", "BUG")), "unrelated")
    assert succession.rivals(project, project.read(runs.newest_first)) == (old, new)

    printed = CliRunner().invoke(main, ["compare", "old", "new", "--format", "json"])
    found = json.loads(printed.stdout)
    assert (found["outcome"], found["shared"], found["quoted"], found["unreviewed"]) == ("better", 80, 4, 0)
    assert (found["precision"]["old"], found["precision"]["new"]) == pytest.approx((100 / 160, 100 / 140))
    assert (found["recall"]["old"], found["recall"]["new"]) == (1, 1)


def test_tagging_less_raises_precision_but_does_not_win(project):
    old = imported(project, ROWS, "old")
    new = imported(project, [replace(row, tags=("Editor",)) for row in ROWS], "new")
    drawn = {row.id for row in audit.draw(project, old.id, 60, seed=1)}
    complete(project, [row for row in ROWS if row.id in drawn])
    found = comparison.compare(project, old.id, new.id)
    assert (found.outcome, found.reviewed) == ("stricter", 60)
    assert found.precision.change.low > 0 > found.recall.change.high
    assert found.recall.change.low < -50 / 250 < found.recall.change.high
    assert "misses more" in CliRunner().invoke(main, ["compare", "old", "new"]).stdout
