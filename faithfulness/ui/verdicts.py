"""One tag's verdict with its controls, and a feedback's history."""

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.store import Store
from faithfulness.store.judgements import SavedJudgement
from faithfulness.text import language_of
from faithfulness.ui import session, show
from faithfulness.ui.actions import on
from faithfulness.usecases import check, reviewing, tag_list
from faithfulness.usecases.results import CaseResult, TagResult


def score_line(case: CaseResult) -> str:
    if case.score is None:
        return _("No score. {why}", why=case.no_score_because)
    supported = sum(result.verdict == "yes" for result in case.tags)
    return ngettext(
        "{yes} of {n} tag supported", "{yes} of {n} tags supported", len(case.tags), yes=supported
    )


def tag_card(store: Store, run_id: int, feedback_id: int, result: TagResult) -> None:
    key, judgement = f"{run_id}-{result.tag.id}", result.judgement
    with st.container(border=True, key=f"tag-{key}"):
        unsure = judgement and judgement.unsure and result.source == "judge"
        show.line(
            show.verdict(result.verdict),
            show.pill(_("unsure"), "warning") if unsure else "",
            show.pill(_("disputed"), "warning") if result.disputed else "",
            show.strong(result.tag.name),
            show.quiet(result.statement),
        )
        if judgement:
            show.line(
                show.quiet(_("Judge")),
                show.verdict_word(judgement.verdict),
                judgement.reason or judgement.error,
            )
        for review in result.decision.reviews if result.decision else ():
            stance = _("override") if result.judge_verdict not in (None, review.verdict) else ""
            show.line(
                show.quiet(review.reviewer),
                show.verdict_word(review.verdict),
                stance and show.pill(stance, "info"),
                review.reason,
            )
        _controls(store, run_id, feedback_id, result, key)
        if judgement:
            _evidence(store, judgement)


def _controls(store: Store, run_id: int, feedback_id: int, result: TagResult, key: str) -> None:
    reviewer = session.reviewer()
    own = reviewing.own_review(result, reviewer)
    reason_key = f"reason-{key}-{own.id if own else 0}"

    def save(verdict: Verdict) -> None:
        typed = st.session_state.get(reason_key, "")
        # The reason for an earlier verdict does not explain its opposite.
        reason = "" if own and own.verdict != verdict and typed == own.reason else typed
        if not own or result.disputed or (own.verdict, own.reason) != (verdict, reason.strip()):
            reviewing.save(
                store, [reviewing.review_of(result, feedback_id, reviewer, verdict, reason)], run_id
            )

    choices: list[tuple[str, str, Verdict]] = [(_("Right"), "check", "yes"), (_("Wrong"), "close", "no")]
    if judged := result.judge_verdict:
        choices = [
            (_("Confirm"), "check", judged),
            (_("Override"), "swap_horiz", "no" if judged == "yes" else "yes"),
        ]
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, icon, verdict in choices:
            st.button(
                label,
                key=f"{verdict}-{key}",
                icon=f":material/{icon}:",
                type="primary" if own and own.verdict == verdict else "secondary",
                on_click=on(save, verdict),
            )
        st.text_input(
            _("Reason"),
            own.reason if own else "",
            key=reason_key,
            placeholder=_("Why? (optional)"),
            label_visibility="collapsed",
            max_chars=1000,
            on_change=on(save, own.verdict) if own else "rerun",
        )
        undo = on(reviewing.undo, store, own.action) if own and reviewing.stands_alone(store, own) else None
        st.button(
            _("Undo"),
            key=f"undo-{key}",
            icon=":material/undo:",
            disabled=not undo,
            on_click=undo,
            type="tertiary",
        )
        with (
            st.popover(_("Reword"), icon=":material/edit:", type="tertiary"),
            st.form(f"reword-{key}", border=False),
        ):
            st.text_area(_("Statement"), result.statement, key=f"statement-{key}", max_chars=1000, width=420)
            st.caption(_("Used for this tag from now on. Leave it empty to let the judge word it."))
            st.form_submit_button(
                _("Save statement"), on_click=on(_reword, store, result, f"statement-{key}")
            )


def _reword(store: Store, result: TagResult, key: str) -> None:
    tag_list.reword(store, result.tag.id, language_of(result.feedback), st.session_state.pop(key))


def _evidence(store: Store, judgement: SavedJudgement) -> None:
    examples, exchange = check.evidence(store, judgement)
    label = ngettext("What the judge saw: {n} example", "What the judge saw: {n} examples", len(examples))
    with st.expander(label, type="compact"):
        if examples:
            show.table(
                [_("Feedback"), _("Tag"), _("Verdict"), _("Reason")],
                [(e.feedback, e.tag, show.verdict(e.verdict), e.reason) for e in examples],
                _("Examples"),
            )
        else:
            st.caption(
                _("None of your reviews bore on this verdict. Confirm or override it, and the next one may.")
            )
        if exchange:
            st.caption(_("Prompt"))
            st.code(exchange.prompt, language=None, wrap_lines=True)
            st.caption(_("Reply"))
            st.code(exchange.reply, language=None, wrap_lines=True)


def history(store: Store, feedback_id: int) -> None:
    def note(event: reviewing.Event) -> str:
        return _("undone") if event.undone else "" if event.current else _("replaced")

    show.table(
        [_("When"), _("Who"), _("Tag"), _("Verdict"), _("Reason")],
        [
            (
                show.local_time(event.time),
                event.who or _("Local judge"),
                event.tag,
                show.verdict(event.verdict) + " " + show.quiet(note(event)),
                event.reason,
            )
            for event in reviewing.history(store, feedback_id)
        ],
        _("History"),
    )
