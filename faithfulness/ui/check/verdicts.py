"""A checked feedback's verdicts with their controls, and its history."""

import streamlit as st

from faithfulness.domain import Verdict, crowded_kinds
from faithfulness.i18n import _, ngettext
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.runs import catalogue, check
from faithfulness.runs.results import CaseResult, TagResult
from faithfulness.store import reviews
from faithfulness.store.judgements import SavedJudgement
from faithfulness.text import language_of, shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, history, show
from faithfulness.ui.widgets.actions import on


def score_line(case: CaseResult) -> str:
    if case.score is None:
        return _("No score. {why}", why=case.no_score_because)
    supported = sum(result.verdict == "yes" for result in case.tags)
    return ngettext(
        "{yes} of {n} tag supported", "{yes} of {n} tags supported", len(case.tags), yes=supported
    )


def draw(project: Project, checked: check.Checked) -> None:
    case = checked.case
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(case.feedback, "feedback")
            for kind in crowded_kinds(result.tag for result in case.tags):
                st.html(
                    show.pill(_("Only one {kind} tag is allowed.", kind=kind), "warning"), width="content"
                )
            st.header(score_line(case), anchor=False, width="content")
        for result in case.tags:
            key = f"{checked.run.id}-{result.tag.id}"
            with st.container(border=True, key=f"tag-{key}", horizontal=True):
                with st.container(gap="xxsmall"):
                    _opinions(result)
                    if result.judgement:
                        _evidence(project, result.judgement)
                with st.container(gap="xsmall", width=320):
                    _controls(project, checked.run.id, case.id, result, key)
        with st.expander(_("History of this feedback"), type="compact"):
            history.draw(project, case.id)
            st.button(
                _("Delete this check, keeping its reviews"),
                on_click=on(catalogue.delete, project, checked.run.id),
            )


def _opinions(result: TagResult) -> None:
    """The verdict that counts. Once people have spoken, the judge's own stands beside theirs."""
    judgement, people = result.judgement, result.decision.reviews if result.decision else ()
    unsure = judgement and judgement.unsure and result.source == "judge"
    rows = [
        [
            show.verdict(result.verdict),
            show.pill(_("unsure"), "warning") if unsure else "",
            show.pill(_("disputed"), "warning") if result.disputed else "",
            show.strong(result.tag.name),
            show.quiet(result.statement),
        ]
    ]
    if judgement:
        who = show.opinion(_("Judge"), judgement.verdict) if people else ""
        rows.append([who + (judgement.reason or judgement.error)])
    for review in people:
        overrides = result.judge_verdict not in (None, review.verdict)
        said = show.opinion(review.reviewer, review.verdict) + review.reason
        rows.append([said, show.pill(_("override"), "info") if overrides else ""])
    show.lines(*rows)


def _controls(project: Project, run_id: int, feedback_id: int, result: TagResult, key: str) -> None:
    reviewer = session.reviewer()
    own = reviewing.own_review(result, reviewer)
    reason_key = f"reason-{key}"
    if reason_key not in st.session_state or st.session_state.get(f"shown-{key}") != own:
        st.session_state.update({reason_key: own.reason if own else "", f"shown-{key}": own})

    def save(verdict: Verdict) -> None:
        typed = st.session_state.get(reason_key, "")
        # The reason for an earlier verdict does not explain its opposite.
        reason = "" if own and own.verdict != verdict and typed == own.reason else typed
        if not own or result.disputed or (own.verdict, own.reason) != (verdict, reason.strip()):
            reviewing.save(
                project, [reviewing.review_of(result, feedback_id, reviewer, verdict, reason)], run_id
            )

    choices: list[tuple[str, str, Verdict]] = [(_("Right"), "check", "yes"), (_("Wrong"), "close", "no")]
    if judged := result.judge_verdict:
        choices = [
            (_("Confirm"), "check", judged),
            (_("Override"), "swap_horiz", "no" if judged == "yes" else "yes"),
        ]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, icon, verdict in choices:
            st.button(
                label,
                key=f"{verdict}-{key}",
                icon=f":material/{icon}:",
                type="primary" if own and own.verdict == verdict else "secondary",
                size="medium",
                width="stretch",
                on_click=on(save, verdict),
            )
        # Not one out of an import or a whole row, which would take others with it.
        alone = own and project.read(reviews.size_of, own.action) == 1
        undo = on(project.write, reviews.undo, own.action) if own and alone else None
        st.button(
            _("Undo"), f"undo-{key}", icon=":material/undo:", size="medium", disabled=not undo, on_click=undo
        )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text_input(
            _("Reason"),
            key=reason_key,
            placeholder=_("Why? (optional)"),
            label_visibility="collapsed",
            max_chars=1000,
            on_change=on(save, own.verdict) if own else "rerun",
        )
        _reword(project, result, f"statement-{key}")


def _reword(project: Project, result: TagResult, key: str) -> None:
    def save() -> None:
        tag_list.reword(project, result.tag.id, language_of(result.feedback), st.session_state.pop(key))
        actions.tell(_("Saved. The next check of this tag uses it."))

    with (
        actions.popover(_("Reword"), "edit", closes_with=(key, result.statement), quiet=True),
        st.form(f"form-{key}", border=False),
    ):
        st.text_area(_("Statement"), result.statement, key=key, max_chars=1000, width=420)
        st.caption(_("Used for this tag from now on. Leave it empty to let the judge word it."))
        st.form_submit_button(_("Save statement"), on_click=on(save))


def _evidence(project: Project, judgement: SavedJudgement) -> None:
    examples, exchange = check.evidence(project, judgement)
    label = ngettext("What the judge saw: {n} example", "What the judge saw: {n} examples", len(examples))
    with st.expander(label, type="compact"):
        if examples:
            rows = [
                (shorten(e.feedback, 300), e.tag.name, show.verdict(e.verdict), e.reason) for e in examples
            ]
            show.table([_("Feedback"), _("Tag"), _("Verdict"), _("Reason")], rows, _("Examples"))
        else:
            st.caption(
                _("None of your reviews bore on this verdict. Confirm or override it, and the next one may.")
            )
        if exchange:
            st.caption(_("Prompt"))
            show.verbatim(exchange.prompt)
            st.caption(_("Reply"))
            show.verbatim(exchange.reply)
