"""Reviewers' reasons, gathered so that they can become rules."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from faithfulness import limits
from faithfulness.project import Project
from faithfulness.store import examples, rules
from faithfulness.store.examples import GivenReason
from faithfulness.text import fold

_SEVERAL_ROWS = 2
_SEVERAL_TAGS = 3
_NOT_WORD = re.compile(r"[\W_]+")


class Reason(NamedTuple):
    text: str
    tag_id: int | None
    """None for one that was given on several tags."""
    rows: int
    offered: bool
    """It was given several times, and has never been a rule."""


def of_tag(project: Project, tag_id: int) -> list[Reason]:
    """Those that are not rules now, the commonest first."""
    return [reason for reason in _gathered(project, project.read(examples.reasons, tag_id)) if reason.tag_id]


def offered(project: Project) -> list[Reason]:
    """A reason that was given on several tags is offered once, for all."""
    found = [reason for reason in _gathered(project, project.read(examples.reasons)) if reason.offered]
    general = {_key(reason.text) for reason in found if not reason.tag_id}
    return [reason for reason in found if not (reason.tag_id and _key(reason.text) in general)]


def _gathered(project: Project, given: Sequence[GivenReason]) -> list[Reason]:
    wordings = project.read(rules.history)
    ever = {(_key(each.rule.text), each.rule.tag_id) for each in wordings}
    now = {(_key(each.rule.text), each.rule.tag_id) for each in wordings if not each.ended_at}
    groups: defaultdict[tuple[str, int | None], list[GivenReason]] = defaultdict(list)
    for each in given:
        if (key := _key(each.text)) and len(each.text) <= limits.RULE_CHARACTERS:
            groups[key, each.tag_id].append(each)
            groups[key, None].append(each)
    found = []
    for (key, tag_id), group in groups.items():
        places, rows = {(key, tag_id), (key, None)}, len({each.feedback_id for each in group})
        if (tag_id or len({each.tag_id for each in group}) >= _SEVERAL_TAGS) and not places & now:
            found.append(Reason(group[0].text, tag_id, rows, rows >= _SEVERAL_ROWS and not places & ever))
    return sorted(found, key=lambda reason: -reason.rows)


def _key(text: str) -> str:
    return _NOT_WORD.sub("", fold(text))
