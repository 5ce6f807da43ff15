"""The review desk: a component that holds the next rows, so that a key press never waits for the server.

Each message from the browser says all that the server needs: the rows met so far, and every step that has not
been reported saved. A step names its own rows and has a token, so a late or repeated message does no harm, and
a restarted server carries on where the last one stopped.
"""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.errors import JudgeError, UserError
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.review import cards, desk, reviewing
from faithfulness.runs import opinions
from faithfulness.runs.results import TagResult
from faithfulness.store import claims, queue, reviews, rules, runs, tags
from faithfulness.store.queue import Filter
from faithfulness.text import digest
from faithfulness.ui import session
from faithfulness.ui.review.desk import payload
from faithfulness.ui.review.desk.message import Message, Override
from faithfulness.ui.widgets import history, links

_FOLDER = Path(__file__).parent
_SUGGESTED_AHEAD = 2  # Suggesting for one row costs more than dealing a whole hand.


@dataclass
class _Memory:
    """Work that need not be done again for the next message."""

    key: str
    erasures: int
    saved: set[str] = field(default_factory=set)
    suggested: dict[int, list[tuple[Tag, float]]] = field(default_factory=dict)
    similar: dict[Override, dict[int, TagResult]] = field(default_factory=dict)


def draw(project: Project, view: desk.View) -> None:
    reviewer, revision = session.reviewer(), project.revision()
    owner = digest(f"{revision.identity} {reviewer}").hex()
    key = f"desk-{digest(f'{owner} {view}').hex()}"
    message = Message.read(st.session_state.get(key, {}).get("message"), reviewer)
    memory = st.session_state.get("desk memory")
    if memory is None or (memory.key, memory.erasures) != (key, revision.erasures):
        memory = st.session_state["desk memory"] = _Memory(key, revision.erasures)
    try:
        _save(project, message, memory)
        answer = _answer(project, view, message, memory)
    except UserError as refusal:
        answer = {"error": str(refusal)}

    script, style = _sources()
    st.components.v2.component("review_desk", js=script, css=style)(
        key=key,
        on_message_change=lambda: None,
        data={
            "answers": message.sent_at,
            "saved": [step.token for step in message.steps if step.token in memory.saved],
            "now": time.time() * 1000,
            "heldFor": 0 if message.sitting.away else claims.SECONDS * 1000,
            "erasures": revision.erasures,
            "outbox": f"faithfulness outbox {owner}",
            "run": view.filter.run_id,
            "blind": view.blind,
            "tagPage": links.address("tags", tag="TAG_ID"),
            **project.cache.get("desk tags", revision.without_reviews, lambda: _tag_list(project)),
            "words": payload.words(),
            **answer,
        },
    )
    if not view.blind:
        _footer(project, view.filter, message.on_screen)
    elif view.audit and answer.get("finished") and not message.on_screen:
        _after_the_audit(view.filter.run_id)


@cache
def _sources() -> tuple[str, str]:
    """A component is one module, so the files are joined and their imports of each other dropped."""
    joined = "\n".join(path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.js")))
    script = re.sub(r"^import .*\n", "", joined, flags=re.MULTILINE)
    return script, (_FOLDER / "desk.css").read_text(encoding="utf-8")


def _tag_list(project: Project) -> dict[str, object]:
    with project.reading() as db:
        return payload.tag_list(tags.by_id(db), rules.in_use(db))


def _save(project: Project, message: Message, memory: _Memory) -> None:
    for step in message.steps:
        if step.token in memory.saved:
            continue
        if step.undoes:
            project.write(reviews.undo, step.undoes)
        else:
            project.write(reviewing.record, step.reviews, step.run_id, step.complete, step.token)
        memory.saved.add(step.token)


def _answer(project: Project, view: desk.View, message: Message, memory: _Memory) -> dict[str, object]:
    run = project.read(runs.existing, view.filter.run_id)
    similar = _similar(project, run.id, message, memory)
    hand = desk.deal(project, view, message.sitting, reserved=similar)
    answer: dict[str, object] = {
        "cards": [payload.card(card, message.sitting.reviewer, view.blind) for card in hand.cards],
        "progress": payload.progress(hand),
        "unsettled": hand.unsettled,
        "ending": payload.ending(hand, view, message.sitting),
        "finished": hand.done == hand.total,
        "offer": payload.offer(message.override, similar),
    }
    if message.sent_at:  # The first row is shown without waiting for these.
        desk.keep_up(project, run)
        complete = _suggest(project, view, hand.cards, message.on_screen, memory)
        answer["others"] = {id: payload.others(found, view.blind) for id, found in memory.suggested.items()}
        awaits_colleagues = bool(hand.holders) and not (hand.cards or message.on_screen)
        answer["askAgain"] = awaits_colleagues or (not complete and opinions.catching_up(project, run.id))
    return answer


def _similar(project: Project, run_id: int, message: Message, memory: _Memory) -> dict[int, TagResult]:
    if not (override := message.override):
        return {}
    if override not in memory.similar:
        memory.similar = {override: {}}
        with suppress(JudgeError):  # Reviewing goes on without the encoder.
            memory.similar[override] = desk.similar(
                project, run_id, override.feedback, override.tag, message.sitting
            )
    return memory.similar[override]


def _suggest(
    project: Project, view: desk.View, dealt: Sequence[cards.Card], on_screen: int | None, memory: _Memory
) -> bool:
    """Whether the row on screen and the next few now have their suggestions."""
    in_hand = {on_screen, *(card.case.id for card in dealt)}
    memory.suggested = {id: found for id, found in memory.suggested.items() if id in in_hand}
    soon = list(dealt[:_SUGGESTED_AHEAD])
    if on_screen and on_screen not in memory.suggested:
        soon += cards.of_feedback(project, view.filter.run_id, [on_screen], view.against)
    if lacking := [card for card in soon if card.case.id not in memory.suggested]:
        with suppress(JudgeError):
            memory.suggested |= desk.suggestions(project, view.filter.run_id, lacking)
    return all(card.case.id in memory.suggested for card in lacking)


def _after_the_audit(run_id: int) -> None:
    with st.container(horizontal=True):
        links.link("counts", _("See the counts"), "bar_chart", run=run_id)
        links.link("review", _("Review the most doubtful rows"), "rate_review", run=run_id)


def _footer(project: Project, view: Filter, on_screen: int | None) -> None:
    if on_screen:
        folded = st.expander(_("History of this feedback"), type="compact", key="history", on_change="rerun")
        if folded.open:
            with folded:
                history.draw(project, on_screen)
    if view.state != "to review":
        return
    with project.reading() as db:
        disputed, drawn = (
            queue.count(db, Filter(view.run_id, "disputed")),
            audit.progress(db, view.run_id).left,
        )
    with st.container(horizontal=True):
        if disputed:
            label = ngettext("Settle {n} disputed row", "Settle {n} disputed rows", disputed)
            links.link("review", label, "gavel", run=view.run_id, state="disputed")
        if drawn:
            label = ngettext("{n} row waits in the audit", "{n} rows wait in the audit", drawn)
            links.link("review", label, "shuffle", run=view.run_id, state="audit")
