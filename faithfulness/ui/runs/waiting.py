"""What the newest run brought, and what it still needs from people."""

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import changes, digest, precision, succession
from faithfulness.quality.scope import Scope
from faithfulness.store import examples, queue, runs
from faithfulness.store.runs import Run
from faithfulness.ui.counts.views import mover
from faithfulness.ui.widgets import audit_controls, links, show

_MOVERS = 4


def draw(project: Project, run: Run) -> None:
    moved, to_do = st.columns(2, border=True)
    with moved, st.container(gap="xsmall"):
        again = succession.is_rerun(project, run)
        if again and (rivals := succession.rivals(project, project.read(runs.newest_first), run)):
            _rerun(*rivals)
        else:
            _movers(project, run)
    with to_do, st.container(gap="xsmall"):
        st.header(_("Waiting for you"), anchor=False)
        audit_controls.draw(project, run, precision.overall(project, run))
        _reviews(project, run)


def _rerun(old: Run, new: Run) -> None:
    st.header(_("Is the new tagger better?"), anchor=False)
    show.text(_("{new} holds the same feedback as {old}.", new=new.name, old=old.name))
    links.link("compare", _("Compare them"), run=new.id, against=old.id)


def _movers(project: Project, run: Run) -> None:
    st.header(_("What rose and fell"), anchor=False)
    found = changes.since_last(project, Scope(run.id))
    said = digest.verdict(found) if found else _("The next run will be compared with this one.")
    show.lines(
        [show.strong(run.name), show.quiet(said)],
        *map(mover, found.movers[:_MOVERS] if found else ()),
    )
    links.link("counts", _("See the counts"), run=run.id)


def _reviews(project: Project, run: Run) -> None:
    with project.reading() as db:
        disputed = len(examples.disputed(db))
        unreviewed = queue.count(db, queue.Filter(run.id, spares_audit=True))
    if disputed:
        label = ngettext("Settle {n} dispute", "Settle {n} disputes", disputed)
        links.link("examples", label, "gavel", view="problems")
    if unreviewed:
        links.link("review", _("Review the most doubtful rows"), "rate_review", run=run.id)
