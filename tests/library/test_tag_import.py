"""A tag list's file, and a rows file's tags that are not on the list."""

from functools import partial
from io import BytesIO

import pytest

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.files.rows import read_rows
from faithfulness.files.tag_list import read_tag_file
from faithfulness.library import tag_import, tag_list, unlisted_tags
from faithfulness.project import Project
from faithfulness.runs import importing, results
from faithfulness.store import judgements, originals, rules, tags
from tests.support import chosen, imported, rows_of, tag_id

OLD = "tag,definition,aliases\nBUG,Broken,故障\nCrash,Closes,\nBilling,Money,\n"


def import_list(project, text, **more):
    return tag_import.import_file(project, read_tag_file(text.encode(), "tags.csv"), **more)


def listed(project):
    return {tag.name: tag for tag in project.read(tags.by_id).values()}


def tags_of(project, run):
    return [[result.tag.name for result in case.tags] for _row, case in results.of_rows(project, run.id)]


def test_an_old_file_undoes_neither_a_rename_nor_a_merge(project):
    import_list(project, OLD)
    tag_list.edit(project, listed(project)["BUG"], name="Defect")
    project.write(tag_list.merge, tag_id(project, "Crash"), tag_id(project, "Defect"))
    before = listed(project)
    for text in (OLD, "tag,definition,aliases\nCrash,Closes,故障\n"):
        changes = import_list(project, text)
        assert (listed(project), changes.changed, changes.old_names["Crash"]) == (before, set(), "Defect")


def test_what_a_file_would_overwrite_is_said_first(project):
    import_list(project, OLD)
    new = "tag,definition,aliases\nDefect,Only crashes,BUG\nSearch,,\n"
    assert import_list(project, new, rehearse=True).overwritten == [
        "Renames “BUG” to “Defect”.",
        "Redefines “Defect”, which outdates its reviews: “Broken” becomes “Only crashes”",
    ]
    assert list(listed(project)) == ["BUG", "Crash", "Billing"]
    assert len(import_list(project, new).changed) == 2


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_parents_and_rules_go_both_ways(project, tmp_path, format):
    text = 'tag,parent,rules\n其他,支付,"One.\nTwo."\n其他,编辑器,\n退款,支付,\n*,,For all.\n'
    assert import_list(project, text).rules == 3
    parents = {"支付/其他": "支付", "编辑器/其他": "编辑器", "退款": "支付", "支付": "", "编辑器": ""}
    assert {name: tag.parent for name, tag in listed(project).items()} == parents
    assert not import_list(project, text).changed

    other, file = Project(tmp_path / "other.db"), BytesIO()
    tag_import.export(project, file, format)
    tag_import.import_file(other, read_tag_file(file.getvalue(), f"tags.{format}"))
    assert (listed(other), other.read(rules.in_use)) == (listed(project), project.read(rules.in_use))


def test_a_circle_of_parents_is_refused(project):
    with pytest.raises(UserError, match="under itself"):
        import_list(project, "tag,parent\nA,B\nB,A\n")
    assert not listed(project)


def test_levels_in_a_rows_file_give_tags_their_parents(project):
    text = "反馈内容,一级分类,二级分类\n扣了两次钱,支付,其他\n光标乱跳,编辑器,其他"
    run = imported(project, read_rows(text.encode(), "week.csv").rows)
    assert tags_of(project, run) == [["支付", "支付/其他"], ["编辑器", "编辑器/其他"]]
    assert listed(project)["编辑器/其他"].parent == "编辑器"


def test_what_a_made_up_tag_means_is_remembered(project):
    tag_list.import_tags(project, [Tag("BUG"), Tag("Billing")])
    imported(project, rows_of(("Long ago", "Bugs")), "added by a command")
    rows = rows_of(("Dies", "Bugs,Widgets"), ("Hello", "N/A"), ("Dear", "Bill"))
    found = project.read(unlisted_tags.find, rows)
    assert [getattr(found.nearest(name), "name", None) for name in found.rows] == [
        "BUG",
        None,
        None,
        "Billing",
    ]

    meanings = {
        "Bugs": tag_id(project, "BUG"),
        "Widgets": "keep",
        "N/A": "no tag",
        "Bill": tag_id(project, "Billing"),
    }
    settle = partial(unlisted_tags.settle, meanings=meanings)
    first = importing.open_or_create(project, rows, chosen("local"), name="first", settle=settle).run
    assert not project.read(unlisted_tags.find, rows).rows
    second = imported(project, rows, "second")
    assert tags_of(project, first) == tags_of(project, second) == [["BUG", "Widgets"], [], ["Billing"]]
    assert [project.read(originals.invented, run.id) for run in (first, second)] == [(3, 3), (0, 3)]

    tag_list.import_tags(project, [Tag("n/a")])
    assert tags_of(project, imported(project, rows, "third"))[1] == ["n/a"]


def test_the_taggers_confidence_and_reason_follow_a_merge(project):
    text = '{"text": "Dies", "tags": {"tag": "Crash", "confidence": 0.9, "reason": "It closes"}}'
    run = imported(project, read_rows(text.encode(), "week.jsonl").rows)
    tag_list.import_tags(project, [Tag("BUG")])
    project.write(tag_list.merge, tag_id(project, "Crash"), tag_id(project, "BUG"))
    ((_row, case),) = results.of_rows(project, run.id)
    assert case.tags[0].tagger_said == "Tagger, 90% sure: It closes"
    (asked,) = project.read(judgements.cases, run.id, [case.id], project.read(tags.by_id))
    assert asked.confidence == {"BUG": 0.9}
