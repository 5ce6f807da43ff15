import json
import random
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from faithfulness.cli import main
from faithfulness.domain import RightTags, Row, Tag
from faithfulness.library import tag_list
from faithfulness.quality import audit, changes, counts, digest, precision, quotes
from faithfulness.quality.scope import Scope
from faithfulness.review import review_import
from faithfulness.store import reviews, runs, tags
from tests.support import imported

MONDAY = date(2026, 11, 16)
USUAL = {"Editor": 200, "Drafts": 150, "Search": 141, "Billing": 9}
RISEN = USUAL | {"Search": 103, "Billing": 47}


def careless(tag, n):
    """Takes half of Drafts for Editor, and leaves one row in five of Search untagged."""
    if tag == "Search" and n % 5 == 0:
        return ()
    return ("Editor",) if tag == "Drafts" and n % 2 else (tag,)


def careful(tag, n):
    return (tag,)


def week(number, truth=USUAL, tagger=careless):
    """A row's feedback begins with its true tag. Billing comes from the web alone."""
    rows = [
        Row(
            f"{tag}{n}",
            f"{tag} {number} {n}",
            tagger(tag, n),
            {
                "when": f"{MONDAY + timedelta(7 * number + n % 7)} 09:{n % 60:02}",
                "platform": "web" if tag == "Billing" or n % 3 == 0 else "phone",
            },
        )
        for tag, count in truth.items()
        for n in range(count)
    ]
    return random.Random(number).sample(rows, len(rows))


def label(project, rows, **more):
    review_import.import_reviews(
        project, [RightTags(row.feedback, (row.feedback.split()[0],), "first", **more) for row in rows]
    )


def audited(project, rows, name, size=200, seed=3):
    run = imported(project, rows, name)
    label(project, audit.draw(project, run.id, size, seed=seed))
    return run


def by_name(project, run, **scope):
    return {count.tag.name: count for count in counts.of_scope(project, Scope(run.id, **scope)).by_tag}


def holds(found, truth):
    return all(found[tag].interval.low <= true <= found[tag].interval.high for tag, true in truth.items())


def moved(found):
    return {change.now.tag.name: change.moved for change in found.movers}


def command(*args):
    return CliRunner().invoke(main, args, catch_exceptions=False)


def test_with_no_audit_the_count_is_the_taggers_with_no_interval(project):
    imported(project, [*week(0), Row("x", "", ("Editor",))], "week")
    first, *_others = json.loads(command("counts", "week", "--format", "json").stdout)["counts"]
    assert first == {
        "tag": "Editor",
        "tagged": 275,
        "estimate": 275,
        "low": None,
        "high": None,
        "parent": None,
    }
    assert json.loads(command("report", "week", "--format", "json").stdout)["recall"] is None
    assert "Unchecked" in command("counts", "week").stdout


def test_an_audit_puts_back_missed_tags_as_well_as_taking_out_wrong_ones(project):
    run = audited(project, week(0), "week")
    found = by_name(project, run)
    assert list(found) == ["Editor", "Drafts", "Search", "Billing"]
    assert holds(found, USUAL)
    assert (found["Drafts"].tagged, found["Drafts"].estimate) == (75, pytest.approx(150, abs=20))
    quality = precision.of_run(project, run.id)
    assert quality.recall.low < (500 - 75 - 29) / 500 < quality.recall.high
    assert quality.recall.trials == 200


def test_a_run_that_is_reviewed_whole_is_exact_without_a_draw_and_counts_repeats(project):
    rows = week(0, {"Drafts": 6, "Search": 5})
    run = imported(project, rows + [row for row in rows if row.id == "Drafts1"] * 3)
    label(project, rows)
    found = by_name(project, run)
    assert {name: digest.figure(count) for name, count in found.items()} == {
        "Drafts": "9 (exact)", "Search": "5 (exact)", "Editor": "0 (exact)",
    }  # fmt: skip
    quality = precision.of_run(project, run.id)
    assert (quality.precision.estimate, quality.recall.estimate) == (7 / 13, 7 / 14)
    assert quality.precision.width == quality.recall.width == 0


def test_reviews_that_are_not_a_blind_fair_sample_give_no_interval(project):
    rows = week(0)
    run = imported(project, rows)
    label(project, [row for row in rows if row.id in ("Drafts1", "Drafts3")])
    label(project, audit.draw(project, run.id, 100, seed=1), blind=False)
    found = by_name(project, run)
    assert (found["Drafts"].estimate, found["Drafts"].interval) == (77, None)


