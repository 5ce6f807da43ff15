"""A file's tags that are not on the tag list, and what a person says that they are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from faithfulness.domain import Row, Tag
from faithfulness.errors import UserError
from faithfulness.files.hierarchy import placed
from faithfulness.files.table import listing
from faithfulness.i18n import _
from faithfulness.library import tag_list
from faithfulness.library.tag_saving import save_tag
from faithfulness.store import Database, tags, unlisted
from faithfulness.text import tag_key

Meaning = Literal["keep", "no tag"] | int
"""A tag of its own, no tag at all, or another name for the tag with this id."""

COMPARED = 24
"""How many of the commonest are set beside their nearest listed tag."""

_LEAST_LIKENESS = 0.45


@dataclass(frozen=True, slots=True)
class UnlistedTags:
    rows: Counter[str]
    """How many rows have each tag that is not on the list."""
    left_out: Counter[str]
    """The same for the words that are known to mean no tag."""
    listed: Sequence[Tag]

    @property
    def left_out_sentence(self) -> str:
        words = [f"{name} ({count:,})" for name, count in self.left_out.most_common()]
        return _("Left out, since you said that they mean no tag: {words}", words=listing(words))

    def nearest(self, name: str) -> Tag | None:
        """The listed tag that is spelled most like `name`, if any is much like it."""
        matcher = SequenceMatcher(b=tag_key(name), autojunk=False)

        def likeness(tag: Tag) -> float:
            best = 0.0
            for spelling in map(tag_key, (tag.name, *tag.aliases)):
                matcher.set_seq1(spelling)
                best = max(best, matcher.ratio(), _LEAST_LIKENESS * (spelling in tag_key(name)))
            return best

        found = max(self.listed, key=likeness, default=None)
        return found if found and likeness(found) >= _LEAST_LIKENESS else None


def find(db: Database, rows: Sequence[Row]) -> UnlistedTags:
    accepted, nothing = unlisted.accepted_keys(db), unlisted.no_tag_keys(db)
    counts = unlisted.counts(db, placed(rows, tags.by_key(db)))
    left_out = Counter({name: count for name, count in counts.items() if tag_key(name) in nothing})
    listed = [tag for tag in tags.by_id(db).values() if tag_key(tag.name) in accepted]
    return UnlistedTags(counts - left_out, left_out, listed)


def settle(db: Database, meanings: Mapping[str, Meaning]) -> None:
    """Remember what each name means, for this file and every later one."""
    accepted = unlisted.accepted_keys(db)
    for name, meaning in meanings.items():
        if tag_key(name) in accepted:
            continue  # A colleague listed it meanwhile.
        if meaning == "no tag":
            unlisted.add_no_tag_word(db, name)
        elif meaning == "keep":
            unlisted.accept(db, tags.add(db, [name]).values())
        elif not (target := tags.by_id(db).get(meaning)):
            raise UserError(_("The tag list has changed. Choose again what “{name}” means.", name=name))
        elif earlier := tags.owner_of(db, name):
            tag_list.merge(db, earlier, target.id)
        else:
            save_tag(db, replace(target, aliases=(*target.aliases, name)))
