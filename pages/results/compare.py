import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.quality import comparison, comparison_wording, succession
from faithfulness.ui import session
from faithfulness.ui.widgets import empty, links, show, tag_links

project = session.project()

st.title(_("Is the new tagger better?"))
runs = empty.runs_or_stop(_("Import the same feedback as tagged by two taggers, and see which does better."))
if len(runs) < 2:
    show.notice(_("This needs two runs over the same feedback. Import the other tagger's file too."))
    links.link("runs", _("Import a file"), "upload_file", view="import")
    st.stop()

asked = next((run for run in runs if run.id == links.number("run")), None)
rivals = succession.rivals(project, runs, asked)
if not rivals and not asked and not links.number("against"):
    show.notice(
        _("No two runs have the same feedback. Run the new tagger on a file that is here, and import it.")
    )
    links.link("tags", _("Get a prompt and test rows for a new tagger"), view="tagger")
    st.stop()

left, right = st.columns(2)
names = {str(run.id): run.name for run in runs}
with right:
    second = int(
        links.select(_("New run"), "run", names, str((rivals or runs[::-1])[-1].id), resets=["against"])
    )
with left:
    del names[str(second)]
    first = int(
        links.select(_("Old run"), "against", names, str(rivals[0].id) if rivals else next(iter(names)))
    )

found = comparison.compare(project, first, second)
if not found.shared:
    show.notice(comparison_wording.nothing_shared(found))
    st.stop()

with st.container(border=True, gap="xsmall"):
    show.text(comparison_wording.headline(found), "headline")
    if measures := comparison_wording.measures(found):
        show.table([_("Measure"), _("Old run"), _("New run"), _("Change")], measures, _("Change"))
    show.text(" ".join(comparison_wording.footing(found)), "quiet")
    if found.unreviewed:
        label = ngettext(
            "Review the {n} row that is left", "Review the {n} rows that are left", len(found.unreviewed)
        )
        show.text(_("Only rows where the runs differ need a review, and earlier reviews count."), "quiet")
        if st.button(label, type="primary" if found.outcome in ("unknown", "too close") else "secondary"):
            links.go("review", run=second, against=first)
    elif found.differing and found.recall.first is None:
        show.text(_("An audit would also say how right and how complete both runs are."), "quiet")
        links.link("review", _("Audit this run"), run=second, state="audit")

if found.by_tag:
    st.header(_("What changed, by tag"), anchor=False)

    def counted(run_id: int, rows: comparison.Rows) -> str:
        return (
            show.anchor(f"{rows.total:,}", links.feedback_address(run_id, rows.feedback_ids))
            if rows.total
            else "0"
        )

    show.table(
        [_("Tag"), _("Rows gained"), _("Rows lost"), _("Reviewed as better"), _("Reviewed as worse")],
        [
            (
                tag_links.tag(c.tag),
                counted(second, c.gained),
                counted(first, c.lost),
                counted(second, c.better),
                counted(second, c.worse),
            )
            for c in found.by_tag
        ],
        _("What changed, by tag"),
    )