def test_undoing_a_review_changes_the_count_at_once(project):
    rows = week(0, {"Drafts": 4})
    run = imported(project, rows)
    label(project, rows)
    assert by_name(project, run)["Drafts"].estimate == 4
    with project.writing() as db:
        reviews.undo(db, db.execute("SELECT token FROM actions").fetchone()[0])
    assert (by_name(project, run)["Drafts"].estimate, by_name(project, run)["Drafts"].interval) == (2, None)


def test_next_week_borrows_the_audit_and_its_rise_is_flagged_and_kept(project):
    audited(project, week(0), "first")
    run = imported(project, week(1, RISEN), "second")
    found = by_name(project, run)
    assert holds(found, RISEN)
    assert found["Billing"].estimate >= 45
    assert moved(changes.since_last(project, Scope(run.id)))["Billing"] == "up"
    assert "200 audited rows of first" in digest.footing(counts.of_scope(project, Scope(run.id)))[0]
    quality = precision.of_run(project, run.id)
    assert all(tag.precision.borrowed for tag in quality.by_tag)
    assert (quality.precision, quality.usual) == (None, pytest.approx((396 / 471, 396 / 500), abs=0.06))

    printed = json.loads(command("counts", "second", "--against", "first", "--format", "json").stdout)
    assert {count["tag"]: count["moved"] for count in printed["counts"]}.items() >= {
        "Billing": "up", "Editor": None, "Drafts": None,
    }.items()  # fmt: skip
    assert command("counts", "second", "--format", "csv").stdout.splitlines()[1].startswith('"Editor",275,')
    assert "▲ Billing: from " in command("report", "second", "--format", "chat").stdout


def test_a_week_before_the_first_audit_borrows_from_it(project):
    run = imported(project, week(0), "first")
    audited(project, week(1), "second")
    assert holds(by_name(project, run), USUAL)


def test_a_marked_change_of_tagger_ends_borrowing_and_flags_nothing(project):
    audited(project, week(0), "first")
    run = imported(project, week(1, tagger=careful), "second")
    assert by_name(project, run)["Drafts"].estimate > 170
    project.write(runs.mark_new_tagger, run.id, True)
    assert (by_name(project, run)["Drafts"].estimate, by_name(project, run)["Drafts"].interval) == (150, None)
    found = changes.since_last(project, Scope(run.id))
    assert (moved(found), digest.verdict(found).split(" since")[0]) == ({}, "The tagger changed")
    project.write(runs.mark_new_tagger, run.id, False)
    assert by_name(project, run)["Drafts"].interval


def test_a_new_audit_that_contradicts_the_old_wins_then_and_in_later_weeks(project):
    audited(project, week(0), "first")
    second = audited(project, week(1, tagger=careful), "second", 80)
    third = imported(project, week(2, tagger=careful), "third")
    for run in (second, third):
        found = counts.of_scope(project, Scope(run.id))
        assert found.footing.contradicted.name == "first"
        assert by_name(project, run)["Drafts"].estimate == pytest.approx(150, abs=2)
    assert moved(changes.since_last(project, Scope(second.id))) == {}


def test_another_tagger_over_the_same_rows_inherits_the_audit_and_is_no_new_week(project):
    first = audited(project, week(0), "first")
    rerun = imported(project, week(0, tagger=careful), "rerun")
    assert precision.of_run(project, rerun.id).precision.estimate == 1
    assert by_name(project, rerun)["Drafts"].estimate == 150
    assert moved(changes.between(project, Scope(first.id), Scope(rerun.id))) == {}
    second = imported(project, week(1), "second")
    assert [each.run.name for each in changes.history(project, Scope(second.id))] == ["first", "second"]


def test_another_tagger_over_unaudited_rows_is_not_corrected_for_the_old_ones_mistakes(project):
    audited(project, week(0), "first")
    imported(project, week(1), "second")
    same = imported(project, week(1), "the same tagger")
    assert by_name(project, same)["Drafts"].estimate > 120
    found = by_name(project, imported(project, week(1, tagger=careful), "another tagger"))
    assert {name: (count.estimate, count.interval) for name, count in found.items()} == {
        name: (true, None) for name, true in USUAL.items()
    }


def test_weeks_follow_their_dates_whatever_the_order_of_import(project):
    third, first, second = (
        imported(project, week(n, truth), name)
        for n, truth, name in [(2, RISEN, "third"), (0, USUAL, "first"), (1, USUAL, "second")]
    )
    undated = imported(project, [replace(row, columns={}) for row in week(3)], "undated")
    in_order = [each.run.name for each in changes.history(project, Scope(undated.id))]
    assert in_order == ["first", "second", "third", "undated"]
    assert moved(changes.since_last(project, Scope(third.id)))["Billing"] == "up"
    assert changes.since_last(project, Scope(second.id)).before.run.name == "first"
    assert changes.since_last(project, Scope(first.id)) is None


