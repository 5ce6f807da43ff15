import pytest

from faithfulness.domain import RightTags
from faithfulness.files.reviews import read_reviews, review_records
from faithfulness.review import reviewing
from faithfulness.review.review_import import import_reviews
from faithfulness.runs import teaching
from faithfulness.store import complete_reviews, tags
from faithfulness.store.reviews import NewReview
from tests.files.test_writing import FORMATS, written
from tests.support import imported, query, review, rows_of, taught


@pytest.fixture(autouse=True)
def run(project):
    project.write(tags.add, ["Speed", "BUG", "Billing"])
    return imported(project, rows_of(("slow", "BUG,Speed"), ("hello", ""), ("charged twice", "BUG")))


def load(project, text, name="labels.csv"):
    return import_reviews(project, read_reviews(text.encode(), name))


def right_tags(project):
    found = teaching.current(project).complete_reviews
    return {each.case.feedback: {tag.name for tag in each.right_tags} for each in found}


LABELS = "feedback,right_tags\nslow,Speed\nhello,\ncharged twice,BUG; Billing"


def test_right_tags_decide_every_tag_once(project):
    assert [load(project, LABELS) for _ in range(2)] == [3, 0]
    assert right_tags(project) == {"slow": {"Speed"}, "hello": set(), "charged twice": {"BUG", "Billing"}}
    assert taught(project)["slow", "BUG"] == "no"
    assert query(project, "SELECT name FROM reviews JOIN tags ON tags.id = tag_id WHERE added") == [
        ("Billing",)
    ]
    assert len(project.read(complete_reviews.covered, blind=True)) == 3


def test_a_changed_list_is_new_and_an_old_one_leaves_a_correction_alone(project):
    labels = "feedback,right_tags,reviewer\nslow,{},first"
    assert [load(project, labels.format(right)) for right in ("Speed", "", "", "BUG")] == [1, 1, 0, 1]
    assert right_tags(project) == {"slow": {"BUG"}}
    result = teaching.current(project).complete_reviews[0]
    reviewing.save(project, [NewReview(result.case.id, result.right_tags[0].id, "first", "no")])
    assert load(project, labels.format("BUG")) == 0
    assert right_tags(project) == {"slow": set()}


def test_two_peoples_lists_in_one_file_dispute_where_they_differ(project):
    load(project, "feedback,right_tags,reviewer\nslow,Speed,first\nslow,Speed; Billing,second")
    assert taught(project) == {("slow", "Speed"): "yes", ("slow", "BUG"): "no"}
    assert right_tags(project) == {}


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_keeps_them_complete(workspace, project, format):
    load(project, LABELS)
    import_reviews(project, [RightTags("seen", ("BUG",), "second", blind=False)])
    review(project, "slow", "Billing", "yes", "second", replaces="all")
    review(project, "charged twice", "Listed later", "yes")
    project.write(tags.add, [f"One of many {n}" for n in range(60)])
    review(project, "other", "Listed later", "yes")
    data = written(format, *review_records(reviewing.exported(project)))
    given = read_reviews(data, f"reviews.{format}")
    assert import_reviews(project, given) == 0

    other = workspace.create("other")
    assert [import_reviews(other, given) for _ in range(2)] == [len(given), 0]
    imported(other, rows_of(("hello", "Listed later,BUG")))
    assert taught(other) == taught(project) | {("hello", "BUG"): "no"}
    assert right_tags(other) == right_tags(project)
    assert len(other.read(complete_reviews.covered, blind=True)) == 3
