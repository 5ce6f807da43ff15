import streamlit as st

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.errors import UserError
from faithfulness.files.tag_cells import join_tags
from faithfulness.i18n import _
from faithfulness.text import shorten
from faithfulness.ui import actions, empty, links, session, show, verdicts
from faithfulness.ui.actions import on
from faithfulness.usecases import check, results, runs, startup, tag_list

store, choice = session.store(), session.choice()
checked = check.checked(store, links.number("run") or 0)


def fill(feedback: str, tags: list[str]) -> None:
    st.session_state.update(feedback=feedback, tags=join_tags(tags))


def try_sample(sample: check.Sample) -> None:
    tag_list.import_tags(store, sample.tags, only_new=True)
    fill(sample.feedback, [tag.name for tag in sample.tags])
    st.session_state["check now"] = True


def reopen(earlier: check.Checked) -> None:
    links.put("run", str(earlier.run.id))
    fill(earlier.case.feedback, [result.tag.name for result in earlier.case.tags])


if checked and "feedback" not in st.session_state:
    reopen(checked)
st.session_state.setdefault("question", checked.run.question if checked else DEFAULT_QUESTION)

st.title(_("Are these tags right?"))

with st.form("check", border=False):
    left, right = st.columns([3, 2])
    feedback = left.text_area(
        _("Feedback"), key="feedback", persist_state="session", placeholder=_("What a user wrote")
    )
    tags = right.text_area(
        _("Predicted tags"), key="tags", persist_state="session", placeholder=_("Editor, BUG")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.form_submit_button(_("Check tags"), type="primary")
        with st.popover(_("Tagging question"), type="tertiary"):
            question = st.text_area(
                _("What the tagger was asked"),
                key="question",
                persist_state="session",
                max_chars=2000,
                width=420,
            )

with st.container(horizontal=True, vertical_alignment="center"):
    if choice.judge == "llm":
        show.text(_("Judged by {model} at {address}.", model=choice.model, address=choice.base_url), "quiet")
    else:
        show.text(
            _(
                "Judged by the local judge: a small model that learns from your reviews, and sends nothing away."
            ),
            "quiet",
        )
        links.link("settings", _("Connect a stronger model"), "settings")

with st.container():
    if pressed or st.session_state.pop("check now", False):
        try:
            with st.spinner(
                _("Loading the judge, then judging…") if startup.warming() else _("Judging…"), show_time=True
            ):
                run_id = check.check(store, feedback, tags, question, choice, session.typed_keys())
            links.put("run", str(run_id))
            checked = check.checked(store, run_id)
        except UserError as error:
            show.notice(str(error), "error")
            checked = None
            links.put("run", None)
    elif not checked and choice.judge == "local" and startup.warming():
        actions.wait_while(
            startup.warming, _("Loading the local judge. The first time, this downloads about 500 MB.")
        )
    elif not checked and choice.judge == "local" and (trouble := startup.trouble()):
        show.notice(trouble, "warning")

if checked:
    case = checked.case
    st.subheader(verdicts.score_line(case), anchor=False)
    show.text(case.feedback, "feedback")
    for kind in results.crowded_kinds(result.tag for result in case.tags):
        show.notice(_("Only one {kind} tag is allowed.", kind=kind), "warning")
    for result in case.tags:
        verdicts.tag_card(store, checked.run.id, case.id, result)
    with st.expander(_("History of this feedback"), type="compact"):
        verdicts.history(store, case.id)
        st.button(
            _("Delete this check, keeping its reviews"), on_click=on(runs.delete, store, checked.run.id)
        )
else:
    with st.container(border=True):
        st.write(_("Nothing at hand? Try one of these."))
        with st.container(horizontal=True):
            st.button(
                _("A Chinese example"),
                icon=":material/translate:",
                on_click=on(try_sample, check.CHINESE_SAMPLE),
            )
            st.button(
                _("An English example"), icon=":material/chat:", on_click=on(try_sample, check.ENGLISH_SAMPLE)
            )
            empty.demo_button()

if earlier := [other for other in check.recent(store) if not checked or other.run.id != checked.run.id]:
    st.header(_("Earlier checks"), anchor=False)
    for other in earlier:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.button(_("Open"), key=f"open-{other.run.id}", on_click=reopen, args=(other,))
            show.line(shorten(other.case.feedback, 80), show.quiet(verdicts.score_line(other.case)))