def test_a_week_imported_late_does_not_reach_across_a_change_of_tagger(project):
    run = imported(project, week(1, tagger=careful), "second")
    project.write(runs.mark_new_tagger, run.id, True)
    audited(project, week(0), "first")
    assert (by_name(project, run)["Drafts"].estimate, by_name(project, run)["Drafts"].interval) == (150, None)
    assert not changes.since_last(project, Scope(run.id)).same_tagger


def test_a_tag_newer_than_the_audit_is_unchecked_and_not_taken_for_wrong(project):
    audited(project, week(0), "first")
    found = by_name(project, imported(project, week(1, USUAL | {"Login": 30}), "second"))
    assert (found["Login"].estimate, found["Login"].interval) == (30, None)
    assert found["Drafts"].interval


def test_a_column_or_a_week_of_the_file_narrows_the_count(project):
    rows = week(0) + week(1, RISEN)
    run = audited(project, rows, "both", 300, seed=4)
    on_the_web = Counter(row.feedback.split()[0] for row in rows if row.columns["platform"] == "web")
    assert holds(by_name(project, run, column="platform", values=("web",)), on_the_web)
    later = Scope(run.id, week=MONDAY + timedelta(7))
    assert moved(changes.since_last(project, later))["Billing"] == "up"
    assert [each.rows for each in changes.history(project, later)] == [500, 500]

    printed = command("counts", "both", "--where", "platform=web", "--format", "json")
    assert json.loads(printed.stdout)["rows"] == on_the_web.total()
    for condition, remedy in [
        ("platform=tv", "phone, web"),
        ("os=web", "when, platform"),
        ("web", "COLUMN="),
    ]:
        refused = command("counts", "both", "--where", condition)
        assert (refused.exit_code, remedy in refused.stderr) == (2, True)


def test_a_parent_totals_its_children_with_an_interval_of_its_own(project):
    run = audited(project, week(0), "week")
    with project.writing() as db:
        parent = tags.add(db, ["Writing"])["Writing"]
        db.execute("UPDATE tags SET parent_id = ? WHERE name IN ('Editor', 'Drafts')", [parent])
    found = by_name(project, run)
    assert [(name, count.depth) for name, count in found.items()][:3] == [
        ("Writing", 0), ("Editor", 1), ("Drafts", 1),
    ]  # fmt: skip
    writing, editor, drafts = found["Writing"], found["Editor"], found["Drafts"]
    assert (writing.tagged, writing.estimate) == (350, editor.estimate + drafts.estimate)
    # Taking one child for the other changes nothing of their sum.
    assert writing.interval.low <= 350 <= writing.interval.high < writing.interval.low + drafts.interval.width


def test_a_report_fails_its_bar_once_a_definition_has_changed(project, tmp_path):
    audited(project, week(0, tagger=careful), "week", 50)
    output = tmp_path / "report.html"
    assert (
        command("report", "week", "--fail-under", "0.8", "--format", "html", "--output", output).exit_code
        == 0
    )
    assert output.read_text(encoding="utf-8").index("Counts") < output.read_text(encoding="utf-8").index(
        "are right"
    )
    tag_list.import_tags(project, [Tag("Editor", definition="Only typing.")])
    failed = command("report", "week", "--fail-under", "0.8")
    assert (failed.exit_code, "older than a tag's definition" in failed.stderr) == (1, True)


def test_a_first_file_of_several_weeks_says_what_rose_in_its_last(project):
    run = imported(project, week(0) + week(1) + week(2, RISEN), "quarter")
    assert "In the week of 2026-11-30, against the week of 2026-11-23" in command("report", "quarter").stdout
    assert moved(changes.since_last(project, Scope(run.id)))["Billing"] == "up"
    assert len(changes.history(project, Scope(run.id))) == 3
    assert "moved" not in json.loads(command("report", "quarter", "--format", "json").stdout)["counts"][0]


def test_quotes_leave_out_rows_found_wrong_and_take_in_those_that_were_missed(project):
    rows = week(0, {"Editor": 2, "Drafts": 2})
    run = imported(project, rows)
    label(project, rows)
    found = counts.of_scope(project, Scope(run.id))
    quoted = quotes.typical(project, found, found.by_tag)
    assert {count.tag.name: sorted(quoted[count.tag.id]) for count in found.by_tag} == {
        "Editor": ["Editor 0 0", "Editor 0 1"],
        "Drafts": ["Drafts 0 0", "Drafts 0 1"],
    }
