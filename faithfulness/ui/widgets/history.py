"""All that judges and people have said of a feedback."""

from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.ui.widgets import show, tag_links


def draw(project: Project, feedback_id: int) -> None:
    def note(event: reviewing.Event) -> str:
        if event.undone:
            return _("undone")
        return _("taken back") if event.withdraws else "" if event.current else _("replaced")

    show.table(
        [_("When"), _("Who"), _("Tag"), _("Verdict"), _("Reason")],
        [
            (
                show.local_time(event.time),
                event.who or _("Local judge"),
                tag_links.aside(event.tag, event.tag_id),
                ("" if event.withdraws else show.verdict(event.verdict) + " ") + show.quiet(note(event)),
                event.reason,
            )
            for event in reviewing.history(project, feedback_id)
        ],
        _("History"),
    )
