import io
import json
from itertools import product

import pytest

from faithfulness.domain import Review, RightTags, Row
from faithfulness.review import review_import
from faithfulness.runs import corrections, exporting
from tests.support import imported, judged, review

# The tagger calls every complaint about money "Login", and is right about the rest.
SAID = {
    "Pricing": ["The price is too high", "It costs far too much", "Too expensive for me"],
    "Login": ["I cannot sign in", "My password is refused"],
    "Delivery": ["The parcel came late", "The courier lost my box"],
}
WHEN = ["today", "again", "this week", "as usual", "since May", "once more", "sadly", "right now", "lately"]
RIGHT = {f"{said} {when}.": tag for when, tag in product(WHEN, SAID) for said in SAID[tag]}
ROWS = [
    Row(str(n), text, ("Login" if tag == "Pricing" and n else tag,))
    for n, (text, tag) in enumerate(RIGHT.items())
]
REVIEWED, REST = ROWS[:42], ROWS[42:]


@pytest.fixture
def run(project):
    return judged(project, ROWS, "local")


def exported(project, run):
    stream = io.BytesIO()
    exporting.write_run(project, run, stream, "jsonl")
    return {record["id"]: record for record in map(json.loads, stream.getvalue().splitlines())}


def corrected(project, run, rows):
    found = exported(project, run)
    return [found[row.id]["corrected_tags"] for row in rows]


def review_completely(project, rows, right=lambda row: (RIGHT[row.feedback],)):
    review_import.import_reviews(project, [RightTags(row.feedback, right(row), "first") for row in rows])


def test_with_few_reviews_only_people_change_tags(project):
    run = judged(project, [*ROWS[:6], Row("x", "The parcel came late.", ("Delivery", "Dark mode"))], "local")
    review_completely(project, ROWS[1:2])
    found = exported(project, run)
    assert (found["x"]["corrected_tags"], found["x"]["supported_tags"]) == (
        ["Delivery", "Dark mode"],
        ["Delivery"],
    )
    assert (found["x"]["tag_changes"], found["1"]["corrected_tags"]) == ("unchanged", ["Pricing"])
    assert found["1"]["tag_changes"] == "Login: dropped by review\nPricing: added by review"
    assert "changes none until 30" in corrections.of_run(project, run.id).sentence


def test_once_reviews_bear_it_out_the_judge_drops_and_adds_but_people_still_win(project, run):
    review_completely(project, REVIEWED)
    assert corrected(project, run, REST) == [[RIGHT[row.feedback]] for row in REST]
    assert (
        exported(project, run)[REST[0].id]["tag_changes"]
        == "Login: dropped by judge\nPricing: added by judge"
    )
    assert "9 dropped, 9 added" in corrections.of_run(project, run.id).sentence

    review_completely(project, REST[:1], lambda row: ("Login",))
    review(project, REST[1].feedback, "Login", "yes", "first")
    review(project, REST[1].feedback, "Login", "no", "second")
    kept, disputed = corrected(project, run, REST[:2])
    assert kept == ["Login"] and "Login" in disputed


def test_it_changes_nothing_when_reviews_find_the_tagger_right(project, run):
    review_completely(project, REVIEWED, lambda row: row.tags)
    assert corrected(project, run, ROWS) == [list(row.tags) for row in ROWS]
    assert "The judge changed none" in corrections.of_run(project, run.id).sentence


def test_verdicts_on_predicted_tags_let_it_drop_but_not_add(project, run):
    verdicts = {row: "yes" if RIGHT[row.feedback] in row.tags else "no" for row in REVIEWED}
    review_import.import_reviews(
        project, [Review(row.feedback, row.tags[0], said) for row, said in verdicts.items()]
    )
    assert corrected(project, run, REST) == [
        [tag for tag in row.tags if tag == RIGHT[row.feedback]] for row in REST
    ]


def test_a_collection_of_rejections_proves_nothing(project, run):
    review_import.import_reviews(project, [Review(row.feedback, row.tags[0], "no") for row in REVIEWED])
    assert corrected(project, run, REST) == [list(row.tags) for row in REST]


def test_a_run_is_still_exported_where_the_encoder_cannot_be_loaded(project, monkeypatch, tmp_path):
    monkeypatch.setenv("FAITHFULNESS_ENCODER", str(tmp_path))
    run = imported(project, ROWS)
    review_completely(project, REVIEWED)
    assert corrected(project, run, ROWS) == [[RIGHT[row.feedback]] for row in REVIEWED] + [
        list(row.tags) for row in REST
    ]
    assert "could not be loaded" in corrections.of_run(project, run.id).sentence
