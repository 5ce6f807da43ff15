"""Editing the tag list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from faithfulness import limits
from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.store import Database, Store, examples, judgements, reviews, runs, tags
from faithfulness.text import Language, fold, tag_key


@dataclass(frozen=True, slots=True)
class Entry:
    tag: Tag
    uses: int
    proposed_kind: str
    yes_examples: int
    no_examples: int


def by_id(store: Store) -> dict[int, Tag]:
    with store.reading() as db:
        return tags.by_id(db)


def entries(store: Store) -> list[Entry]:
    """The busiest first."""
    with store.reading() as db:
        tag_list, uses, proposed, coverage = (
            tags.by_id(db),
            tags.uses(db),
            tags.proposed_kinds(db),
            examples.coverage(db),
        )
    found = [
        Entry(tag, uses.get(id, 0), proposed.get(id, ""), *coverage.get(id, (0, 0)))
        for id, tag in tag_list.items()
    ]
    return sorted(found, key=lambda entry: -entry.uses)


def save(store: Store, edited: Sequence[Tag]) -> None:
    """Save each tag under its id, as given. One without an id is added."""
    with store.writing() as db:
        for tag in edited:
            _refuse_bad_names(db, tag)
            _update(db, replace(tag, id=tag.id or tags.add(db, [tag.name])[tag.name]))


def import_tags(store: Store, given: Sequence[Tag], *, only_new: bool = False) -> int:
    """What a tag gives is laid over what is stored, and what it leaves empty is kept. Returns how many changed."""
    changed = 0
    with store.writing() as db:
        stored, ids = tags.by_id(db), tags.ids_by_key(db)
        for tag in given:
            id = next((ids[key] for name in (tag.name, *tag.aliases) if (key := tag_key(name)) in ids), 0)
            if id and only_new:
                continue
            old = stored.get(id, Tag(tag.name))
            listed_by_alias = tag_key(tag.name) in map(tag_key, old.aliases) and not tag.aliases
            name = old.name if listed_by_alias else tag.name
            others = {tag_key(other): other for other in (old.name, *old.aliases, *tag.aliases)}
            new = replace(
                old,
                name=name,
                kind=tag.kind or old.kind,
                definition=tag.definition or old.definition,
                aliases=tuple(other for key, other in others.items() if key != tag_key(name)),
                reworded={**old.reworded, **tag.reworded},
            )
            if not id or new != old:
                _refuse_bad_names(db, new)
                new = _update(db, replace(new, id=id or tags.add(db, [name])[name]))
                stored[new.id] = new
                ids |= {tag_key(other): new.id for other in (name, *new.aliases)}
                changed += 1
            if tag.one_a_row and new.kind and not old.one_a_row:
                tags.limit_kind(db, new.kind, True)
    return changed


def reword(store: Store, tag_id: int, language: Language, statement: str) -> None:
    """An empty statement hands the wording back to the judge."""
    with store.writing() as db:
        if tag := tags.by_id(db).get(tag_id):
            _update(db, replace(tag, reworded={**tag.reworded, language: statement}))


def limit_kinds(store: Store, limited: Sequence[str]) -> None:
    """Allow one tag a row for these kinds, and any number for the others."""
    with store.writing() as db:
        for kind in {tag.kind for tag in tags.by_id(db).values() if tag.kind}:
            tags.limit_kind(db, kind, kind in limited)


def merge(store: Store, source_id: int, target_id: int) -> int:
    """Fold one tag into another. Returns how many cases that leaves newly disputed."""
    with store.writing() as db:
        if source_id == target_id or not {source_id, target_id} <= tags.by_id(db).keys():
            raise UserError(_("Choose two different tags to merge."))
        before = {id for id, tag_id in examples.disputed(db) if tag_id in (source_id, target_id)}
        tags.merge_names(db, source_id, target_id)
        reviews.merge_tag(db, source_id, target_id)
        runs.merge_tag(db, source_id, target_id)
        return len({id for id, tag_id in examples.disputed(db) if tag_id == target_id} - before)


def delete(store: Store, tag_id: int) -> None:
    with store.writing() as db:
        if not tags.delete_if_unused(db, tag_id):
            raise UserError(_("Runs or reviews use this tag. Merge it into another instead."))


def out_of_date(store: Store) -> tuple[list[runs.Run], int]:
    """The runs judged, and the number of reviews made, under a definition that has since changed."""
    with store.reading() as db:
        if not any(tags.revisions(db).values()):
            return [], 0
        stale = [run for run in runs.newest_first(db) if judgements.counts(db, run.id).outdated]
        return stale, reviews.outdated_count(db)


def _refuse_bad_names(db: Database, tag: Tag) -> None:
    if not tag_key(tag.name):
        raise UserError(_("A tag needs a name."))
    for name in (tag.name, *tag.aliases):
        if len(name) > limits.TAG_CHARACTERS:
            raise UserError(
                _("A tag's name is over {limit} characters. Shorten it.", limit=limits.TAG_CHARACTERS)
            )
        if tags.owner_of(db, name) not in (0, tag.id):
            raise UserError(
                _(
                    "{name} already names another tag. To make them one, merge them on the Tags page.",
                    name=name,
                )
            )


def _update(db: Database, tag: Tag) -> Tag:
    """Kinds that differ only in case are one kind, spelled as it first was."""
    kind = next(
        (kind for kind in tags.kinds(db, but_for=tag.id) if fold(kind) == fold(tag.kind)), tag.kind.strip()
    )
    reworded = {language: text.strip() for language, text in tag.reworded.items() if text.strip()}
    tidy = replace(
        tag, name=tag.name.strip(), kind=kind, definition=tag.definition.strip(), reworded=reworded
    )
    tags.update(db, tidy)
    return tidy
