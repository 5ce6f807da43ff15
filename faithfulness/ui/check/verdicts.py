"""A checked feedback's verdicts, what they rest on, and its history."""

import streamlit as st

from faithfulness.domain import crowded_kinds
from faithfulness.i18n import _, ngettext
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import catalogue, check
from faithfulness.runs.results import CaseResult, TagResult
from faithfulness.store import tags
from faithfulness.store.judgements import SavedJudgement
from faithfulness.text import shorten
from faithfulness.ui.check import controls, paste
from faithfulness.ui.widgets import history, opinions, show, tag_links
from faithfulness.ui.widgets.actions import on


def score_line(case: CaseResult) -> str:
    if case.score is None:
        return _("No score. {why}", why=case.no_score_because)
    if not (told := [result for result in case.tags if not result.is_a_lean]):
        return _("Can't tell yet")
    supported = sum(result.verdict == "yes" for result in told)
    return ngettext("{yes} of {n} tag supported", "{yes} of {n} tags supported", len(told), yes=supported)


def left_out(case: CaseResult) -> str:
    """The tags that the score says nothing of, as a pill to stand beside it."""
    leans = sum(result.is_a_lean for result in case.tags)
    return (
        show.pill(_("Can't tell yet: {count}", count=leans), "warning") if 0 < leans < len(case.tags) else ""
    )


def draw(project: Project, checked: check.Checked, judge: JudgeSettings) -> None:
    case = checked.case
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(case.feedback, "feedback")
            for kind in crowded_kinds(result.tag for result in case.tags):
                st.html(
                    show.pill(_("Only one {kind} tag is allowed.", kind=kind), "warning"), width="content"
                )
            st.header(score_line(case), anchor=False, width="content")
            if apart := left_out(case):
                st.html(apart, width="content")
        for result in case.tags:
            key = f"{checked.run.id}-{result.tag.id}"
            with st.container(border=True, key=f"tag-{key}", horizontal=True):
                with st.container(gap="xxsmall"):
                    _opinions(project, result)
                    if result.judgement:
                        _evidence(project, result.judgement)
                with st.container(width=320, gap=None):
                    controls.decide(project, checked, result, key)
                    with st.container(horizontal=True, horizontal_alignment="distribute", gap=None):
                        controls.reword(project, checked, result, key)
                        controls.make_rule(project, result, key)
        _what_would_help(case, judge)
        with st.expander(_("History of this feedback"), type="compact"):
            history.draw(project, case.id)
            st.button(
                _("Delete this check, keeping its reviews"),
                on_click=on(catalogue.delete, project, checked.run.id),
            )


def _opinions(project: Project, result: TagResult) -> None:
    """The verdict that counts. Once people have spoken, the judge's own stands beside theirs."""
    judgement, people = result.judgement, result.decision.reviews if result.decision else ()
    lean = result.is_a_lean
    notes = [*opinions.doubts(result), *([_("disputed")] if result.disputed else [])]
    rows: list[list[str]] = [
        [
            show.pill(opinions.lean(result.verdict), "warning") if lean else show.verdict(result.verdict),
            *(show.pill(note, "warning") for note in notes),
            show.strong(tag_links.aside(result.tag.name, result.tag.id)),
            show.quiet(result.statement),
        ]
    ]
    if judgement:
        verdict = opinions.judges_verdict(judgement) if people else ""
        rows.append(
            [show.opinion(opinions.author(judgement), verdict) + (judgement.reason or judgement.error)]
        )
        better = judgement.better_tag and project.read(tags.owner_of, judgement.better_tag)
        rows.append(
            [
                show.opinion(_("Fits better:"), tag_links.aside(judgement.better_tag, better))
                if better
                else "",
                show.quiet(dissent) if (dissent := opinions.dissent(result)) else "",
            ]
        )
    rows.append([result.tagger_said and show.quiet(result.tagger_said)])
    for review in people:
        overrides = result.judge_verdict not in (None, review.verdict)
        said = show.opinion(review.reviewer, show.verdict_word(review.verdict)) + review.reason
        rows.append([said, show.pill(_("override"), "info") if overrides else ""])
    show.lines(*rows)


def _what_would_help(case: CaseResult, judge: JudgeSettings) -> None:
    if not (leans := [result for result in case.tags if result.is_a_lean]):
        return
    undefined = [
        tag_links.aside(result.tag.name, result.tag.id) for result in leans if not result.tag.definition
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        show.lines(
            [_("The judge has too little to go on. Confirm or override, and it learns for rows like this.")],
            [_("A definition would help too:"), *undefined] if undefined else [],
        )
        if not judge.asks_a_model:
            st.button(_("Ask a language model"), icon=":material/power:", on_click=paste.connect)


def _evidence(project: Project, judgement: SavedJudgement) -> None:
    examples, rules, exchange = check.evidence(project, judgement)
    label = ngettext("What the judge saw: {n} example", "What the judge saw: {n} examples", len(examples))
    if rules:
        label += " · " + ngettext("{n} rule", "{n} rules", len(rules))
    with st.expander(label, type="compact"):
        if rules:
            show.lines(*([show.opinion(_("Rule"), "") + rule.text] for rule in rules))
        if examples:
            rows = [
                (
                    shorten(e.feedback, 300),
                    tag_links.aside(e.tag.name, e.tag.id),
                    show.verdict(e.verdict),
                    e.reason,
                )
                for e in examples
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
