"""Writing rules, rewording them, and making them from reviewers' reasons."""

from collections.abc import Collection, Mapping, Sequence

import streamlit as st

from faithfulness import limits
from faithfulness.domain import Rule, Tag
from faithfulness.errors import UserError
from faithfulness.i18n import _, ngettext
from faithfulness.library import reasons, tweaks
from faithfulness.project import Project
from faithfulness.store import rules
from faithfulness.store.rules import Wording
from faithfulness.ui import session
from faithfulness.ui.tags import drafts, trial
from faithfulness.ui.widgets import actions, show, tag_links
from faithfulness.ui.widgets.actions import on

_OFFERS = 3
_REASONS_A_PAGE = 8


def of_tag(project: Project, tag: Tag) -> None:
    wordings, given = project.read(rules.history), reasons.of_tag(project, tag.id)
    own = [wording for wording in wordings if wording.rule.tag_id == tag.id]
    _editor(project, own, tag)
    drafts.waiting(
        project,
        tag,
        "rules",
        lambda proposal: _add(project, proposal.text, tag.id, proposal.rests_on),
        lambda proposal: tweaks.rule(tag, Rule(proposal.text, tag.id), proposal.rests_on),
    )
    offers = [reason for reason in given if reason.offered][:_OFFERS]
    for reason in offers:
        _reason(project, reason)
    with st.container(gap="xxsmall"):
        if others := [reason for reason in given if reason not in offers]:
            with st.expander(_("Reviewers' reasons ({count:,})", count=len(others)), type="compact"):
                rows = st.container(gap="xsmall")
                for reason in actions.paged(others, _REASONS_A_PAGE, f"reasons {tag.id}"):
                    with rows:
                        _reason(project, reason)
        _history(own)
    if general := sum(not (wording.rule.tag_id or wording.ended_at) for wording in wordings):
        also = ngettext("{n} rule for all tags holds too.", "{n} rules for all tags hold too.", general)
        show.line(show.quiet(tag_links.to(also, view="rules")))


def of_project(project: Project, listed: Mapping[int, Tag]) -> None:
    wordings = project.read(rules.history)
    general = [wording for wording in wordings if not wording.rule.tag_id]
    left, right = st.columns(2, border=True)
    with left:
        st.header(_("For all tags"), anchor=False)
        _editor(project, general, None)
        _history(general)
    with right:
        st.header(_("Reasons given several times"), anchor=False)
        offers, rows = reasons.offered(project), st.container(gap="xsmall")
        for reason in actions.paged(offers, _REASONS_A_PAGE, "offers"):
            with rows:
                _reason(
                    project, reason, tag_links.tag(listed[reason.tag_id]) if reason.tag_id else _("All tags")
                )
        if not offers:
            show.text(_("None now. A reason that reviewers repeat is offered here as a rule."), "quiet")
    by_tag = [
        (
            tag_links.tag(listed[w.rule.tag_id]),
            w.rule.text,
            show.pill(_("reword it"), "warning") if w.flagged else "",
        )
        for w in sorted(wordings, key=lambda wording: wording.rule.tag_id or 0)
        if w.rule.tag_id and w.rule.tag_id in listed and not w.ended_at
    ]
    if by_tag:
        st.header(_("For one tag"), anchor=False)
        show.table([_("Tag"), _("Rule"), _("Lacks")], by_tag, _("Rules"))


def _editor(project: Project, wordings: Sequence[Wording], tag: Tag | None) -> None:
    def add() -> None:
        _add(project, st.session_state[key], tag.id if tag else None)
        st.session_state[key] = ""

    key = f"new rule {tag and tag.id}"
    for wording in wordings:
        if not wording.ended_at:
            _rule(project, wording, tag)
    with st.form("new rule", border=False), st.container(horizontal=True, gap="xsmall"):
        st.text_input(
            _("New rule"), max_chars=limits.RULE_CHARACTERS, key=key,
            placeholder=_("One sentence on where the line lies"), label_visibility="collapsed",
        )  # fmt: skip
        st.form_submit_button(_("Add rule"), on_click=on(add))


def _rule(project: Project, wording: Wording, tag: Tag | None) -> None:
    rule, key = wording.rule, f"rule {hash(wording.rule)}"

    def reword() -> None:
        project.write(rules.reword, rule, st.session_state[key], session.reviewer())
        actions.tell(_("Saved."))

    def remove() -> None:
        project.write(rules.remove, rule.id, session.reviewer())
        actions.tell(_("Removed. The history keeps its words."))

    with st.container(gap="xxsmall", key=f"rule-{rule.id}"):
        show.text(rule.text, "quote")
        if wording.flagged:
            show.notice(
                _("It quoted feedback that has been erased. It is out of use until it is reworded."),
                "warning",
            )
        with st.container(horizontal=True, gap="small"):
            with (
                st.popover(_("Reword"), icon=":material/edit:", type="tertiary", key=f"reword {key}"),
                st.form(f"form {key}", border=False, width=420),
            ):
                st.text_area(_("Rule"), rule.text, max_chars=limits.RULE_CHARACTERS, key=key)
                st.form_submit_button(_("Save rule"), type="primary", on_click=on(reword))
            if tag and not wording.flagged and session.judge().asks_a_model:
                trial.button(project, _("Did it help?"), rule.text, tweaks.rule(tag, rule, wording.rests_on))
            st.button(
                _("Remove"), f"remove {key}", icon=":material/delete:", type="tertiary", on_click=on(remove)
            )


def _reason(project: Project, reason: reasons.Reason, about: str = "") -> None:
    erasures = project.revision().erasures

    def make() -> None:
        if project.revision().erasures != erasures:  # The reason on the screen may quote it.
            raise UserError(_("Feedback was erased meanwhile, so nothing was saved. Look once more."))
        _add(project, reason.text, reason.tag_id)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        times = ngettext("Given on {n} row", "Given on {n} rows", reason.rows)
        show.lines([reason.text], [about, show.pill(times, "info") if reason.offered else show.quiet(times)])
        st.button(_("Make it a rule"), f"make {hash(reason[:2])}", size="medium", on_click=on(make))


def _add(project: Project, text: str, tag_id: int | None, rests_on: Collection[int] = ()) -> None:
    if project.write(rules.add, text, tag_id, session.reviewer(), rests_on):
        actions.tell(
            _(
                "It is a rule now. A language model that judges sees it, as do reviewers and the tagger's prompt."
            )
        )
    else:
        actions.tell(_("That is a rule already."), "info")


def _history(wordings: Sequence[Wording]) -> None:
    def end(wording: Wording) -> str:
        if not wording.ended_at:
            return ""
        what = _("Reworded") if wording.reworded else _("Removed")
        return f"{what} · {wording.ended_by} · {show.local_time(wording.ended_at)}"

    if wordings:
        with st.expander(_("History"), type="compact"):
            rows = [
                [
                    show.stacked(
                        w.rule.text, show.quiet(f"{w.author} · {show.local_time(w.time)}"), show.quiet(end(w))
                    )
                ]
                for w in reversed(wordings)
            ]
            show.table([_("Rule")], rows, _("History"))
