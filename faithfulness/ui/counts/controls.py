"""What is counted and what it is compared with, all kept in the address."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import streamlit as st

from faithfulness.files.writing import write_table
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.quality import changes, digest, report
from faithfulness.quality.changes import Changes
from faithfulness.quality.counts import TrueCounts
from faithfulness.quality.scope import Scope, calendar, values_of
from faithfulness.store import runs
from faithfulness.store.runs import Run
from faithfulness.ui.widgets import actions, links, show

_LISTED_VALUES = 1_000


def scope(project: Project, run: Run) -> Scope:
    found, dated = Scope(run.id), calendar(project, run)
    if dated and len(dated.weeks) > 1:
        weeks = {str(week): _("From {day}", day=week) for week in reversed(dated.weeks)}
        if week := links.select(_("Week"), "week", {"": _("All")} | weeks, resets=["against"]):
            found = replace(found, week=date.fromisoformat(week))
    if not run.columns:
        return found
    columns = {"": _("All rows")} | {name: name for name in run.columns}
    if column := links.select(_("Filter by"), "column", columns, resets=["value"]):
        # The commonest, and whatever a link asks for.
        values, asked = values_of(project, run, column), st.query_params.get_all("value")
        listed = [value for place, value in enumerate(values) if place < _LISTED_VALUES or value in asked]
        found = replace(found, column=column, values=tuple(links.several(_("Value"), "value", listed)))
    return found


def against(project: Project, now: Scope, newest_first: Sequence[Run]) -> Scope | None:
    usual = changes.before(project, now, limit=52 if now.week else 1)
    weeks = {str(each.week): each for each in usual if each.week}
    others = {str(run.id): run for run in newest_first if run.id != now.run_id}
    labels = {key: _("From {day}", day=key) for key in weeks} | {key: run.name for key, run in others.items()}
    if not labels:
        return None
    default = str(usual[0].week or usual[0].run_id) if usual else ""
    chosen = links.select(_("Against"), "against", labels if usual else {"": "–"} | labels, default)
    return weeks.get(chosen) or (changes.in_run(now, int(chosen)) if chosen else None)


def share(project: Project, counts: TrueCounts, moved: Changes | None) -> None:
    run = counts.run
    popover = st.popover(_("Share"), icon=":material/share:", key="share counts", on_change="rerun")
    if not popover.open:
        return
    with popover:
        made = report.of_run(project, run.id)
        show.text(_("The whole run, to paste into a chat"), "quiet")
        show.verbatim(report.as_chat(made))
        with st.container(horizontal=True):
            actions.download(
                _("Download the report"),
                f"{run.name}.html",
                lambda file: file.write(report.as_html(made).encode()),
            )
            actions.download(
                _("Download this table"),
                f"{run.name} counts.csv",
                lambda file: write_table(file, "csv", digest.header(moved), digest.records(counts, moved)),
            )


def new_tagger(project: Project, run: Run) -> None:
    """The key holds the stored value, so that a stale tab saves what its reader chose and then catches up."""
    st.checkbox(
        _("The tagger changed with this run"),
        run.new_tagger,
        key=f"new tagger {run.id} {run.new_tagger}",
        help=_("A new model or prompt makes new mistakes. Audits from before it are then no longer used."),
        on_change=actions.on(project.write, runs.mark_new_tagger, run.id, not run.new_tagger),
    )
