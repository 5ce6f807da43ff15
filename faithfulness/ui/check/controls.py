"""What a reviewer can do to one checked tag."""

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.runs.check import Checked
from faithfulness.runs.results import TagResult
from faithfulness.store import reviews, rules
from faithfulness.text import fold, language_of
from faithfulness.ui import session
from faithfulness.ui.check import paste
from faithfulness.ui.widgets import actions
from faithfulness.ui.widgets.actions import on


def decide(project: Project, checked: Checked, result: TagResult, key: str) -> None:
    """A form, so that a reason is saved only with the verdict that it was typed for."""
    reviewer = session.reviewer()
    own = reviewing.own_review(result, reviewer)
    reason_key = f"reason-{key}"
    if reason_key not in st.session_state or st.session_state.get(f"shown-{key}") != (own and own.id):
        st.session_state.update({reason_key: own.reason if own else "", f"shown-{key}": own and own.id})

    def save(verdict: Verdict) -> None:
        typed = st.session_state.get(reason_key, "")
        # The reason for an earlier verdict does not explain its opposite.
        reason = "" if own and own.verdict != verdict and typed == own.reason else typed
        if not own or result.disputed or (own.verdict, own.reason) != (verdict, reason.strip()):
            review = reviewing.review_of(result, checked.case.id, reviewer, verdict, reason)
            reviewing.save(project, [review], checked.run.id)

    with st.form(f"form-{key}", border=False), st.container(gap="xsmall", key=f"decide-{key}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.text_input(
                _("Reason"),
                key=reason_key,
                placeholder=_("Why? (optional)"),
                label_visibility="collapsed",
                max_chars=1000,
            )
            # Enter presses a form's first button.
            keep = on(save, own.verdict) if own and not result.disputed else None
            st.form_submit_button(
                _("Save"), key=f"save-{key}", type="tertiary", disabled=not keep, on_click=keep
            )
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            for label, icon, verdict in _choices(result):
                st.form_submit_button(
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
            st.form_submit_button(
                _("Undo"),
                key=f"undo-{key}",
                icon=":material/undo:",
                size="medium",
                disabled=not undo,
                on_click=undo,
            )


def _choices(result: TagResult) -> list[tuple[str, str, Verdict]]:
    if judged := result.judge_verdict:
        return [
            (_("Confirm"), "check", judged),
            (_("Override"), "swap_horiz", "no" if judged == "yes" else "yes"),
        ]
    return [(_("Right"), "check", "yes"), (_("Wrong"), "close", "no")]


def make_rule(project: Project, result: TagResult, key: str) -> None:
    if not result.decision or result.disputed or not (reason := result.decision.lead.reason):
        return

    def add() -> None:
        project.write(rules.add, reason, result.tag.id, session.reviewer())
        actions.tell(_("Saved as a rule for {tag}.", tag=result.tag.name))

    standing = {fold(rule.text) for rule in project.read(rules.in_use) if rule.tag_id == result.tag.id}
    if fold(reason) not in standing:
        st.button(
            _("Make this reason a rule"),
            f"rule-{key}",
            icon=":material/gavel:",
            type="tertiary",
            on_click=on(add),
        )


def reword(project: Project, checked: Checked, result: TagResult, key: str) -> None:
    """The verdict was on the old words, so the feedback is judged again."""
    language, field = language_of(result.feedback), f"statement-{key}"
    current = result.tag.reworded.get(language) or result.statement

    def save() -> None:
        tag_list.reword(project, result.tag.id, language, st.session_state.pop(field))
        paste.again(checked)

    with (
        actions.popover(_("Reword"), "edit", closes_with=(field, current), quiet=True),
        st.form(f"form-{field}", border=False),
    ):
        st.text_area(_("Statement"), current, key=field, max_chars=1000, width=420)
        st.caption(_("Used for this tag from now on. Leave it empty to let the judge word it."))
        st.form_submit_button(_("Save and check again"), on_click=on(save))
