"""Testing one change on a tag's reviewed rows."""

from functools import partial

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.quality import trials, wording
from faithfulness.quality.trials import Tweak
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, show, trial_parts
from faithfulness.ui.widgets.actions import on


def button(project: Project, label: str, words: str, tweak: Tweak, place: str = "") -> None:
    name = f"try {place} {tweak.tag_id} {tweak.name}"
    st.button(label, name, icon=":material/science:", type="tertiary", on_click=on(actions.open_dialog, name))
    dialog(project, name, words, tweak)


def dialog(project: Project, name: str, words: str, tweak: Tweak) -> None:
    def draw() -> None:
        show.text(words, "quote")
        panel(project, tweak)

    actions.dialog(name, _("Does it help?"), draw)


def panel(project: Project, tweak: Tweak) -> bool:
    """Whether its answer is on the screen, or none can be had."""
    judge, job = session.judge(), (trials.JOB, tweak.tag_id, tweak.name)
    if trial_parts.under_way(project, job):
        return False
    if done := trials.last_trial(project, judge.kind, tweak):
        _result(project, done)
    else:
        st.write(_("This tag's reviewed rows are judged twice: without the change, and with it."))
    if failure := project.jobs.failure(job):
        show.notice(failure, "error")
    try:
        with st.spinner(_("Working out the cost…")):
            quoted = trials.quote(project, judge, tweak=tweak)
    except UserError as error:
        show.notice(str(error))
        return True
    if quoted:
        show.notice(quoted.in_advance)
    work = partial(trials.run_trial, project, judge, tweak=tweak)
    trial_parts.start_button(project, job, work, again=done is not None)
    return done is not None


def _result(project: Project, done: trials.Trial) -> None:
    show.lines([show.strong(wording.tweak(done))], [show.quiet(trial_parts.origin(done))])
    trial_parts.unjudged(done)
    for title, changed in trial_parts.changes(project, done):
        rows = [(shorten(text, 200), show.verdict(said)) for text, _tag, said in changed]
        show.table([title, _("People")], rows, title)
