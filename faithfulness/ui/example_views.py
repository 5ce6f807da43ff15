"""The parts of the Examples page."""

from typing import cast

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.store import Store
from faithfulness.store.examples import Listed, Shelf
from faithfulness.text import shorten
from faithfulness.ui import actions, links, session, show, verdicts
from faithfulness.ui.actions import on
from faithfulness.usecases import library, tag_list

_VERDICTS: list[Verdict] = ["yes", "no"]


def browse(store: Store) -> None:
    shelves = {
        "in use": _("In use"),
        "pinned": _("Pinned"),
        "overrides": _("Overrides"),
        "outdated": _("Needs another look"),
        "retired": _("Retired"),
    }
    with st.container(horizontal=True):
        text = links.search(_("Text"), "text")
        tag = links.select(
            _("Tag"), "tag", {"": _("Any")} | {str(id): t.name for id, t in tag_list.by_id(store).items()}
        )
        verdict = links.select(_("Verdict"), "verdict", {"": _("Any"), "yes": _("Right"), "no": _("Wrong")})
        shelf = links.select(_("Show"), "shelf", shelves, "in use")
    found, total = library.search(
        store, cast(Shelf, shelf), text, int(tag) if tag else None, cast(Verdict, verdict) or None
    )
    if found:
        _grid(store, found, total)
    elif text or tag or verdict or shelf != "in use":
        show.notice(_("No examples match these filters."))
    else:
        show.notice(
            _(
                "No examples yet. Each verdict that you confirm or override becomes one, and the judge learns from it."
            )
        )
        links.link("check", _("Check some feedback"))
    if (
        (pair := st.session_state.get("open example"))
        and (example := library.current(store, *pair[1:]))
        and pair[0] == store
    ):
        _editor(store, example)


def _grid(store: Store, found: list[Listed], total: int) -> None:
    outcomes = library.outcomes(store)
    key = f"examples {hash(tuple(example.id for example in found))}"

    def opened() -> None:
        chosen = [found[position] for position in st.session_state[key]["selection"]["rows"]]
        st.session_state["open example"] = chosen and (store, chosen[0].feedback_id, chosen[0].tag_id)

    st.dataframe(
        {
            _("Feedback"): [("📌 " if e.state == "pinned" else "") + e.feedback for e in found],
            _("Tag"): [e.tag for e in found],
            _("Verdict"): [show.verdict_word(e.verdict) for e in found],
            _("Reason"): [e.reason for e in found],
            _("Reviewer"): [e.reviewer for e in found],
            _("Then agreed"): [outcomes.get(e.id, (0, 0))[0] for e in found],
            _("Then overrode"): [outcomes.get(e.id, (0, 0))[1] for e in found],
        },
        column_config={_("Feedback"): st.column_config.TextColumn(width="large")},
        key=key,
        on_select=opened,
        selection_mode="single-row",
        height=min(320, 38 + 35 * len(found)),
        alt=_("Examples"),
    )
    counted = ngettext("{n} example.", "{n} examples.", total)
    shown = _("The newest {count} are listed.", count=len(found)) if total > len(found) else ""
    st.caption(f"{counted} {shown} " + _("Tick one to edit, pin, retire or delete it."))


def _editor(store: Store, example: Listed) -> None:
    with st.container(border=True):
        show.text(example.feedback, "feedback")
        state = {"pinned": _("Pinned"), "retired": _("Retired")}.get(example.state, "")
        show.line(
            show.strong(example.tag),
            state and show.pill(state, "info"),
            show.quiet(f"{example.reviewer} · {show.local_time(example.time)}"),
        )
        with st.form(f"edit {example.id}", border=False):
            verdict = _verdict_input(example.verdict)
            reason = st.text_input(_("Reason"), example.reason, max_chars=1000)
            statement = st.text_input(_("Statement"), example.statement, max_chars=1000)
            if st.form_submit_button(_("Save changes"), type="primary"):
                library.edit(store, example, session.reviewer(), verdict, reason, statement)
                actions.tell(_("Saved."))
                st.rerun()
        with st.container(horizontal=True):
            if example.state == "retired":
                st.button(
                    _("Restore"),
                    icon=":material/restore:",
                    on_click=on(library.set_state, store, [example], "active"),
                )
            else:
                pinned = example.state == "pinned"
                st.button(
                    _("Unpin") if pinned else _("Pin"),
                    icon=":material/push_pin:",
                    on_click=on(library.set_state, store, [example], "active" if pinned else "pinned"),
                )
                _retire_button(store, example, "editor")
            erase_button(store, example.feedback_id)
        seen = library.shown_to(store, example)
        with st.expander(
            ngettext("Shown to {n} verdict", "Shown to {n} verdicts", len(seen)), type="compact"
        ):
            rows = [
                (shorten(text, 160), show.verdict(judge), show.verdict(person) if person else "")
                for text, judge, person in seen[:100]
            ]
            show.table([_("Feedback"), _("Judge"), _("People")], rows, _("Verdicts"))
        with st.expander(_("History of this feedback"), type="compact"):
            verdicts.history(store, example.feedback_id)


