"""Testing one change on a tag's reviewed rows."""

from functools import partial

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import trials, wording
from faithfulness.quality.trials import Tweak
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, show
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
    judge, jobs = session.judge(), project.jobs
    job = trials.JOB, tweak.tag_id, tweak.name
    if jobs.running(job):
        actions.wait_while(partial(jobs.running, job), _("Judging the reviewed rows…"))
        return False
    if done := trials.last_trial(project, judge.kind, tweak):
        _result(project, done)
    else:
        st.write(_("This tag's reviewed rows are judged twice: without the change, and with it."))
    if failure := jobs.failure(job):
        show.notice(failure, "error")
    try:
        with st.spinner(_("Working out the cost…")):
            quoted = trials.quote(project, judge, tweak=tweak)
    except UserError as error:
        show.notice(str(error))
        return True
    if quoted:
        show.notice(quoted.in_advance)
    start = on(jobs.start, job, partial(trials.run_trial, project, judge, tweak=tweak))
    st.button(
        _("Test it again") if done else _("Test it now"),
        type="secondary" if done else "primary",
        on_click=start,
    )
    return done is not None


def _result(project: Project, done: trials.Trial) -> None:
    show.lines(
        [show.strong(wording.tweak(done))],
        [show.quiet(f"{done.model or _('Local judge')} · {show.local_time(done.time)}")],
    )
    if done.unjudged:
        show.notice(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", done.unjudged), "warning")
    for title, outcomes in ((_("What was fixed"), done.fixed), (_("What broke"), done.broken)):
        if described := trials.described(project, outcomes):
            rows = [(shorten(text, 200), show.verdict(said)) for text, _tag, said in described]
            show.table([title, _("People")], rows, title)
