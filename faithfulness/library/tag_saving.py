"""Saving one tag, whether it was edited, merged or imported."""

from dataclasses import replace

from faithfulness import limits
from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.store import Database, tags
from faithfulness.text import tag_key


def save_tag(db: Database, tag: Tag) -> Tag:
    _refuse_bad_names(db, tag)
    tag = replace(tag, id=tag.id or tags.add(db, [tag.name])[tag.name])
    kind = tags.spelled_kind(db, tag.kind.strip(), but_for=tag.id)
    reworded = {language: text.strip() for language, text in tag.reworded.items() if text.strip()}
    tidy = replace(
        tag, name=tag.name.strip(), kind=kind, definition=tag.definition.strip(), reworded=reworded
    )
    tags.update(db, tidy)
    return tidy


def overlaid(under: Tag, over: Tag) -> Tag:
    listed_by_alias = tag_key(over.name) in map(tag_key, under.aliases) and not over.aliases
    name = under.name if listed_by_alias else over.name
    others = {tag_key(other): other for other in (under.name, *under.aliases, *over.aliases)}
    return replace(
        under,
        name=name,
        kind=over.kind or under.kind,
        definition=over.definition or under.definition,
        aliases=tuple(other for key, other in others.items() if key != tag_key(name)),
        reworded={**under.reworded, **over.reworded},
    )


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
