"""Laying a file's tag list over the project's, and saying what that changes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.files.hierarchy import full_names
from faithfulness.files.tag_list import TagFile, tag_records
from faithfulness.files.writing import Format, write_table
from faithfulness.i18n import _, ngettext
from faithfulness.library.tag_saving import overlaid, save_tag
from faithfulness.project import Project
from faithfulness.store import Database, rules, tags, unlisted
from faithfulness.text import shorten, tag_key


@dataclass(slots=True)
class ListChanges:
    changed: set[int] = field(default_factory=set)
    """The ids of the tags that are new or changed."""
    rules: int = 0
    edits: list[tuple[Tag, Tag]] = field(default_factory=list)
    """Each tag that was there already and changes, before and after."""
    old_names: dict[str, str] = field(default_factory=dict)
    """The current name for each earlier one that the file uses."""

    @property
    def summary(self) -> str:
        said = ngettext("{n} tag is new or changed.", "{n} tags are new or changed.", len(self.changed))
        if self.rules:
            said += " " + ngettext("{n} rule is new.", "{n} rules are new.", self.rules)
        return said

    @property
    def overwritten(self) -> list[str]:
        """A sentence for each name, definition, kind and parent that is replaced."""
        said = []
        for old, new in self.edits:
            values = {"tag": new.name}
            if old.name != new.name:
                said.append(_("Renames “{old}” to “{tag}”.", old=old.name, **values))
            if old.definition not in ("", new.definition):
                values |= {"old": shorten(old.definition, 120), "new": shorten(new.definition, 120)}
                said.append(
                    _("Redefines “{tag}”, which outdates its reviews: “{old}” becomes “{new}”", **values)
                )
            for before, after in ((old.kind, new.kind), (old.parent, new.parent)):
                if before and tag_key(before) != tag_key(after):
                    said.append(
                        _("Moves “{tag}” from “{old}” to “{new}”.", tag=new.name, old=before, new=after)
                    )
        return said

    @property
    def followed(self) -> list[str]:
        return [
            _("“{old}” is now “{tag}”, and stays so.", old=old, tag=tag)
            for old, tag in self.old_names.items()
        ]


class _Rehearsal(Exception):
    """Rolls a transaction back."""


def import_file(project: Project, file: TagFile, author: str = "", *, rehearse: bool = False) -> ListChanges:
    """What a tag gives is laid over what is stored, and what it leaves empty is kept. Nothing is removed."""
    with suppress(_Rehearsal), project.writing() as db:
        changes = ListChanges()
        ids = _lay_over(db, file.tags, changes)
        for tag, text in file.rules:
            changes.rules += bool(rules.add(db, text, ids[tag] if tag else None, author))
        unlisted.accept(db, ids.values())
        if rehearse:
            raise _Rehearsal
    return changes


def export(project: Project, stream: BinaryIO, format: Format = "csv") -> None:
    """Write the file that `import_file` takes."""
    with project.reading() as db:
        write_table(stream, format, *tag_records(tags.by_id(db).values(), rules.in_use(db)))


def _lay_over(db: Database, given: Sequence[Tag], changes: ListChanges) -> dict[Tag, int]:
    stored = tags.by_id(db)
    before = dict(stored)
    merged = {tag_key(name) for id, name in tags.names(db).items() if id not in stored}
    names = full_names(((tag.parent, tag.name) for tag in given if tag.parent), tags.by_key(db))
    entries = {tag: replace(tag, name=names.get((tag.parent, tag.name), tag.name)) for tag in given}
    _refuse_shared_names(list(entries.values()))
    in_file = {tag_key(entry.name) for entry in entries.values()}
    ids = {}
    for tag, entry in entries.items():
        old = _stored_as(db, stored, entry)
        new = overlaid(old, entry)
        # Only a file that knows the current name, and lists it as an alias, means to rename the tag.
        if old.id and tag_key(old.name) not in map(tag_key, (entry.name, *entry.aliases)):
            changes.old_names[entry.name] = old.name
            speaks_for_it = tag_key(entry.name) not in merged and tag_key(old.name) not in in_file
            new = new if speaks_for_it else overlaid(entry, old)
            new = replace(new, id=old.id, name=old.name, aliases=_joined(old, entry))
        if not old.id or new != old:
            new = save_tag(db, new)
        stored[new.id], ids[tag] = new, new.id
        if entry.one_a_row and new.kind and not old.one_a_row:
            tags.limit_kind(db, new.kind, True)
    for tag, entry in entries.items():
        if entry.parent and not (tag_key(entry.name) in merged and stored[ids[tag]].parent):
            tags.set_parent(db, ids[tag], tags.add(db, [entry.parent])[entry.parent])
    for id, tag in tags.by_id(db).items():
        if tag != before.get(id):
            changes.changed.add(id)
            changes.edits += [(before[id], tag)] if id in before else []
    return ids


def _stored_as(db: Database, stored: dict[int, Tag], tag: Tag) -> Tag:
    """The tag that has this one's name, or else whose own name this one lists as an alias, or else a blank one."""
    if id := tags.owner_of(db, tag.name):
        return stored[id]
    for alias in tag.aliases:
        if (owner := stored.get(tags.owner_of(db, alias))) and tag_key(owner.name) == tag_key(alias):
            return owner
    return Tag(tag.name)


def _joined(old: Tag, entry: Tag) -> tuple[str, ...]:
    known = set(map(tag_key, (old.name, *old.aliases)))
    return (*old.aliases, *(alias for alias in entry.aliases if tag_key(alias) not in known))


def _refuse_shared_names(entries: Sequence[Tag]) -> None:
    owners: dict[str, Tag] = {}
    for entry in entries:
        for name in (entry.name, *entry.aliases):
            if (first := owners.setdefault(tag_key(name), entry)) is not entry:
                raise UserError(
                    _(
                        "{first} and {second} share a name or an alias, so they would be one tag. List it once.",
                        first=first.name,
                        second=entry.name,
                    )
                )
