"""What a trial shows, whether it tests the examples or one change to a tag."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import trials
from faithfulness.quality.trials import Trial
from faithfulness.ui.widgets import actions, show


def origin(done: Trial) -> str:
    return f"{done.model or _('Local judge')} · {show.local_time(done.time)}"


def unjudged(done: Trial) -> None:
    if done.unjudged:
        show.notice(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", done.unjudged), "warning")


def changes(project: Project, done: Trial) -> Iterator[tuple[str, list[tuple[str, str, Verdict]]]]:
    """What was fixed and what broke, each under its title: the feedback, the tag and the people's verdict."""
    for title, outcomes in ((_("What was fixed"), done.fixed), (_("What broke"), done.broken)):
        if described := trials.described(project, outcomes):
            yield title, described


def under_way(project: Project, job: Hashable) -> bool:
    """If it is, the page says so until it ends."""
    if running := project.jobs.running(job):
        actions.wait_while(partial(project.jobs.running, job), _("Judging the reviewed rows…"))
    return running


def start_button(project: Project, job: Hashable, work: Callable[[], object], *, again: bool) -> None:
    st.button(
        _("Test it again") if again else _("Test it now"),
        type="secondary" if again else "primary",
        on_click=actions.on(project.jobs.start, job, work),
    )
