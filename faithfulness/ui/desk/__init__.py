"""The review desk: a component that holds the next rows, so that a key press never waits for the server.

The browser sends its whole outbox with every message, until each step in it has been reported saved.
A step names its own rows and has a token, so a late or repeated message can do no harm.
"""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.store import Store
from faithfulness.store.reviews import NewReview
from faithfulness.ui import session, verdicts
from faithfulness.ui.desk import payload
from faithfulness.usecases import desk, opinions, reviewing, tag_list


@dataclass
class _Sitting:
    """What the server remembers of one view in one tab."""

    key: str
    saved: set[str] = field(default_factory=set)
    reviewed: dict[str, list[int]] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    suggested: dict[int, list[tuple[Tag, float]]] = field(default_factory=dict)
    offer: dict[str, object] | None = None

    @property
    def passed(self) -> set[int]:
        return self.skipped.union(*self.reviewed.values())


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def draw(store: Store, view: desk.View) -> None:
    reviewer, identity, run_id = session.reviewer(), reviewing.identity(store), view.filter.run_id
    key = f"desk-{abs(hash((identity, view, reviewer)))}"
    sitting = st.session_state.get("sitting")
    if sitting is None or sitting.key != key or key not in st.session_state:
        sitting = st.session_state["sitting"] = _Sitting(key)
    message = st.session_state.get(key, {}).get("message") or {"outbox": [], "onScreen": None}

    error = ""
    try:
        for step in message["outbox"]:
            if step["token"] not in sitting.saved:
                _apply(store, view, sitting, reviewer, step)
                sitting.saved.add(step["token"])
        hand = desk.deal(store, view, reviewer, sitting.passed, message["onScreen"])
        st.session_state["hand"] = key, hand
    except UserError as refusal:
        dealt_for, hand = st.session_state.get("hand", (None, None))
        if dealt_for != key:
            raise
        error = str(refusal)

    opinions.keep_up(store, run_id)
    unsuggested = [card for card in hand.cards if card.case.id not in sitting.suggested]
    found = desk.suggestions(store, run_id, unsuggested) if unsuggested and not error else []
    sitting.suggested.update(zip((card.case.id for card in unsuggested), found or [], strict=False))

    mount = st.components.v2.component("review_desk", js=_source("desk.js"), css=_source("desk.css"))
    mount(
        key=key,
        on_message_change=lambda: None,
        data={
            "storage": f"faithfulness outbox {identity} {reviewer}",
            "run": run_id,
            "blind": view.blind,
            "cards": [payload.card(c, sitting.suggested.get(c.case.id, []), view.blind) for c in hand.cards],
            "tags": [{"id": id, "name": tag.name} for id, tag in tag_list.by_id(store).items()],
            "done": hand.done,
            "total": hand.total,
            "ending": payload.ending(hand, view),
            "looksRight": hand.looks_right,
            "offer": sitting.offer,
            "saved": [step["token"] for step in message["outbox"] if step["token"] in sitting.saved],
            "answered": message.get("number"),
            "askAgain": found is None and opinions.catching_up(store, run_id),
            "error": error,
            "words": payload.words(),
        },
    )
    if message["onScreen"] and not view.blind:
        folded = st.expander(_("History of this feedback"), type="compact", key="history", on_change="rerun")
        if folded.open:
            with folded:
                verdicts.history(store, message["onScreen"])


def _apply(store: Store, view: desk.View, sitting: _Sitting, reviewer: str, step: dict[str, Any]) -> None:
    match step["kind"]:
        case "review":
            new = [
                NewReview(
                    r["feedback"], r["tag"], reviewer, r["verdict"], r["reason"].strip(), r["statement"], r["added"],
                    replaces="all" if r["settles"] else "own",
                )
                for r in step["reviews"]
            ]  # fmt: skip
            reviewing.save(store, new, step["run"], step["token"])
            sitting.reviewed[step["token"]] = step["passed"]
            sitting.skipped -= set(step["passed"])
            sitting.offer = None
            if step["overrode"] and not view.blind and step["run"] == view.filter.run_id:
                override = next(review for review in new if review.tag_id == step["overrode"])
                rows = desk.similar(store, step["run"], override.feedback_id, override.tag_id, reviewer)
                sitting.offer = payload.offer(step["token"], override, rows)
        case "undo":
            reviewing.undo(store, step["of"])
            sitting.reviewed.pop(step["of"], None)
            sitting.offer = None
        case "skip":
            sitting.skipped.add(step["feedback"])
        case "unskip":
            sitting.skipped.clear()
