from faithfulness.domain import Case, RightTags
from faithfulness.review import review_import
from faithfulness.runs import reference, teaching
from faithfulness.store import tags
from tests.support import imported, review, rows_of

CRASHES = ["It crashes on start.", "The camera crashes it.", "It shuts down when I save."]


def reference_rows(project, run_id=None):
    with project.reading() as db:
        tag_list = tags.by_id(db)
        cases = reference.from_runs(db, run_id, tag_list)
        cases += reference.from_reviews(db, tag_list, len(cases))
    return {case.feedback: {tag.name for tag in case.tags} for case in cases}


def test_reviewed_feedback_joins_the_reference_with_the_tags_that_were_predicted(project):
    run = imported(project, rows_of(("Too dear.", "Pricing")))
    review(project, CRASHES[0], "Crash", "yes")
    review(project, CRASHES[0], "Pricing", "no")
    review(project, CRASHES[0], "Startup", "yes", added=True)
    review(project, CRASHES[1], "Crash", "yes", state="retired")
    assert reference_rows(project, run.id) == {"Too dear.": {"Pricing"}, CRASHES[0]: {"Crash", "Pricing"}}


def test_a_collection_of_mistakes_stays_out_of_the_reference_rows(project):
    for feedback in CRASHES:
        review(project, feedback, "Pricing", "no")
    review(project, "Too dear.", "Pricing", "yes")
    assert reference_rows(project) == {}


def test_reviewing_a_row_of_a_run_changes_no_reference_row_rows(project):
    imported(project, rows_of((CRASHES[0], "Crash")))
    review(project, CRASHES[0], "Crash", "yes")
    assert reference_rows(project) == {}


def test_a_judge_in_memory_takes_up_reviews_imported_since(project):
    def probabilities(run_id):
        judge, taught = teaching.local(project, run_id)
        tag_list = taught.by_id
        return judge.probabilities([Case("It freezes.", tuple(tag_list.values()))])

    rows = rows_of(("Too dear.", "Pricing"), ("It died.", "Crash"))
    kept, fresh = imported(project, rows), imported(project, rows[::-1], name="again")
    before = probabilities(kept.id)
    for feedback in CRASHES:
        review(project, feedback, "Crash", "yes")
    assert probabilities(kept.id) == probabilities(fresh.id) != before


def test_labelled_rows_that_no_tagger_has_seen_join_with_their_right_tags(project):
    review_import.import_reviews(project, [RightTags(feedback, ("Crash",), "first") for feedback in CRASHES])
    assert reference_rows(project) == {feedback: {"Crash"} for feedback in CRASHES}
