from faithfulness.domain import Case
from faithfulness.usecases import judges
from tests.support import imported, review, rows_of

CRASHES = ["It crashes on start.", "The camera crashes it.", "It shuts down when I save."]


def background(store, run_id=None):
    with store.reading() as db:
        return {case.feedback: {tag.name for tag in case.tags} for case in judges.background_of(db, run_id)}


def test_reviewed_feedback_joins_the_background_with_the_tags_that_were_predicted(store):
    run = imported(store, rows_of(("Too dear.", "Pricing")))
    review(store, CRASHES[0], "Crash", "yes")
    review(store, CRASHES[0], "Pricing", "no")
    review(store, CRASHES[0], "Startup", "yes", added=True)
    review(store, CRASHES[1], "Crash", "yes", state="retired")
    assert background(store, run.id) == {"Too dear.": {"Pricing"}, CRASHES[0]: {"Crash", "Pricing"}}


def test_a_collection_of_mistakes_stays_out_of_the_background(store):
    for feedback in CRASHES:
        review(store, feedback, "Pricing", "no")
    review(store, "Too dear.", "Pricing", "yes")
    assert background(store) == {}


def test_reviewing_a_row_of_a_run_changes_no_background(store):
    imported(store, rows_of((CRASHES[0], "Crash")))
    review(store, CRASHES[0], "Crash", "yes")
    assert background(store) == {}


def test_a_judge_in_memory_takes_up_reviews_imported_since(store):
    def probabilities(run_id):
        judge, tag_list = judges.local(store, run_id)
        return judge.probabilities([Case("It freezes.", tuple(tag_list.values()))])

    rows = rows_of(("Too dear.", "Pricing"), ("It died.", "Crash"))
    kept, fresh = imported(store, rows), imported(store, rows[::-1], name="again")
    before = probabilities(kept.id)
    for feedback in CRASHES:
        review(store, feedback, "Crash", "yes")
    assert probabilities(kept.id) == probabilities(fresh.id) != before
