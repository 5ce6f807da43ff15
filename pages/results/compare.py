import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.quality import comparison, wording
from faithfulness.ui import session
from faithfulness.ui.widgets import empty, links, show

project = session.project()

st.title(_("Is the new tagger better?"))
runs = empty.runs_or_stop(_("Import the same feedback as tagged by two taggers, and see which does better."))
if len(runs) < 2:
    show.notice(_("This needs two runs over the same feedback. Import the other tagger's file too."))
    links.link("runs", _("Import a file"), "upload_file", view="import")
    st.stop()

left, right = st.columns(2)
with left:
    names = {str(run.id): run.name for run in runs}
    first = int(links.select(_("Old run"), "against", names, str(runs[1].id)))
with right:
    del names[str(first)]
    second = int(links.select(_("New run"), "run", names, next(iter(names))))

found = comparison.compare(project, first, second)
if not found.shared:
    show.notice(_("These runs have no feedback in common. Choose two runs over the same feedback."))
    st.stop()

with st.container(border=True, gap="xsmall"):
    show.text(wording.comparison(found), "headline")
    if found.difference:
        show.text(wording.difference(found.difference))
    counts = _(
        "The runs share {shared:,} pieces of feedback, and tag {differing:,} of them differently.",
        differing=found.differing,
        shared=found.shared,
    )
    show.text(counts)
    if found.unreviewed:
        label = ngettext(
            "Review the {n} row that is left", "Review the {n} rows that are left", len(found.unreviewed)
        )
        show.text(_("Only rows where the runs differ need a review, and earlier reviews count."), "quiet")
        if st.button(label, type="primary"):
            links.go("review", run=second, against=first)
    elif found.difference and found.difference.low < 0 < found.difference.high:
        show.text(
            _("What is still unknown is how right their shared tags are. An audit narrows that."), "quiet"
        )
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
                c.tag.name,
                counted(second, c.gained),
                counted(first, c.lost),
                counted(second, c.better),
                counted(second, c.worse),
            )
            for c in found.by_tag
        ],
        _("What changed, by tag"),
    )