def _verdict_input(chosen: Verdict) -> Verdict:
    words = {verdict: show.verdict_word(verdict) for verdict in _VERDICTS}
    return st.radio(_("Verdict"), _VERDICTS, _VERDICTS.index(chosen), words.__getitem__, horizontal=True)


def _retire_button(store: Store, example: Listed, place: str) -> None:
    retire = on(library.set_state, store, [example], "retired")
    st.button(_("Retire"), key=f"retire {place} {example.id}", icon=":material/archive:", on_click=retire)


def erase_button(store: Store, feedback_id: int) -> None:
    def erase() -> None:
        library.erase(store, feedback_id)
        actions.tell(_("Deleted for good. Backups and exports made earlier still hold it."))

    with st.popover(_("Delete for good"), icon=":material/delete_forever:"):
        st.write(
            _(
                "This feedback goes from every run, review, stored prompt and cache, and cannot be brought back. "
                "Backups and exports made earlier still hold it."
            )
        )
        st.button(_("Yes, delete it"), key=f"erase {feedback_id}", type="primary", on_click=on(erase))


def write(store: Store) -> None:
    with st.form("write example"):
        text = st.text_area(_("Feedback"))
        tag = st.selectbox(
            _("Tag"),
            [tag.name for tag in tag_list.by_id(store).values()],
            None,
            accept_new_options=True,
            placeholder=_("Choose"),
        )
        verdict = _verdict_input("yes")
        reason = st.text_input(_("Reason"), max_chars=1000)
        if st.form_submit_button(_("Save example"), type="primary"):
            library.write(store, text, tag or "", verdict, reason, session.reviewer())
            show.notice(_("Saved."), "success")


def coverage(store: Store) -> None:
    entries = tag_list.entries(store)
    if not entries:
        show.notice(_("There are no tags yet."))
        return
    st.write(_("A tag is best taught with both a right and a wrong example. The busiest tags come first."))

    def counted(tag_id: int, verdict: Verdict, count: int) -> str:
        address = links.address("examples", tag=tag_id, verdict=verdict)
        return show.anchor(f"{count:,}", address) if count else show.pill(_("none yet"), "warning")

    show.table(
        [_("Tag"), _("Rows"), _("Right examples"), _("Wrong examples")],
        [
            (
                e.tag.name,
                f"{e.uses:,}",
                counted(e.tag.id, "yes", e.yes_examples),
                counted(e.tag.id, "no", e.no_examples),
            )
            for e in entries
        ],
        _("Coverage"),
    )


def problems(store: Store) -> None:
    disputes, hurting, opposed = (
        library.disputes(store),
        library.hurting(store),
        library.contradictions(store),
    )
    if not (disputes or hurting or opposed):
        show.notice(
            _("No disputes, no examples that seem to hurt, and none that contradict each other."), "success"
        )
    if disputes:
        st.header(_("Disputed"), anchor=False)
        st.caption(_("These teach the judge nothing until someone settles them."))
    for sides in disputes:
        with st.container(border=True):
            show.text(sides[0].feedback, "quote")
            for side in sides:
                with st.container(horizontal=True, vertical_alignment="center"):
                    show.line(
                        show.verdict(side.verdict),
                        show.strong(side.tag),
                        show.quiet(side.reviewer),
                        side.reason,
                    )
                    st.button(
                        _("Settle this way"),
                        key=f"settle {side.id}",
                        on_click=on(library.settle, store, side, session.reviewer()),
                    )
    if hurting:
        st.header(_("Seem to hurt"), anchor=False)
    for example, outcome in hurting:
        with st.container(border=True):
            _summary(store, example, "hurting")
            st.caption(
                _(
                    "After it was shown, people overrode the judge {overrode} times and agreed {agreed}.",
                    overrode=outcome.overrode,
                    agreed=outcome.agreed,
                )
            )
    if opposed:
        st.header(_("Nearly the same, with opposite verdicts"), anchor=False)
    for number, pair in enumerate(opposed):
        with st.container(border=True):
            for example in pair:
                _summary(store, example, f"opposed {number}")


def _summary(store: Store, example: Listed, place: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show.line(show.verdict(example.verdict), show.strong(example.tag), shorten(example.feedback, 200))
        _retire_button(store, example, place)
