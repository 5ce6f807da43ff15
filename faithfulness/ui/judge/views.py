"""The parts of the page about the judge."""

from collections.abc import Mapping

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import trials, wording
from faithfulness.stats.agreement import Agreement
from faithfulness.text import shorten
from faithfulness.ui.widgets import charts, show


def agreement(columns: Mapping[str, Agreement]) -> None:
    shown = {title: found for title, found in columns.items() if found.tags}
    found = shown.values()
    show.table(
        [_("Measure"), *shown],
        [
            (_("Wrong tags that it caught"), *(show.share(a.caught) for a in found)),
            (_("Right tags that it rejected"), *(show.share(a.wrongly_rejected) for a in found)),
            (_("Agrees with people"), *(show.share(a.agreed) for a in found)),
            (_("Kappa (0 is guessing, 1 is perfect)"), *(wording.kappa(a) for a in found)),
            (_("Tags reviewed"), *(f"{a.tags:,}" for a in found)),
        ],
        " · ".join(shown),
    )


def trial(project: Project, done: trials.Trial) -> None:
    with st.container(border=True, gap="xsmall"):
        show.text(wording.trial(done), "feedback")
        show.text(f"{done.model or _('Local judge')} · {show.local_time(done.time)}", "quiet")
        if done.unjudged:
            show.notice(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", done.unjudged), "warning")
        agreement({_("Without examples"): done.before, _("With examples"): done.after})
        for title, outcomes in ((_("What was fixed"), done.fixed), (_("What broke"), done.broken)):
            if described := trials.described(project, outcomes):
                with st.expander(f"{title} ({len(described)})", type="compact"):
                    rows = [(shorten(text, 200), tag, show.verdict(said)) for text, tag, said in described]
                    show.table([_("Feedback"), _("Tag"), _("People")], rows, title)


def curve(done: trials.Trial) -> None:
    st.header(_("Agreement as reviews come in"), anchor=False)
    points = [{"x": str(rows), "estimate": agreed} for rows, agreed in done.curve]
    charts.share_line(points, _("Reviewed rows learned from"), _("Agrees with people"))
