"""Editing the tag list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.files.tag_list import TagFile
from faithfulness.i18n import _
from faithfulness.library import tag_import, track_record
from faithfulness.library.tag_saving import overlaid, save_tag
from faithfulness.project import Project
from faithfulness.store import Database, examples, judgements, reviews, rules, runs, tags
from faithfulness.text import Language, tag_key


@dataclass(frozen=True, slots=True)
class Entry:
    tag: Tag
    uses: int
    proposed_kind: str
    yes_examples: int
    no_examples: int


def entries(project: Project) -> list[Entry]:
    """The busiest first."""
    with project.reading() as db:
        tag_list, uses = tags.by_id(db), track_record.uses(project, db)
        proposed, coverage = tags.proposed_kinds(db), examples.coverage(db)
    found = [
        Entry(tag, uses.get(id, 0), proposed.get(id, ""), *coverage.get(id, (0, 0)))
        for id, tag in tag_list.items()
    ]
    return sorted(found, key=lambda entry: -entry.uses)


def save(project: Project, edited: Sequence[Tag]) -> None:
    """Save each tag under its id, as given. One without an id is added."""
    with project.writing() as db:
        for tag in edited:
            save_tag(db, tag)


def import_tags(project: Project, given: Sequence[Tag], *, only_new: bool = False) -> int:
    """As a file of these tags would. Returns how many are new or changed."""
    if only_new:
        known = project.read(tags.ids_by_key)
        given = [tag for tag in given if tag_key(tag.name) not in known]
    return len(tag_import.import_file(project, TagFile(given)).changed)


def edit(project: Project, seen: Tag, **changes: Any) -> None:
    """Change the fields that differ from `seen`, unless someone else has changed one of those since."""
    changes = {field: value for field, value in changes.items() if value != getattr(seen, field)}
    with project.writing() as db:
        tag = tags.by_id(db).get(seen.id)
        if not tag or any(
            getattr(tag, field) not in (getattr(seen, field), new) for field, new in changes.items()
        ):
            raise UserError(
                _("Someone changed this tag meanwhile, so nothing was saved. This is how it is now.")
            )
        edited = replace(tag, **changes)
        # The old name stays as an alias, since the tagger goes on using it.
        save_tag(db, replace(edited, aliases=(*edited.aliases, tag.name)))
        if "parent" in changes:
            tags.set_parent(db, tag.id, tags.owner_of(db, edited.parent) or None)


def reword(project: Project, tag_id: int, language: Language, statement: str) -> None:
    """An empty statement hands the wording back to the judge."""
    with project.writing() as db:
        if tag := tags.by_id(db).get(tag_id):
            save_tag(db, replace(tag, reworded={**tag.reworded, language: statement}))


def limit_kinds(project: Project, limited: Sequence[str]) -> None:
    """Allow one tag a row for these kinds, and any number for the others."""
    with project.writing() as db:
        for kind in {tag.kind for tag in tags.by_id(db).values() if tag.kind}:
            tags.limit_kind(db, kind, kind in limited)


def merge(db: Database, source_id: int, target_id: int) -> int:
    """The source fills what the target leaves empty. Returns how many cases that leaves newly disputed."""
    stored = tags.by_id(db)
    if source_id == target_id or not {source_id, target_id} <= stored.keys():
        raise UserError(_("Choose two different tags to merge."))
    before = {id for id, tag_id in examples.disputed(db) if tag_id in (source_id, target_id)}
    tags.merge(db, source_id, target_id)
    save_tag(db, replace(overlaid(stored[source_id], stored[target_id]), id=target_id))
    reviews.merge_tag(db, source_id, target_id)
    rules.merge_tag(db, source_id, target_id)
    runs.merge_tag(db, source_id, target_id)
    return len({id for id, tag_id in examples.disputed(db) if tag_id == target_id} - before)


def delete(project: Project, *tag_ids: int) -> None:
    with project.writing() as db:
        listed = tags.by_id(db)
        if used := (listed.keys() & tag_ids) - tags.unused(db):
            raise UserError(
                _("Runs or reviews use {tag}. Merge it into another tag instead.", tag=listed[min(used)].name)
            )
        tags.delete_if_unused(db, *tag_ids)


def strays(project: Project) -> list[int]:
    """Tags that nothing uses and nobody has described, such as a deleted run leaves behind."""
    with project.reading() as db:
        listed, bare = tags.by_id(db), tags.unused(db) - {rule.tag_id for rule in rules.in_use(db)}
    parents = {tag.parent for tag in listed.values()}
    return [
        id
        for id, tag in listed.items()
        if id in bare and tag == Tag(tag.name, id=id) and tag.name not in parents
    ]


def ids_of(project: Project, names: Sequence[str]) -> list[int]:
    found = project.read(tags.resolver)(names)
    if unknown := [tag.name for tag in found if not tag.id]:
        raise UserError(_("There is no tag named {name}.", name=unknown[0]))
    return list({tag.id for tag in found})


def out_of_date(project: Project) -> tuple[list[runs.Run], int]:
    """The runs judged, and the number of reviews made, under a definition that has since changed."""
    with project.reading() as db:
        if not any(tags.revisions(db).values()):
            return [], 0
        stale = [run for run in runs.newest_first(db) if judgements.counts(db, run.id).outdated]
        return stale, reviews.outdated_count(db)
